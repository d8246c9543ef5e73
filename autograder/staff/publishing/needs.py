"""What some assignments need of the library and of pip. It follows from their files' imports."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.editions import handout_text
from autograder.model.assignment import Assignment
from autograder.staff.publishing import project, selection
from autograder.staff.publishing.imports import Library, imports_of, module_name
from autograder.submission.source import read_source
from autograder.support.project import ENGINE

FOR_STAFF = tuple(
    f"{ENGINE.name}.{part}"
    for part in ("staff", "authoring", "model.editions", "browser.site", "browser.frontend")
)
GRADER_COMMANDS = f"{ENGINE.name}.commands"

_AFTER_LAUNCHER = re.compile(r"\.py (\w+)")  # the `maze` of `lab.py maze`
_REGISTERED_ID = re.compile(r"\w+/[\w-]+")


class Needs(NamedTuple):
    files: selection.Selection
    requirements: list[str]  # installed by the first run
    on_demand: dict[str, str]  # by module: installed when something first imports it


def needs_of(
    assignments: Sequence[Assignment], others: selection.Selection, left_out: Collection[str]
) -> Needs:
    """Work out what the assignments need. `others` are their files outside the library."""
    course = assignments[0].course
    everything = {n: p for each in assignments for n, p in selection.library(each).items()}
    files = selection.without(everything, left_out)
    program = project.program_packages()
    # Nothing tells which parts of a course's own package its students will use.
    whole = {name: path for name, path in files.items() if name.partition("/")[0] not in program}
    library = Library(files, FOR_STAFF)

    launchers = {name: path for name, path in others.items() if re.fullmatch(r"\w+\.py", name)}
    commands = {k for k, _ in library.entries([GRADER_COMMANDS])}
    entries = _entries_named(assignments, launchers)
    starts = [module_name(name) for name in whole if name.endswith(".py")]
    starts += [name for each in assignments for name in _modules_named(each)]
    for name, path in others.items():
        if name.endswith(".py"):
            starts += [*imports_of(path).at_once, *imports_of(path).later]

    # A worker cannot install anything, so all that grading may import is there from the start.
    grading = library.reachable(starts, commands | {e for e in entries if not e.isidentifier()})
    anything = library.reachable(starts, commands | entries)
    demos = {target for key, target in library.entries(anything) if key in entries} & anything
    at_once = library.needed_at_once([*starts, *demos])

    usual = project.dependencies(course)
    wanted = {
        *project.added_by(course),
        *project.providing(_packages_of(grading | at_once), usual),
        *project.providing(_packages_of(at_once), project.optional_dependencies()),
    }
    return Needs(
        library.files(anything) | whole,
        sorted(wanted, key=str.casefold),
        {m: need for need in usual if need not in wanted for m in project.modules_of(need)},
    )


def _entries_named(assignments: Sequence[Assignment], launchers: selection.Selection) -> set[str]:
    """Return the commands, labs and environments that the launchers and assignments name."""
    texts = [demo for each in assignments for demo in each.manifest.all_demos]
    for each in assignments:
        checks = [path for folder in each.check_folders for path in folder.glob("*.py")]
        texts += [handout_text(each), *map(read_source, [*checks, *_solutions(each)])]
    text = "\n".join(texts)
    return {
        *_AFTER_LAUNCHER.findall(text),
        *_REGISTERED_ID.findall(text),
        *(word for path in launchers.values() for word in imports_of(path).strings),
    }


def _modules_named(assignment: Assignment) -> list[str]:
    """Return the modules that the manifest, the solution and the handout name."""
    library = assignment.manifest.library
    names = [*library.packages, *library.preload, (library.prepare or "").partition(":")[0]]
    for path in _solutions(assignment):
        names += [*imports_of(path).at_once, *imports_of(path).later]
    packages = "|".join(selection.packages(assignment))
    mentioned = re.findall(rf"\b(?:{packages})(?:[./]\w+)+", handout_text(assignment))
    return [*names, *map(module_name, mentioned)]


def _solutions(assignment: Assignment) -> list[Path]:
    paths = (assignment.owner_of(name).solutions / name for name in assignment.manifest.files)
    return [path for path in paths if path.is_file()]


def _packages_of(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}
