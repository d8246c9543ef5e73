"""Describing a submission's files, and the library, to its workers."""

import importlib.util
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.launch.first_run import provide
from autograder.launch.withheld import is_present
from autograder.model.assignment import KIT_FOLDERS, Assignment
from autograder.sandbox.copied_checks import find_copies, with_copies_disabled
from autograder.submission.reading import read_submission
from autograder.support.errors import UsageError
from autograder.worker.setup import Imports, Setup

MAPS_FOLDER = "layouts"


class Staged(NamedTuple):
    """What each worker gets a copy of."""

    files: dict[str, bytes]  # the student's and the harness, by their paths
    problems: dict[str, str]  # why each of the assignment's missing files is missing
    library_copies: Sequence[str] = ()  # those of `files` that come ahead of the library


def stage(assignment: Assignment, submission: Path, library_copies: Sequence[str] = ()) -> Staged:
    """Return a submission as it is graded: with the harness, and with no use of copied checks."""
    files, problems = read_submission(assignment, submission)
    files |= {name: (submission / name).read_bytes() for name in library_copies}
    files = with_copies_disabled(files, find_copies(files, code_of_checks(assignment)))
    if assignment.harness.is_file():
        files[assignment.harness.name] = assignment.harness.read_bytes()
    return Staged(files, problems, library_copies)


def code_of_checks(assignment: Assignment) -> dict[str, bytes]:
    """Return the code that students can read but not import: the public checks, and their kit."""
    home_of = assignment.course.home_of
    folders = {folder: home_of(folder.name).root for folder in assignment.check_folders}
    for package in map(package_folder, filter(is_present, assignment.manifest.library.packages)):
        folders |= {package / part: package.parent for part in KIT_FOLDERS}
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for folder, root in folders.items()
        for path in sorted(folder.rglob("*.py"))
        if path.name != assignment.harness.name and path.is_file()
    }


def imports_for(assignment: Assignment) -> Imports:
    """Return what the workers import ahead of student code, and what they refuse to."""
    library = assignment.manifest.library
    preload = [*library.packages, *library.preload]
    provide(preload)
    return Imports(library.prepare, preload, assignment.withheld())


def make_setup(
    assignment: Assignment, imports: Imports, staged: Staged, folder: Path, run_as: str | None
) -> Setup:
    """Prepare the empty `folder` for a submission's workers, and describe it to them."""
    manifest, limits, course = assignment.manifest, assignment.manifest.limits, assignment.course
    scratch, canary = folder / "scratch", folder / "canary"
    scratch.mkdir()
    canary.touch(0o600)
    if run_as:
        folder.chmod(0o711)
        shutil.chown(scratch, run_as)
    library = [package_folder(name) for name in ("autograder", *manifest.library.packages)]
    off_limits = [
        course.settings,
        *(place for each in course.layers for place in (each.solutions, each.public.parent)),
        *(checks for package in library for checks in package.glob("*/test_cases")),
        *(path for module in imports.withhold for path in module_files(module)),
        *map(_compiled_file, imports.withhold),  # which the judge may write after this
    ]
    return Setup(
        scratch=str(scratch),
        code=str(scratch / "code"),
        files=[name for name in staged.files if name != assignment.harness.name],
        library=[str(package) for package in library],
        imports=imports,
        off_limits=[str(path) for path in off_limits],
        canary=str(canary),
        run_as=run_as,
        memory_bytes=int(limits.memory_mb * 2**20),
        output_bytes=int(limits.output_kb * 2**10),
        scratch_bytes=int(limits.scratch_mb * 2**20),
        message_bytes=int(limits.message_mb * 2**20),
        library_copies=list(staged.library_copies),
    )


def map_folders(assignment: Assignment) -> list[Path]:
    """A library finds its own maps beside its package, which may be far from the course."""
    homes = [package_folder(name).parent for name in assignment.manifest.library.packages]
    return [folder / MAPS_FOLDER for folder in (assignment.course.root, *homes)]


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.submodule_search_locations:
        raise UsageError(f"the manifest names the package {name}, which is not installed")
    return Path(next(iter(spec.submodule_search_locations)))


def module_files(module: str) -> Iterator[Path]:
    """Yield the source, compiled copies or folder of a dotted module, without importing it."""
    path = _path_of(module)
    yield from (place for place in (path, path.with_suffix(".py")) if place.exists())
    yield from path.parent.glob(f"__pycache__/{path.name}.*")


def _compiled_file(module: str) -> Path:
    path = _path_of(module)
    return path.parent / "__pycache__" / f"{path.name}.{sys.implementation.cache_tag}.pyc"


def _path_of(module: str) -> Path:
    package, *parts = module.split(".")
    return package_folder(package).joinpath(*parts)
