"""The allow-list: which files an assignment needs, each under its name in a download."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.publishing.bundle import files_under
from autograder.publishing.project import ENGINE, comes_from_pip, program_packages, project_folder
from autograder.sandbox.staging import module_files, package_folder

Selection = dict[str, Path]


def packages(assignment: Assignment) -> list[str]:
    """Return the packages that travel as files: the program's, and the course's own."""
    program = program_packages()
    named = [name for name in assignment.manifest.library.packages if name not in program]
    return [*program, *(name for name in named if not comes_from_pip(name, assignment.course))]


def library(assignment: Assignment) -> Selection:
    """Return the files of the engine and of the course's packages, withheld ones among them."""
    # The starter holds a solution, and a wheel's workspace holds every assignment.
    left_out = (ENGINE / "starter", project_folder())
    selection: Selection = {}
    for folder in map(package_folder, packages(assignment)):
        for part in folder.iterdir():
            if part not in left_out:
                selection |= within(folder.parent, [part])
    if compiled := next((name for name in selection if name.endswith((".so", ".pyd"))), None):
        raise UsageError(
            f"{compiled} would work only on this kind of machine; list its package under"
            f" `project.dependencies` in {assignment.course.root / 'pyproject.toml'}"
        )
    return selection


def withheld(assignment: Assignment) -> set[Path]:
    """Return the files that the download must leave out."""
    for module in assignment.manifest.withhold:
        if not any(module_files(module)):
            raise UsageError(
                f"`withhold` of {assignment.name} names {module}, which does not exist"
            )
    return files_of(assignment.withheld())


def files_of(modules: Iterable[str]) -> set[Path]:
    places = (place for module in modules for place in module_files(module))
    return {path for place in places for path in files_under(place)}


def shipped(assignment: Assignment) -> Selection:
    """Return what the `ship` patterns match, in the project and, winning over it, in the course."""
    selection: Selection = {}
    for pattern in assignment.manifest.ship:
        parts = PurePath(pattern).parts
        if not parts or PurePath(pattern).anchor or ".." in parts:
            raise UsageError(f"`ship` has {pattern!r}, which does not lie inside the course")
        matches = within(assignment.course.root, assignment.course.root.glob(pattern))
        if parts[0] in _lendable():
            matches = within(project_folder(), project_folder().glob(pattern)) | matches
        if not matches:
            raise UsageError(f"`ship` of {assignment.name} has {pattern!r}, which matches no file")
        selection |= matches
    return selection


def within(root: Path, places: Iterable[Path]) -> Selection:
    """Return the files in `places`, named from `root`."""
    return {
        path.relative_to(root).as_posix(): path for place in places for path in files_under(place)
    }


def _lendable() -> set[str]:
    """Name what a course in a folder of its own may take from the project: launchers and maps."""
    return {"layouts", *(path.name for path in project_folder().glob("*.py"))}
