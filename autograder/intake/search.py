"""Searching one student's files, folders and archives for the assignment's files."""

import shutil
from collections.abc import Collection
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import NamedTuple

from autograder.intake.entries import MEGABYTE, UNREADABLE, Allowance, Entry, Refused, list_archive
from autograder.intake.names import is_clutter, match_name

MAX_ARCHIVE_MB = 200
MAX_DEPTH = 30  # folders within folders
MAX_NESTING = 3  # archives within archives
MAX_CANDIDATES = 50


class Candidate(NamedTuple):
    path: str
    content: bytes
    certain: bool


class Search:
    def __init__(self, code: list[str], others: list[str], max_kb: float) -> None:
        self.found: dict[str, list[Candidate]] = {name: [] for name in code + others}
        self.unused: list[str] = []
        self.unreadable: list[str] = []  # each a sentence
        self._code: Collection[str] = code
        self._max_kb = max_kb
        self._allowance = Allowance()

    def visit(self, entry: Entry, path: str, depth: int = 0, nesting: int = 0) -> None:
        """Look at an entry and all that is inside it. Raises Refused."""
        if entry.points_outside:
            raise Refused(f"{path} points outside its archive.")
        if depth > MAX_DEPTH:
            raise Refused(f"{path} lies more than {MAX_DEPTH} folders deep.")
        try:
            if depth and is_clutter(entry.name):
                self.unused.append(path)
            elif entry.children:
                for child in entry.children():
                    self.visit(child, f"{path}/{child.name}".lstrip("/"), depth + 1, nesting)
            elif entry.is_archive:
                self._visit_archive(entry, path, depth, nesting)
            else:
                self._visit_file(entry, path)
        except UNREADABLE:
            reason = "is damaged, locked with a password, or of a kind that cannot be read"
            self.unreadable.append(f"{path} {reason}.")

    def _visit_archive(self, entry: Entry, path: str, depth: int, nesting: int) -> None:
        if entry.size > MAX_ARCHIVE_MB * MEGABYTE:
            raise Refused(f"{path} is larger than the limit of {MAX_ARCHIVE_MB} MB.")
        if nesting == MAX_NESTING:
            raise Refused(f"{path} is an archive within {MAX_NESTING} others.")
        with ExitStack() as stack:
            copy = stack.enter_context(TemporaryFile())  # seeking within an archive is slow
            shutil.copyfileobj(stack.enter_context(entry.stream()), copy)
            try:
                children = list_archive(copy, stack, self._allowance)
            except Refused as refusal:
                raise Refused(f"{path} {refusal}.") from None
            for child in children:
                self.visit(child, f"{path}/{child.name}", depth + 1, nesting + 1)

    def _visit_file(self, entry: Entry, path: str) -> None:
        match = match_name(entry.name, self.found)
        if match is None:
            self.unused.append(path)
        elif obstacle := self._obstacle(entry):
            if match.certain and match.wanted in self._code:
                raise Refused(f"{path} {obstacle}.")
            self.unused.append(f"{path} (it {obstacle})")
        elif len(self.found[match.wanted]) == MAX_CANDIDATES:
            raise Refused(f"There are more than {MAX_CANDIDATES} copies of {match.wanted}.")
        else:
            with entry.stream() as stream:
                content = stream.read(entry.size + 1)
            self.found[match.wanted].append(Candidate(path, content, match.certain))

    def _obstacle(self, entry: Entry) -> str | None:
        if entry.open is None:
            return "is a link, not a file"
        if entry.size > self._max_kb * 1024:
            return f"is larger than the limit of {self._max_kb:g} kB"
        return None
