"""What students get without a download: the wheel, the sdist and the folder of `init`."""

from autograder.authoring.stubs import make_stubs, runnable
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.publishing import leaks, selection, welcome
from autograder.staff.publishing.project import (
    folder_in_wheel,
    program_packages,
    project_folder,
)
from autograder.submission.fingerprints import is_stub, without_run_button
from autograder.support.errors import UsageError
from autograder.support.project import ENGINE

STUDENT_PARTS = ("test_cases/public", "layouts", "docs/students.md", "docs/display.md")
PROJECT_FILES = ("run", "pyproject.toml", "LICENSE")
BUILD_HOOK = "hatch_build.py"


def student_files(course: Course) -> dict[str, bytes]:
    """Return the stubs, public checks, maps, guides and launchers of every assignment."""
    launchers = [path for path in course.root.glob("*.py") if path.name != BUILD_HOOK]
    parts = [*launchers, *(course.root / part for part in STUDENT_PARTS)]
    files = selection.read(selection.within(course.root, parts))
    for assignment in Assignment.load_all(course):
        files |= selection.read(selection.shipped(assignment))
        folder = assignment.student.relative_to(course.root).as_posix()
        for name, stub in _stubs(assignment).items():
            files[f"{folder}/{name}"] = runnable(stub, assignment.student / name, course).encode()
        for name, template in welcome.write_up_templates(assignment).items():
            files[f"{folder}/{name}"] = template.encode()
    return files


def wheel_files() -> dict[str, bytes]:
    library, others = _contents()
    return library | {f"{folder_in_wheel()}/{name}": content for name, content in others.items()}


def sdist_files() -> dict[str, bytes]:
    library, others = _contents()
    del others["pyproject.toml"], others["LICENSE"]  # the build tool adds these itself
    return library | others


def _contents() -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Return the packages and the other files. Refuse if one of them holds an answer."""
    course = Course(project_folder())
    withheld = selection.withheld_from_everyone()
    packages = selection.within(ENGINE.parent, (ENGINE.parent / p for p in program_packages()))
    library = selection.read(selection.without(packages, withheld))
    library |= selection.withheld_list(withheld)
    others = student_files(course)
    others |= selection.read(
        selection.within(course.root, (course.root / f for f in PROJECT_FILES))
    )
    assignments = Assignment.load_all(course)
    secrets = [
        secret
        for assignment in assignments
        for secret in (
            *leaks.answers(assignment, leaks.PASSAGE),
            *leaks.hidden_material(assignment),
        )
    ]
    files = library | others
    if found := [*leaks.unreadable(files, assignments), *leaks.search(files, secrets)]:
        raise UsageError(f"the build would leak: {'; '.join(found)}")
    return library, others


def _stubs(assignment: Assignment) -> dict[str, str]:
    """Make the stubs from the solutions. Without those, prove that student/ is not edited."""
    if assignment.solutions.is_dir():
        return make_stubs(assignment)
    stubs = {}
    for name in assignment.manifest.files:
        path = assignment.student / name
        stubs[name] = without_run_button(path.read_text(encoding="utf-8"))
        if not is_stub(assignment.public, name, stubs[name]):
            raise UsageError(f"{path} has been edited, so it cannot be handed out as a stub")
    return stubs
