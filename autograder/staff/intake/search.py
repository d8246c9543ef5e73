"""Searching one student's files, folders and archives for files that may be part of their work."""

import re
from collections import defaultdict
from contextlib import ExitStack, suppress
from typing import NamedTuple

from autograder.model.manifest import Manifest
from autograder.staff.archives import (
    ARCHIVE,
    MEGABYTE,
    Entry,
    Refused,
    SizeLimit,
    Unreadable,
    is_clutter,
    list_archive,
    reading,
    temporary_copy,
)
from autograder.submission.own_modules import COPY_MARKS, match_file
from autograder.support.bundle import ORIGIN_FILE
from autograder.support.files import printable

MAX_ARCHIVE_MB = 200
MAX_ARCHIVES = 50  # each stays open until the submission has been read
MAX_DEPTH = 30  # folders within folders
MAX_NESTING = 3  # archives within archives
MAX_COPIES = 50

_MODULE_FILE = re.compile(rf"(\w+)\b{COPY_MARKS}\.py{COPY_MARKS}(?:\.py|\.txt)?")

Folder = tuple[str, ...]  # the folders and archives around a file, in lower case


class Candidate(NamedTuple):
    """A file that may be the one that is wanted."""

    name: str  # as the student gave it
    path: str  # in the download, as messages show it
    folder: Folder
    content: bytes
    certain: bool


class File(NamedTuple):
    entry: Entry
    path: str
    folder: Folder


class Search:
    """Walks through one upload. Its archives stay open until `stack` closes."""

    def __init__(self, manifest: Manifest, stack: ExitStack) -> None:
        wanted = manifest.files + manifest.text_files
        self.candidates: dict[str, list[Candidate]] = {name: [] for name in wanted}
        self.paths: list[str] = []  # of every file that was seen
        self.origin = ""  # the download that `pack` has named
        self.unreadable: list[str] = []  # paths
        self.unknown: list[File] = []  # those that have none of the wanted names
        self._manifest, self._stack = manifest, stack
        self._modules: dict[str, list[File]] = defaultdict(list)
        self._limit = SizeLimit()
        self._archive_count = 0

    def visit(self, entry: Entry, path: str, folder: Folder = (), nesting: int = 0) -> None:
        """Look at an entry and at everything inside it. Raises Refused."""
        if entry.points_outside:
            raise Refused(f"{path} points outside its archive.")
        if len(folder) > MAX_DEPTH:
            raise Refused(f"{path} is more than {MAX_DEPTH} folders deep.")
        if folder and is_clutter(entry.name):
            self.paths.append(path)
            return
        children = []
        try:
            with reading():
                if entry.children:
                    children = entry.children()
                elif entry.is_archive:
                    children = self._open_archive(entry, path, nesting)
                    nesting += 1
                else:
                    self._visit_file(File(entry, path, folder))
        except Unreadable:
            self.unreadable.append(path)
        inside = (*folder, ARCHIVE.sub("", entry.name).casefold())
        for child in children:
            self.visit(child, f"{path}/{child.name}".lstrip("/"), inside, nesting)

    def module_files(self, path: str) -> list[File]:
        """Return a module's copies. Each `folder` is the one from which it could be imported."""
        *package, name = path.casefold().removesuffix(".py").split("/")
        files = []
        for file in self._modules.get(name, []):
            depth = len(file.folder) - len(package)
            if list(file.folder[depth:]) == package:
                files.append(file._replace(folder=file.folder[:depth]))
        return files

    def module_folders(self, path: str) -> set[Folder]:
        """Return the folders that have a module at `path`, such as "tools/maths.py"."""
        return {file.folder for file in self.module_files(path)}

    def read_module(self, path: str, folders: set[Folder]) -> list[Candidate]:
        """Return the copies of that module in these folders. Raises Refused."""
        copies: list[Candidate] = []
        for file in self.module_files(path):
            if file.folder not in folders:
                continue
            if obstacle := self._obstacle(file.entry, path):
                raise Refused(f"{file.path} {obstacle}.")
            try:
                with reading():
                    _add_copy(copies, path, file, certain=True)
            except Unreadable:
                raise Refused(cannot_read(file.path)) from None
        return copies

    def read_unknown(self, file: File) -> bytes | None:
        """Return the content of a file that is not graded, unless it is damaged or too large."""
        if file.entry.open and file.entry.size <= self._manifest.limits.answer_mb * MEGABYTE:
            with suppress(Unreadable), reading(), file.entry.stream() as stream:
                return stream.read(file.entry.size + 1)
        return None

    def _open_archive(self, entry: Entry, path: str, nesting: int) -> list[Entry]:
        self._archive_count += 1
        if self._archive_count > MAX_ARCHIVES:
            raise Refused(f"There are more than {MAX_ARCHIVES} archives.")
        if entry.size > MAX_ARCHIVE_MB * MEGABYTE:
            raise Refused(f"{path} is larger than the limit of {MAX_ARCHIVE_MB} MB.")
        if nesting == MAX_NESTING:
            raise Refused(f"{path} is an archive within {MAX_NESTING} others.")
        with entry.stream() as stream:
            copy = temporary_copy(stream, self._stack)
        try:
            return list_archive(copy, self._stack, self._limit)
        except Refused as refusal:
            raise Refused(f"{path} {refusal}.") from None

    def _visit_file(self, file: File) -> None:
        if module := _MODULE_FILE.fullmatch(file.entry.name.casefold().strip()):
            self._modules[module[1]].append(file)
        if file.entry.name == ORIGIN_FILE and file.entry.open:
            with file.entry.stream() as stream:
                self.origin = printable(stream.read(100).decode(errors="replace")).strip()
            return
        match = match_file(file.entry.name, self._manifest)
        obstacle = match and self._obstacle(file.entry, match.wanted)
        if match and obstacle:
            if match.certain and match.wanted in self._manifest.files:
                raise Refused(f"{file.path} {obstacle}.")
            self.paths.append(f"{file.path} (it {obstacle})")
            return
        if match:
            _add_copy(self.candidates[match.wanted], match.wanted, file, certain=match.certain)
        else:
            self.unknown.append(file)
        self.paths.append(file.path)

    def _obstacle(self, entry: Entry, wanted: str) -> str | None:
        limits = self._manifest.limits
        max_kb = 1024 * limits.answer_mb if wanted in self._manifest.write_ups else limits.file_kb
        if entry.open is None:
            return "is a link, not a file"
        if entry.size > max_kb * 1024:
            return f"is larger than the limit of {max_kb:g} kB"
        return None


def _add_copy(copies: list[Candidate], name: str, file: File, *, certain: bool) -> None:
    if len(copies) == MAX_COPIES:
        raise Refused(f"There are more than {MAX_COPIES} copies of {name}.")
    with file.entry.stream() as stream:
        content = stream.read(file.entry.size + 1)
    copies.append(Candidate(file.entry.name, file.path, file.folder, content, certain))


def cannot_read(path: str) -> str:
    return f"{path} is damaged, locked with a password, or of a kind that cannot be read."
