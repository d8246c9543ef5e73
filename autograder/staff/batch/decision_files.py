"""The files that hold the staff's decisions: overrides.toml, and one for each reviewer.

The program only adds to a reviewer's file, so whatever a person typed there stays as it is.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import tomlkit
from filelock import FileLock

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.files import decode_text, write_atomically
from autograder.staff.batch.decisions import Decision, Mark, MistakeRuling, Override, RubricChange
from autograder.staff.batch.folder import STATE
from autograder.staff.batch.people import words
from autograder.toml_files import Table, read_toml

FOLDER = "decisions"
OVERRIDES = "overrides.toml"

_TABLES = {
    Override: "override",
    Mark: "mark",
    RubricChange: "rubric",
    MistakeRuling: "mistake",
    Decision: "removal",
}
_TEMPLATE = """\
# Your decisions, which every rerun applies. Students see the score, and never the reason.
format = 1
assignment = "{assignment}"

# [[override]]
# student = "name, id, login or e-mail address"
# reason = "why"
# note = "what the student is told"
# total = {points:g}                  # the final grade, whatever the late penalty is
# scores = {{ {question} = 0 }}         # or else the scores of some questions
# extra = 1                   # extra credit
# days_late = 0               # how late the work is; 0 means on time
# use = ["path of a file"]    # which of two files to grade, as the report spells it
"""
_HEADING = """\
# Decisions from the review page. You can edit them, and add comments.
# One that `replaces` others takes their place, so edit the latest. Students never see a reason.
format = 1
assignment = "{assignment}"
"""


class _File(Table, frozen=True):
    format: Literal[1] = 1
    assignment: str | None = None
    override: tuple[Override, ...] = ()
    mark: tuple[Mark, ...] = ()
    rubric: tuple[RubricChange, ...] = ()
    mistake: tuple[MistakeRuling, ...] = ()
    removal: tuple[Decision, ...] = ()


class DecisionFiles:
    """The decisions of one output folder."""

    def __init__(self, out: Path, assignment: Assignment, overrides: Path | None = None) -> None:
        self._out, self._assignment = out, assignment
        self._is_required = overrides is not None
        self.overrides = overrides or out / OVERRIDES
        self.lock = FileLock(out / STATE / "decisions.lock")
        self._last_mark: tuple[Mark, bytes] | None = None  # that was added here, and its text

    def paths(self) -> list[Path]:
        # An editor's or a Mac's hidden companion files hold no decisions.
        paths = sorted((self._out / FOLDER).glob("[!.]*.toml"))
        return [self.overrides, *paths] if self._is_required or self.overrides.exists() else paths

    def read(self) -> dict[Path, list[Decision]]:
        """Read each file, and check its decisions against the assignment."""
        return {path: self._read(path) for path in self.paths()}

    def start_overrides(self) -> None:
        """Write a file of comments to begin from, unless there is one."""
        if not self.overrides.exists():
            name, manifest = self._assignment.name, self._assignment.manifest
            first = manifest.questions[0].name
            text = _TEMPLATE.format(assignment=name, points=manifest.points, question=first)
            write_atomically(self.overrides, text.encode())

    def add(self, reviewer: str, decisions: Sequence[Decision]) -> None:
        """Add to the reviewer's file. All is on the disk when this returns, or else nothing is."""
        path = self._out / FOLDER / f"{'-'.join(words(reviewer))[:60] or 'staff'}.toml"
        addition = "".join(map(_as_toml, decisions)).encode()
        with self.lock:
            content = self._content(path)
            # Each key that is pressed makes a new mark of the answer. The file keeps only the last.
            if self._last_mark and self._is_continued_by(self._last_mark[0], decisions):
                content = content.removesuffix(self._last_mark[1])
            write_atomically(path, content + addition, sync=True)
        last = decisions[-1]
        self._last_mark = (last, _as_toml(last).encode()) if isinstance(last, Mark) else None

    def merge(self, other: Path) -> int:
        """Add what a copy of the folder, or a file from one, has decided. Return how much."""
        if other.is_dir():
            theirs = DecisionFiles(other, self._assignment).paths() or sorted(other.glob("*.toml"))
        else:
            theirs = [other]
        if not theirs:
            raise UsageError(f"{other} holds no decisions")
        found = {path: self._read(path) for path in theirs}
        with self.lock:
            known = {decision.id for file in self.read().values() for decision in file}
            before = len(known)
            for path, decisions in found.items():
                if new := [decision for decision in decisions if decision.id not in known]:
                    self.add(path.stem, new)
                    known.update(decision.id for decision in new)
        return len(known) - before

    @staticmethod
    def _is_continued_by(mark: Mark, decisions: Sequence[Decision]) -> bool:
        return isinstance(decisions[0], Mark) and {mark.id, *mark.replaces} <= {
            *decisions[0].replaces
        }

    def _content(self, path: Path) -> bytes:
        if not path.exists():
            return _HEADING.format(assignment=self._assignment.name).encode()
        text = decode_text(path.read_bytes())
        if inline := re.search(rf"(?m)^({'|'.join(_TABLES.values())}) *=", text.partition("[[")[0]):
            raise UsageError(f"{path}: nothing can be added to `{inline[0]}`; use [[{inline[1]}]]")
        return text.removesuffix("\n").encode() + b"\n"

    def _read(self, path: Path) -> list[Decision]:
        file, name = read_toml(path, _File), self._assignment.name
        if (file.assignment or name).casefold() != name.casefold():
            raise UsageError(
                f"{path} is for {file.assignment}, not {name}; give each assignment its own --out"
            )
        decisions = []
        for table in _TABLES.values():
            for number, decision in enumerate(getattr(file, table), 1):
                try:
                    decisions.append(decision.validated(self._assignment.manifest))
                except UsageError as error:
                    student = getattr(decision, "student", None)
                    which = f"number {number}" if student is None else f"for {student}"
                    raise UsageError(f"{path}: the {table} {which}: {error}") from None
        return decisions


def _as_toml(decision: Decision) -> str:
    table = tomlkit.table()
    keys = msgspec.to_builtins(decision, builtin_types=[type(decision.at)] if decision.at else [])
    for key, value in keys.items():
        if isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value
    return "\n" + tomlkit.dumps({_TABLES[type(decision)]: [table]})
