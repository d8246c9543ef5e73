"""The students' download of one assignment, and the proof that it gives nothing away."""

from pathlib import Path
from string import Template

from autograder.assignment import DEFAULT_ASSIGNMENT_FILE, Assignment
from autograder.authoring.stubs import make_stubs
from autograder.bundle import read_script
from autograder.source import read_source
from autograder.staff.publishing import leaks, selection, trial
from autograder.staff.publishing.project import project_folder, student_pyproject

# Each comes from the course if it has one, or else from the project.
COMMON_FILES = ("grader.py", "LICENSE", "docs/students.md", "docs/display.md")
README = Path(__file__).with_name("README.md.in")


class Release:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._left_out = selection.left_out(assignment)
        self._copied = self._files_to_copy()
        self.files = selection.read(self._copied) | self._files_to_make()
        self.files["pyproject.toml"] = student_pyproject(
            assignment.course, selection.packages(assignment), self.files
        )

    def why_broken(self) -> str | None:
        """Unpack the download, and say if it does not start, grade or run its demos."""
        return trial.why_broken(self._assignment, self.files)

    def leaks(self) -> list[str]:
        """Say where the download holds something of any assignment's answers or hidden checks."""
        own, course = self._assignment, self._assignment.course
        withheld = selection.files_of(self._left_out)
        private = [path.resolve() for path in (course.solutions, course.hidden, *withheld)]
        found = {
            name: f"{name} is for the staff alone"
            for name, path in self._copied.items()
            if any(map(path.resolve().is_relative_to, private))
        }
        everyone = Assignment.load_all(course)
        secrets = [*leaks.answers(own), *(s for a in everyone for s in leaks.hidden_material(a))]
        secrets += [
            leaks.Secret(f"a copy of the withheld {path.name}", text)
            for path in withheld
            if (text := read_source(path)).count("\n") > 1
        ]
        # A module that is asked for by name may do another assignment's task.
        needed = selection.files_of(m for a in everyone for m in a.manifest.withhold) - withheld
        exempt = [name for name, path in self._copied.items() if path in needed]
        # Assignments on one subject share single lines by chance.
        rest = [other for other in everyone if other.name != own.name]
        others = [secret for other in rest for secret in leaks.answers(other, leaks.PASSAGE)]
        # The staff's library may hold more than the download, and graded code can import from it.
        importable = selection.read(selection.without(selection.library(own), own.withheld()))
        return [
            *found.values(),
            *leaks.search(self.files, secrets, exempt=found),
            *leaks.search(self.files, others, exempt=[*found, *exempt]),
            *trial.pasted_answers(own, importable | self.files),
        ]

    def _files_to_copy(self) -> selection.Selection:
        assignment, root = self._assignment, self._assignment.course.root
        files = selection.without(selection.library(assignment), self._left_out)
        for folder in (project_folder(), root):
            files |= selection.within(folder, (folder / name for name in COMMON_FILES))
        files |= selection.within(root, [assignment.public])
        files |= selection.shared_checks(assignment, assignment.course.public)
        return files | selection.shipped(assignment)

    def _files_to_make(self) -> dict[str, bytes]:
        assignment = self._assignment
        files = {
            "run": read_script(project_folder() / "run"),
            **selection.withheld_list(self._left_out),
            f"test_cases/public/{DEFAULT_ASSIGNMENT_FILE}": f"{assignment.name}\n".encode(),
        }
        if "README.md" not in self._copied:
            files["README.md"] = self._readme().encode()
        for name, stub in make_stubs(assignment).items():
            files[f"student/{name}"] = stub.encode()
        return files

    def _readme(self) -> str:
        manifest = self._assignment.manifest
        guides = [name for name in self._copied if name.startswith("docs/")]
        return Template(README.read_text(encoding="utf-8")).substitute(
            title=manifest.title,
            name=self._assignment.name,
            files=", ".join(f"`student/{name}`" for name in manifest.files),
            guides="".join(f"- [{name}]({name})\n" for name in guides),
        )


def find_leaks(assignment: Assignment) -> list[str]:
    """Return a sentence for each leak in the assignment's release."""
    return Release(assignment).leaks()
