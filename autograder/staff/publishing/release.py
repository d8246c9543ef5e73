"""The students' download, and the proof that it works and gives nothing away."""

from autograder.authoring.generate import standalone_files
from autograder.authoring.stubs import make_stubs
from autograder.authoring.verify import checks_earned
from autograder.model.assignment import DEFAULT_ASSIGNMENT_FILE, Assignment
from autograder.model.results import to_json
from autograder.staff.publishing import leaks, selection, trial, welcome
from autograder.staff.publishing.handout import disagreement
from autograder.staff.publishing.needs import needs_of
from autograder.staff.publishing.project import project_folder, student_pyproject
from autograder.submission.fingerprints import with_run_button
from autograder.submission.source import read_source
from autograder.support.bundle import RECORD_FILE, Download, read_script

# Each comes from the course if it has one, or else from the project.
COMMON_FILES = ("grader.py", "LICENSE", "docs/students.md", "docs/display.md")


class Release:
    """The download of one assignment or of several. The first is the one graded by default."""

    def __init__(self, *assignments: Assignment) -> None:
        self._assignments, self._course = assignments, assignments[0].course
        self.name = "-".join(assignment.name for assignment in assignments)
        self._left_out = set.intersection(*map(selection.left_out, assignments))
        others = self._files_to_copy()
        library, self.requirements, self.on_demand = needs_of(assignments, others, self._left_out)
        self._copied = library | others
        self._code_folders = {each.name: self._code_folder(each) for each in assignments}
        self.files = selection.read(self._copied) | self._files_to_make()
        self._made_from: dict[str, str] = {}  # the source that an author must be pointed to
        if len(assignments) == 1 and "README.md" not in self._copied:
            self._made_from["README.md"] = f"test_cases/public/{assignments[0].name}/handout.md"
        packages = list(dict.fromkeys(p for each in assignments for p in selection.packages(each)))
        self.files["pyproject.toml"] = student_pyproject(
            packages, self.files, self.requirements, self.on_demand
        )
        self.files |= welcome.editor_settings()
        self.files[RECORD_FILE] = to_json(Download.of(self.files, self._code_folders))

    def objections(self) -> list[str]:
        """Return the reasons why students must not get this download."""
        for each in self._assignments:
            # No search can find an answer that is not marked.
            if earned := ", ".join(checks_earned(each, make_stubs(each))):
                return [f"the stubs hold an answer outside the markers: they pass {earned}"]
        return (
            self.leaks()
            or list(filter(None, map(disagreement, self._assignments)))
            or list(filter(None, [self.why_broken()]))
        )

    def why_broken(self) -> str | None:
        """Unpack the download, and say if it does not start, grade or run its demos."""
        places = [(each, self._code_folder(each)) for each in self._assignments]
        return trial.why_broken(places, self.files)

    def leaks(self) -> list[str]:
        """Say where the download holds something of any assignment's answers or hidden checks."""
        several = len(self._assignments) > 1
        found = leaks.unreadable(self.files, self._assignments)
        for each in self._assignments:
            found += (Release(each) if several else self)._secret_texts()
            withheld = selection.files_of(each.manifest.withhold)
            found += [
                f"{name} answers {each.name}, and another of these assignments needs it"
                for name, path in self._copied.items()
                if several and path in withheld
            ]
            # The staff's library may hold more than the download, and graded code can import it.
            importable = selection.read(selection.without(selection.library(each), each.withheld()))
            found += trial.pasted_answers(each, importable | self.files)
        return list(dict.fromkeys(found))

    def _secret_texts(self) -> list[str]:
        [own], course = self._assignments, self._course
        withheld = selection.files_of(self._left_out)
        places = [place for each in course.layers for place in (each.solutions, each.hidden)]
        private = [path.resolve() for path in (*places, course.settings, *withheld)]
        found = {
            name: f"{name} is for the staff alone"
            for name, path in self._copied.items()
            if any(map(path.resolve().is_relative_to, private))
        }
        everyone = Assignment.with_drafts(course)
        secrets = [*leaks.answers(own), *(s for a in everyone for s in leaks.hidden_material(a))]
        secrets += [
            leaks.Secret(f"a copy of the withheld {path.name}", text)
            for path in withheld
            if (text := read_source(path)).count("\n") > 1
        ]
        # A module that is asked for by name may do another assignment's task.
        asked_for = {m for a in everyone for m in a.manifest.withhold} - self._left_out
        needed = selection.files_of(asked_for.intersection(own.manifest.library.preload))
        exempt = [name for name, path in self._copied.items() if path in needed]
        # Assignments on one subject share single lines by chance.
        rest = [other for other in everyone if other.name != own.name]
        others = [secret for other in rest for secret in leaks.answers(other, leaks.PASSAGE)]
        files = {self._made_from.get(name, name): text for name, text in self.files.items()}
        return [
            *found.values(),
            *leaks.search(files, secrets, exempt=found),
            *leaks.search(files, others, exempt=[*found, *exempt]),
        ]

    def _files_to_copy(self) -> selection.Selection:
        """Return the files from outside the library."""
        root = self._course.root
        files: selection.Selection = {}
        for folder in (project_folder(), root):
            files |= selection.within(folder, (folder / name for name in COMMON_FILES))
        for assignment in self._assignments:
            files |= selection.public_checks(assignment)
            files |= selection.shipped(assignment)
        return files

    def _files_to_make(self) -> dict[str, bytes]:
        files = {
            "run": read_script(project_folder() / "run"),
            **selection.withheld_list(self._left_out),
        }
        if len(self._assignments) > 1:
            default = f"{self._assignments[0].name}\n"
            files[f"test_cases/public/{DEFAULT_ASSIGNMENT_FILE}"] = default.encode()
        if "README.md" not in self._copied:
            files["README.md"] = welcome.readme(self._assignments, self._code_folders).encode()
        for assignment in self._assignments:
            files |= standalone_files(assignment)
            folder = self._code_folders[assignment.name]
            for name, stub in make_stubs(assignment).items():
                files[f"{folder}/{name}"] = with_run_button(stub, folder.count("/") + 1).encode()
            for name, template in welcome.write_up_templates(assignment).items():
                files[f"{folder}/{name}"] = template.encode()
        return files

    def _code_folder(self, assignment: Assignment) -> str:
        """Among several, an assignment keeps its own folder, since files may share a name."""
        folder = assignment.student if len(self._assignments) > 1 else self._course.student
        return self._course.name_of(folder)


def find_leaks_in_library(assignment: Assignment) -> list[str]:
    """Search the rest of the library too: on Gradescope, student code can read all of it."""
    release = Release(assignment)
    readable = selection.without(selection.library(assignment), assignment.withheld())
    files = selection.read({n: path for n, path in readable.items() if n not in release.files})
    secrets = [*leaks.answers(assignment, leaks.PASSAGE), *leaks.hidden_material(assignment)]
    return [
        *release.leaks(),
        *leaks.unreadable(files, [assignment]),
        *leaks.search(files, secrets),
    ]


def find_leaks(assignment: Assignment) -> list[str]:
    """Return a sentence for each leak in the assignment's release."""
    return Release(assignment).leaks()
