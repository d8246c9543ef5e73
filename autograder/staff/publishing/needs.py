"""What some assignments need of the library and of pip.

A download holds what these declare, with all that it imports:

- the project's pyproject.toml, in `tool.rlcourse.download`;
- each manifest, in `library.download`, `library.preload` and `library.prepare`:
  without `library.download`, it asks for the whole library;
- the import statements of the checks, the solution and the shipped files.

The trial of the download proves that this is enough.
"""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.model.assignment import KIT_FOLDERS, Assignment
from autograder.staff.publishing import project, selection
from autograder.staff.publishing.imports import Library, imports_of
from autograder.support.errors import UsageError
from autograder.support.project import ENGINE

FOR_STAFF = tuple(
    f"{ENGINE.name}.{part}"
    for part in ("staff", "authoring", "model.editions", "browser.site", "browser.frontend")
)
_GRADING_ENGINE = tuple(f"{ENGINE.name}.{part}" for part in ("judge", "sandbox", "worker"))
_REPORT = f"{ENGINE.name}.reports.text"


class Needs(NamedTuple):
    files: selection.Selection
    requirements: list[str]  # for grading: the first run installs these
    on_demand: dict[str, str]  # by module: installed when something first imports it


def needs_of(
    assignments: Sequence[Assignment], others: selection.Selection, left_out: Collection[str]
) -> Needs:
    """Work out what the assignments need. `others` are their files outside the library."""
    files: selection.Selection = {}
    for assignment in assignments:
        files |= _library_files(assignment, others.values(), left_out)
    library = Library(files, FOR_STAFF)
    not_drawing = Library(selection.without(files, project.download_parts().drawing), FOR_STAFF)

    # A worker cannot install anything, so all that grading may import is there from the start.
    grading, at_once = library.reachable([_REPORT]), set()
    not_launchers = [path for name, path in others.items() if not _is_launcher(name)]
    for each in assignments:
        code = [*not_launchers, *_solutions(each)]
        grading |= grading_modules(each, not_drawing, code)
        at_once |= library.needed_at_once(_grading_starts(each, library, code))

    course = assignments[0].course
    usual = project.dependencies(course)
    wanted = {
        *project.added_by(course),
        *project.providing(_packages_of(grading | at_once), usual),
        *project.providing(_packages_of(at_once), project.optional_dependencies()),
    }
    rest = [need for need in usual if need not in wanted]
    on_demand = {module: need for need in rest for module in project.modules_of(need)}
    return Needs(files, sorted(wanted, key=str.casefold), on_demand)


def grading_modules(assignment: Assignment, library: Library, files: Iterable[Path]) -> set[str]:
    """Return every module that grading may import. `files` are the checks and what they use."""
    return library.reachable(_grading_starts(assignment, library, files), through_strings=True)


def _grading_starts(assignment: Assignment, library: Library, files: Iterable[Path]) -> set[str]:
    starts = library.modules_in([*_GRADING_ENGINE, *selection.own_packages(assignment)])
    starts.update(_loaded_by_workers(assignment))
    for path in _python_files(files):
        starts |= imports_of(path).possible()
    return starts


def _library_files(
    assignment: Assignment, others: Iterable[Path], left_out: Collection[str]
) -> selection.Selection:
    everything = selection.library(assignment)
    _check_names(assignment, Library(everything, FOR_STAFF))
    allowed = selection.without(everything, left_out)
    library = Library(allowed, FOR_STAFF)
    imported = set(_loaded_by_workers(assignment))
    for path in _python_files([*others, *_solutions(assignment)]):
        imported |= imports_of(path).stated()

    # An answer to one of the project's assignments, or a part of the checks' kit, must be asked
    # for by name. It never comes only because its package does.
    answers = selection.withheld_from_anyone() - imported
    kit = [f"{package}.{part}" for package in project.program_packages() for part in KIT_FOLDERS]
    harmless = Library(selection.without(allowed, answers), FOR_STAFF)
    declared = harmless.modules_in(_declared(assignment))
    declared -= harmless.modules_in(kit)
    files = harmless.files(harmless.reachable(declared))

    own = selection.own_packages(assignment)  # nothing tells which parts of these are used
    files |= {name: path for name, path in allowed.items() if name.partition("/")[0] in own}
    return files | library.files(library.reachable(imported | library.modules_in(own)))


def _check_names(assignment: Assignment, library: Library) -> None:
    for name in assignment.manifest.library.download:
        if not library.modules_in([name]):
            raise UsageError(
                f"`library.download` of {assignment.name} names {name}, which does not exist"
            )


def _declared(assignment: Assignment) -> list[str]:
    """Return the modules, and the whole packages, that the project and the manifest ask for."""
    stated, common = assignment.manifest.library, project.download_parts()
    if stated.download:
        return [*common.always, *common.with_library, *stated.download]
    whole = [name for name in project.program_packages() if name != ENGINE.name]
    has_launcher = any(map(_is_launcher, selection.shipped(assignment)))
    return [*common.always, *(name for name in whole if has_launcher or name in stated.packages)]


def _is_launcher(name: str) -> bool:
    return name.endswith(".py") and "/" not in name


def _loaded_by_workers(assignment: Assignment) -> list[str]:
    library = assignment.manifest.library
    prepare = [library.prepare.partition(":")[0]] if library.prepare else []
    return [*library.packages, *library.preload, *prepare]


def _solutions(assignment: Assignment) -> list[Path]:
    return [assignment.owner_of(name).solutions / name for name in assignment.manifest.files]


def _python_files(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.suffix == ".py" and path.is_file()]


def _packages_of(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}
