"""Copying a submission to where a worker can read it, and telling the worker what it may use."""

import importlib.util
import shutil
from collections.abc import Iterator
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.worker.setup import Setup

# Imported ahead if a submission names them, so that their slow start is not charged to it.
SLOW_IMPORTS = ("numpy", "numpy.random", "scipy.special", "scipy.stats", "matplotlib.pyplot")


def find_file(folder: Path, name: str, max_kb: float) -> Path | str:
    """Return the handed-in file of that name in any letter case, or why there is none to use."""
    matches = [path for path in folder.iterdir() if path.name.casefold() == name.casefold()]
    path = matches[0] if len(matches) == 1 else folder / name
    if not path.is_file():
        return f"{name} is missing."
    if not path.resolve().is_relative_to(folder.resolve()):
        return f"{name} is a link to a file outside its folder. Hand in the file itself."
    if path.stat().st_size > max_kb * 1024:
        return f"{name} is larger than the limit of {max_kb:g} kB."
    return path


def stage(assignment: Assignment, submission: Path, code: Path) -> dict[str, str]:
    """Copy the assignment's own files into `code`. Return what is wrong with the others."""
    code.mkdir()
    problems = {}
    for name in assignment.manifest.files:
        found = find_file(submission, name, assignment.manifest.limits.file_kb)
        if isinstance(found, Path):
            shutil.copyfile(found, code / name)
        else:
            problems[name] = found
    if assignment.harness.is_file():
        shutil.copyfile(assignment.harness, code / assignment.harness.name)
    code.chmod(0o755)
    for path in code.iterdir():
        path.chmod(0o644)
    return problems


def make_setup(assignment: Assignment, code: Path, canary: Path, run_as: str | None) -> Setup:
    manifest, limits, course = assignment.manifest, assignment.manifest.limits, assignment.course
    library = [package_folder(name) for name in ("autograder", *manifest.library.packages)]
    text = b"".join(path.read_bytes() for path in code.iterdir())
    named = [m for m in SLOW_IMPORTS if all(part.encode() in text for part in m.split("."))]
    withheld = assignment.withheld()
    off_limits = [
        course.solutions,
        course.public.parent,
        *(folder for package in library for folder in package.glob("*/test_cases")),
        *(path for module in withheld for path in module_files(module)),
    ]
    return Setup(
        code=str(code),
        files=manifest.files,
        library=[str(folder) for folder in library],
        prepare=manifest.library.prepare,
        preload=[*manifest.library.packages, *manifest.library.preload, *named],
        withhold=withheld,
        off_limits=[str(path) for path in off_limits],
        canary=str(canary),
        run_as=run_as,
        memory_bytes=int(limits.memory_mb * 2**20),
        output_bytes=int(limits.output_kb * 2**10),
        scratch_bytes=int(limits.scratch_mb * 2**20),
        message_bytes=int(limits.message_mb * 2**20),
    )


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.submodule_search_locations:
        raise UsageError(f"the manifest names the package {name}, which is not installed")
    return Path(next(iter(spec.submodule_search_locations)))


def module_files(module: str) -> Iterator[Path]:
    """Yield the source, compiled copies or folder of a dotted module, without importing it."""
    package, *parts = module.split(".")
    path = package_folder(package).joinpath(*parts)
    yield from (place for place in (path, path.with_suffix(".py")) if place.exists())
    yield from path.parent.glob(f"__pycache__/{path.name}.*")
