"""Which folder `--code DIR` means, and notes on what is in it that may surprise its owner."""

import sys
import textwrap
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.submission.own_modules import is_library, top_name
from autograder.submission.reading import path_in
from autograder.support.bundle import Download, digest
from autograder.support.errors import UsageError


def code_folder(assignment: Assignment, named: Path) -> Path:
    """Return `named`, or its subfolder for this assignment, as solutions/ and student/ have."""
    own = named / assignment.name
    is_usual = own.resolve() in (assignment.solutions.resolve(), assignment.student.resolve())
    if is_usual or _files_in(own, assignment) > _files_in(named, assignment):
        _note(f"the files of {assignment.name} are in {own}, so that folder is used.")
        return own
    if not _has_all(named, assignment):
        known = Assignment.load_all(assignment.course)
        if others := ", ".join(each.name for each in known if _has_all(named, each)):
            _note(
                f"{named} lacks files of {assignment.name}, but has all those of {others}."
                " Choose the assignment with -A."
            )
    return named


def note_unused_copies(assignment: Assignment, folder: Path) -> None:
    """Name the files that a library module replaces. A change to one may be why a check fails."""
    manifest = assignment.manifest
    others = [path for path in sorted(folder.glob("*.py")) if path.name not in manifest.files]
    if names := ", ".join(path.name for path in others if is_library(path.stem, manifest)):
        _note(f"the library's own modules are used in place of your {names}.")


def edited_library(assignment: Assignment) -> dict[str, bytes]:
    """Return the library files of a download that the student has changed, by their paths."""
    root, packages = assignment.course.root, assignment.manifest.library.packages
    edited = {}
    with suppress(UsageError):  # a damaged record must not stop a grade or a hand-in
        download = Download.at(root)
        for name, original in download.files.items() if download else ():
            path = root / name
            is_module = name.endswith(".py") and top_name(name) in packages and path.is_file()
            if is_module and digest(content := path.read_bytes()) != original:
                edited[name] = content
    return edited


def library_warnings(edited: Collection[str]) -> list[str]:
    """Such a change counts at home but not in the real grade, so the score here may be too high."""
    names = textwrap.shorten(", ".join(edited), 200, placeholder=" ...")
    warning = (
        f"Warning: you have changed {names}. The staff grade with the original library, so your"
        " real score may be lower. Move your change into your own files."
    )
    return [warning] if edited else []


def _files_in(folder: Path, assignment: Assignment) -> int:
    """Count the assignment's files that the folder has, in any letter case."""
    names = assignment.manifest.files
    return sum(path_in(assignment.folder_with(name, folder), name).is_file() for name in names)


def _has_all(folder: Path, assignment: Assignment) -> bool:
    return _files_in(folder, assignment) == len(assignment.manifest.files)


def _note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)
