"""The allow-list: which files an assignment needs, each under its name in a download."""

from collections.abc import Iterable
from glob import has_magic
from pathlib import Path, PurePath

import msgspec

from autograder.launch.withheld import LIST
from autograder.model import editions
from autograder.model.assignment import ADDITIONS, HANDOUT, STARTER, Assignment
from autograder.model.course import MANIFEST, Course
from autograder.model.manifest import EDITIONS
from autograder.sandbox.staging import module_files, package_folder
from autograder.staff.publishing.project import (
    comes_from_pip,
    program_packages,
    project_folder,
)
from autograder.staff.writer import STATE
from autograder.support.bundle import files_under
from autograder.support.errors import UsageError
from autograder.support.files import read_toml
from autograder.support.project import ENGINE

Selection = dict[str, Path]


def packages(assignment: Assignment) -> list[str]:
    """Return the packages that travel as files: the program's, and the course's own."""
    return [*program_packages(), *own_packages(assignment)]


def own_packages(assignment: Assignment) -> list[str]:
    named = [p for p in assignment.manifest.library.packages if p not in program_packages()]
    return [name for name in named if not comes_from_pip(name, assignment.course)]


def library(assignment: Assignment) -> Selection:
    """Return the files of the engine and of the course's packages, withheld ones among them."""
    selection: Selection = {}
    for folder in map(package_folder, packages(assignment)):
        parts = set(folder.iterdir()) - {project_folder()}  # a wheel keeps every lab there
        selection |= without(within(folder.parent, sorted(parts)), [STARTER])
    if compiled := next((name for name in selection if name.endswith((".so", ".pyd"))), None):
        raise UsageError(
            f"{compiled} would work only on this kind of machine; list its package under"
            f" `project.dependencies` in {assignment.course.root / 'pyproject.toml'}"
        )
    return selection


def withheld(assignment: Assignment) -> set[Path]:
    """Return the files that student code must not read while it is graded."""
    return files_of(assignment.withheld())


def left_out(assignment: Assignment) -> set[str]:
    """Return the modules that the download leaves out: the course's answers, and the project's."""
    project = withheld_from_everyone()
    for module in set(assignment.manifest.withhold) - project:
        if not any(module_files(module)):
            raise UsageError(
                f"`withhold` of {assignment.name} names {module}, which does not exist"
            )
    return assignment.left_out() | project.difference(assignment.manifest.library.preload)


def withheld_from_everyone() -> set[str]:
    """Return the modules that no assignment of the project gives to its students."""
    project = Course(project_folder())
    each = [assignment.left_out() for assignment in Assignment.with_drafts(project)]
    missing = LIST.read_text(encoding="utf-8").split() if LIST.is_file() else []
    return set(missing).union(set.intersection(*each) if each else ())


def withheld_from_anyone() -> set[str]:
    """Return the modules that answer an assignment of the project."""
    assignments = Assignment.with_drafts(Course(project_folder()))
    return {module for each in assignments for module in each.manifest.withhold}


def withheld_list(modules: Iterable[str]) -> dict[str, bytes]:
    """Return the file that lets a students' copy say why a module is missing."""
    return {f"{ENGINE.name}/{LIST.name}": "".join(f"{m}\n" for m in sorted(modules)).encode()}


def files_of(modules: Iterable[str]) -> set[Path]:
    places = (place for module in modules for place in module_files(module))
    return {path for place in places for path in files_under(place)}


def without(selection: Selection, modules: Iterable[str]) -> Selection:
    unwanted = files_of(modules)
    return {name: path for name, path in selection.items() if path not in unwanted}


def read(selection: Selection) -> dict[str, bytes]:
    return {name: _published(path) for name, path in selection.items()}


def _published(path: Path) -> bytes:
    """Return a file's content. A manifest or an edition loses its rubrics, which hold answers."""
    if path.name == MANIFEST or path.match(f"{EDITIONS}/*.toml"):
        keys = read_toml(path, editions.Keys)
        listed = keys.get("questions", [])
        questions = listed.values() if isinstance(listed, dict) else listed
        rubrics = [each.pop("rubric", None) for each in questions if isinstance(each, dict)]
        if any(rubrics):
            return msgspec.toml.encode(keys)
    return path.read_bytes()


def public_checks(assignment: Assignment) -> Selection:
    """Return its own public files, with the course's additions, and the checks that it shares."""
    own = reversed(assignment.public_folders)  # an addition replaces nothing
    return _checks(assignment.course, own, assignment.check_folders[1:])


def hidden_checks(assignment: Assignment) -> Selection:
    return _checks(assignment.course, [assignment.hidden], assignment.hidden_folders[1:])


def _checks(course: Course, own: Iterable[Path], shared: Iterable[Path]) -> Selection:
    unshared = (MANIFEST, HANDOUT, "stubs.json", "hidden.toml")
    files = [path for folder in own for path in files_under(folder)]
    files += [path for each in shared for path in files_under(each) if path.name not in unshared]
    # Variants are pieces of the solution. Editions and additions are published as a manifest and
    # a handout of their own.
    return {
        course.name_of(path): path
        for path in files
        if path.name not in ("variants.toml", ADDITIONS) and path.parent.name != EDITIONS
    }


def shipped(assignment: Assignment) -> Selection:
    """Return what the `ship` patterns match. The files of the assignment's own layer win."""
    roots = [each.root for each in (*assignment.course.layers, assignment.home)]
    selection: Selection = {}
    for pattern in assignment.manifest.ship:
        parts = PurePath(pattern).parts
        if not parts or PurePath(pattern).anchor or ".." in parts:
            raise UsageError(f"`ship` has {pattern!r}, which does not lie inside the course")
        where = f"`ship` of {assignment.name} has {pattern!r}"
        if assignment.course.builds_on_project and has_magic(parts[0]):
            raise UsageError(f"{where}, which may match class lists; begin it with a folder's name")
        matches: Selection = {}
        for root in [project_folder(), *roots] if parts[0] in _lendable() else roots:
            matches |= within(root, root.glob(pattern))
        _refuse_a_class(matches, where)
        if not matches:
            raise UsageError(f"{where}, which matches no file")
        selection |= matches
    return selection


def within(root: Path, places: Iterable[Path]) -> Selection:
    """Return the files in `places`, named from `root`."""
    return {
        path.relative_to(root).as_posix(): path for place in places for path in files_under(place)
    }


def _refuse_a_class(matches: Selection, where: str) -> None:
    """Refuse a file that lies in a folder of `batch` or `term`."""
    for name, path in matches.items():
        if any((folder / STATE).is_dir() for folder in path.parents[: name.count("/")]):
            raise UsageError(f"{where}, which matches {name} among a class's work and grades")


def _lendable() -> set[str]:
    """Name what a course in a folder of its own may take from the project: launchers and maps."""
    return {"layouts", *(path.name for path in project_folder().glob("*.py"))}
