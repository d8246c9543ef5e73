"""Reading a student's code from a folder. Grading, `pack` and the history all read it here."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from autograder.model.assignment import Assignment
from autograder.submission.own_modules import TooManyModules, find_own_modules


class Code(NamedTuple):
    files: dict[str, bytes]  # by their paths
    problems: dict[str, str]  # why each of the assignment's missing files is missing


def path_in(folder: Path, name: str) -> Path:
    """Return the place of a file such as "tools/maths.py", which may have any letter case."""
    path = folder
    for part in name.split("/"):
        entries = path.iterdir() if path.is_dir() else ()
        matches = [entry for entry in entries if entry.name.casefold() == part.casefold()]
        path = matches[0] if len(matches) == 1 else path / part
    return path


def find_file(folder: Path, name: str, max_kb: float) -> Path | str:
    """Return the handed-in file at that path, or why there is none to use."""
    path = path_in(folder, name)
    if not path.is_file():
        return f"{name} is missing."
    if not path.resolve().is_relative_to(folder.resolve()):
        return f"{name} is a link to a file outside its folder. Hand in the file itself."
    if path.stat().st_size > max_kb * 1024:
        return f"{name} is larger than the limit of {max_kb:g} kB."
    return path


def read_submission(assignment: Assignment, folder: Path) -> Code:
    """Read the assignment's files, and the student's own modules that they import."""
    manifest = assignment.manifest
    files, problems = {}, {}
    for name in manifest.files:
        found = find_file(assignment.folder_with(name, folder), name, manifest.limits.file_kb)
        if isinstance(found, Path):
            files[name] = found.read_bytes()
        else:
            problems[name] = found
    try:
        return Code(files | read_own_modules(assignment, folder, files), problems)
    except TooManyModules as refusal:
        return Code({}, dict.fromkeys(manifest.files, str(refusal)))


def read_own_modules(
    assignment: Assignment, folder: Path, files: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Read the other files in `folder` that `files` import."""

    def read(name: str) -> bytes | None:
        found = find_file(folder, name, assignment.manifest.limits.file_kb)
        return found.read_bytes() if isinstance(found, Path) else None

    return find_own_modules(assignment.manifest, files, read)
