"""Renewing a student's folder from a corrected download, without losing any of their work."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.support.arguments import program_name
from autograder.support.bundle import RECORD_FILE, Download, digest, read_record, write_folder
from autograder.support.errors import UsageError

MAX_MB = 200


class Update:
    """What to do with each file, from comparing the student's copy with the old and new ones."""

    def __init__(self, root: Path, old: Download, new: Download) -> None:
        self._root, self._old, self._new = root, old, new
        self._writes: dict[str, bytes] = {}
        self._changed: list[str] = []
        self._notes: list[str] = []

    def plan(self, name: str, content: bytes) -> None:
        present = self._digest_of(name)
        if name == RECORD_FILE or present == digest(content):
            return
        is_edited = present is not None and present != self._old.files.get(name)
        if is_edited and digest(content) == self._old.files.get(name):
            return
        if is_edited and name.startswith("student/"):
            copy = self._free_name(f"{name}.new", digest(content), self._old.files.get(name))
            self._writes[copy] = content
            self._notes.append(f"Your {name} is kept. Its stub has changed: see {copy}.")
            return
        if is_edited:
            self._keep_a_copy(name)
        self._writes[name] = content
        self._changed.append(name)

    def carry_out(self, record: bytes) -> None:
        """The record comes last, so that an interrupted update can simply be run again."""
        dropped = self._plan_removals()
        write_folder(self._root, self._writes)
        for name in dropped:
            (self._root / name).unlink()
            self._changed.append(name)
            self._remove_empty_folders((self._root / name).parent)
        write_folder(self._root, {RECORD_FILE: record})

    def summary(self) -> Iterator[str]:
        if not self._changed and not self._notes:
            yield f"Nothing changed: you have {self._new}."
            return
        yield f"Updated to {self._new}. Files renewed: {len(self._changed)}. Your work is kept."
        if any(name.endswith(("README.md", "handout.md")) for name in self._changed):
            yield "The handout has changed, so read it again."
        yield from self._notes
        yield f"Grade again with: {program_name().removesuffix(' update')}"

    def _plan_removals(self) -> list[str]:
        """Return the files to delete, of those that the course no longer has."""
        dropped = []
        kept = {name.casefold() for name in self._new.files}  # on a Mac, a.py is A.py
        for name in sorted(name for name in self._old.files if name.casefold() not in kept):
            present = self._digest_of(name)
            if present == self._old.files[name]:
                dropped.append(name)
            elif present and name.endswith(".py") and not name.startswith("student/"):
                self._keep_a_copy(name)  # under its own name, it could hide a new module
                dropped.append(name)
        return dropped

    def _keep_a_copy(self, name: str) -> None:
        copy = self._free_name(f"{name}.old", self._digest_of(name))
        self._writes[copy] = (self._root / name).read_bytes()
        self._notes.append(f"You had changed {name}, and so has the course. Yours is {copy}.")

    def _remove_empty_folders(self, folder: Path) -> None:
        """Python would import even an empty folder, as a package."""
        with suppress(OSError):
            while folder != self._root and {*folder.iterdir()} <= {folder / "__pycache__"}:
                shutil.rmtree(folder)
                folder = folder.parent

    def _digest_of(self, name: str) -> str | None:
        path = self._root / name
        return digest(path.read_bytes()) if path.is_file() else None

    def _free_name(self, name: str, *spare: str | None) -> str:
        """Return NAME, NAME2 or the like. It may be taken only by a file with a `spare` digest."""

        def is_free(each: str) -> bool:
            if each in self._old.files or each in self._new.files:
                return False
            path = self._root / each
            return self._digest_of(each) in spare if path.is_file() else not os.path.lexists(path)

        return next(filter(is_free, (f"{name}{n if n > 1 else ''}" for n in count(1))))


def read_download(path: Path) -> tuple[Download, dict[str, bytes]]:
    """Return a download's record and files. A Mac's browser may have unpacked it already."""
    if not path.exists():
        raise UsageError(f"there is no {path}")
    if path.is_dir():
        return _read_files(path, path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_MB * 2**20:
                raise UsageError(f"{path} holds more than {MAX_MB} MB, so it is not a download")
            return _read_files(zipfile.Path(archive), path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError):
        raise UsageError(f"{path} is not a whole zip file. Download it again") from None


def _read_files(top: Path | zipfile.Path, shown: Path) -> tuple[Download, dict[str, bytes]]:
    folders = [top, *(child for child in top.iterdir() if child.is_dir())]
    homes = [folder for folder in folders if (folder / RECORD_FILE).exists()]
    if len(homes) != 1:
        raise UsageError(f"{shown} is not a download of this course")
    files = {RECORD_FILE: (homes[0] / RECORD_FILE).read_bytes()}
    record = read_record(files[RECORD_FILE], shown)
    for name, expected in record.files.items():
        file = homes[0].joinpath(*PurePosixPath(name).parts)
        if not file.exists() or digest(content := file.read_bytes()) != expected:
            raise UsageError(f"{name} is missing or changed in '{shown}'. Download it again")
        files[name] = content
    return record, files
