"""Reading a student's code from a folder. Grading, `pack` and the history all read it here."""

import importlib.util
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.launch.first_run import provide
from autograder.launch.withheld import is_present
from autograder.model.assignment import KIT_FOLDERS, Assignment
from autograder.sandbox.copied_checks import find_copies, with_copies_disabled
from autograder.submission.own_modules import TooManyModules, find_own_modules
from autograder.support.errors import UsageError
from autograder.worker.setup import Setup


def find_file(folder: Path, name: str, max_kb: float) -> Path | str:
    """Return the handed-in file at that path in any letter case, or why there is none to use."""
    path = folder
    for part in name.split("/"):
        entries = path.iterdir() if path.is_dir() else ()
        matches = [entry for entry in entries if entry.name.casefold() == part.casefold()]
        path = matches[0] if len(matches) == 1 else path / part
    if not path.is_file():
        return f"{name} is missing."
    if not path.resolve().is_relative_to(folder.resolve()):
        return f"{name} is a link to a file outside its folder. Hand in the file itself."
    if path.stat().st_size > max_kb * 1024:
        return f"{name} is larger than the limit of {max_kb:g} kB."
    return path


def read_submission(assignment: Assignment, submission: Path) -> Staged:
    """Read the assignment's files, and the student's own modules that they import."""
    manifest = assignment.manifest
    files, problems = {}, {}

    def read(name: str) -> bytes | None:
        found = find_file(assignment.folder_with(name, submission), name, manifest.limits.file_kb)
        if isinstance(found, Path):
            return found.read_bytes()
        if name in manifest.files:
            problems[name] = found
        return None

    for name in manifest.files:
        if (content := read(name)) is not None:
            files[name] = content
    try:
        files.update(find_own_modules(manifest, files, read))
    except TooManyModules as refusal:
        return Staged({}, dict.fromkeys(manifest.files, str(refusal)))
    return Staged(files, problems)
