"""The files that hold the staff's decisions: overrides.toml, and one for each reviewer.

The program only adds to a reviewer's file, so whatever a person typed there stays as it is.
"""

import re
from collections.abc import Collection, Sequence
from datetime import date, datetime, time
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import tomlkit
from filelock import FileLock
from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.manifest import Table
from autograder.staff.decisions.kinds import (
    CanvasSetting,
    Decision,
    Mark,
    MistakeRuling,
    Override,
    RubricChange,
    Waiver,
)
from autograder.staff.decisions.typed import as_written
from autograder.staff.roster.people import words
from autograder.staff.writer import STATE
from autograder.support.errors import UsageError
from autograder.support.files import decode_text, read_toml, write_atomically

FOLDER = "decisions"
OVERRIDES = "overrides.toml"

_FILES = "[!.]*.toml"  # an editor's or a Mac's hidden companion files hold no decisions
_TABLES = {
    Override: "override",
    Mark: "mark",
    RubricChange: "rubric",
    MistakeRuling: "mistake",
    Waiver: "waiver",
    CanvasSetting: "canvas",
    Decision: "removal",
}
# A decision's first line, with the comments above it.
_ENTRY = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*\[\[ *(\w+) *\]\]", re.MULTILINE)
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
# shared = false              # for this student alone, and not for their partner
# use = ["path of a file"]    # which of two files to grade, as the report spells it

# [[waiver]]                  # everyone gets the points of a bad check
# check = "{check}"
# reason = "why"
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
    waiver: tuple[Waiver, ...] = ()
    canvas: tuple[CanvasSetting, ...] = ()
    removal: tuple[Decision, ...] = ()


class Merged(NamedTuple):
    new: int
    left_out: list[Decision]


class DecisionFiles:
    """The decisions of one output folder."""

    def __init__(self, out: Path, assignment: Assignment, overrides: Path | None = None) -> None:
        self._out, self._assignment = out, assignment
        self._is_required = overrides is not None
        self.overrides = overrides or out / OVERRIDES
        self.lock = FileLock(out / STATE / "decisions.lock", is_singleton=True)
        self._last_mark: Mark | None = None  # if that is the last thing that was added

    def paths(self) -> list[Path]:
        paths = sorted((self._out / FOLDER).glob(_FILES))
        return [self.overrides, *paths] if self._is_required or self.overrides.exists() else paths

    def read(self) -> dict[Path, list[Decision]]:
        """Read each file, and check its decisions against the assignment."""
        return {path: self._read(path) for path in self.paths()}

    def start_overrides(self) -> None:
        """Write a file of comments to begin from, unless there is one."""
        if not self.overrides.exists():
            name, manifest = self._assignment.name, self._assignment.manifest
            examples = {"question": manifest.questions[0].name, "check": next(iter(manifest.rules))}
            text = _TEMPLATE.format(assignment=name, points=manifest.points, **examples)
            write_atomically(self.overrides, text.encode())

    def add(self, reviewer: str, decisions: Sequence[Decision]) -> Path:
        """Add to the reviewer's file, and return it. All is on the disk then, or nothing is."""
        first, last, outdated = decisions[0], decisions[-1], ""
        # Each key that is pressed makes a new mark of the answer. The file keeps only the last.
        if isinstance(first, Mark) and self._last_mark:
            is_continued = {self._last_mark.id, *self._last_mark.replaces} <= set(first.replaces)
            outdated = _as_toml(self._last_mark) if is_continued else ""
        path = self._append(reviewer, "".join(map(_as_toml, decisions)), outdated)
        self._last_mark = last if isinstance(last, Mark) else None
        return path

    def merge(self, other: Path, once_typed: Collection[str] = ()) -> Merged:
        """Add what a copy of the folder, or a file from one, has decided.

        One that is replaced here is added too, since it may be all that replaces a third.
        One that was `once_typed` here, and has been deleted, does not come back.
        """
        theirs = [other]
        if other.is_dir():
            theirs = DecisionFiles(other, self._assignment).paths()
            theirs = sorted(other.glob(_FILES)) if other.name == FOLDER else theirs
        if not theirs:
            raise UsageError(f"{other} holds no decisions")
        found = {path: self._read(path) for path in theirs}
        with self.lock:
            ours = [decision for file in self.read().values() for decision in file]
            known = {decision.id for decision in ours}
            settled = known.union(*(decision.replaces for decision in ours))
            unknown = [each for file in found.values() for each in file if each.id not in known]
            deleted = {each.id: each for each in unknown if as_written(each) in once_typed}
            known.update(deleted)
            for path, decisions in found.items():
                texts = _as_typed(path, decisions)
                if new := [text for key, text in texts.items() if key not in known]:
                    self._append(path.stem, "".join(new))
                    known.update(texts)
        return Merged(len(known - settled - deleted.keys()), list(deleted.values()))

    def _append(self, reviewer: str, addition: str, outdated: str = "") -> Path:
        path = self._out / FOLDER / f"{'-'.join(words(reviewer))[:60] or 'staff'}.toml"
        with self.lock:
            text = self._content(path).removesuffix(outdated) + addition
            write_atomically(path, text.encode(), sync=True)
        return path

    def _content(self, path: Path) -> str:
        if not path.exists():
            return _HEADING.format(assignment=self._assignment.name)
        text = decode_text(path.read_bytes())
        if inline := re.search(rf"(?m)^({'|'.join(_TABLES.values())}) *=", text.partition("[[")[0]):
            raise UsageError(f"{path}: nothing can be added to `{inline[0]}`; use [[{inline[1]}]]")
        return text.removesuffix("\n") + "\n"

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
        return _with_twins_apart(decisions)


def _with_twins_apart(decisions: list[Decision]) -> list[Decision]:
    """The same extra credit for two reasons is two gifts, though a reason is no part of an id."""
    twins: dict[str, dict[str, Override]] = {}  # by their id as typed, and then by their reason
    apart = []
    for decision in decisions:
        if isinstance(decision, Override) and decision.extra:
            same = twins.setdefault(decision.id, {})
            after = (*decision.after, *(each.id for each in same.values()))
            decision = same.setdefault(decision.reason, replace(decision, after=after))
        apart.append(decision)
    return apart


def _as_typed(path: Path, decisions: list[Decision]) -> dict[str, str]:
    """Return the text of each of a file's decisions, with its comments, by its id."""
    text = decode_text(path.read_bytes())
    typed: dict[str, list[str]] = {table: [] for table in _TABLES.values()}
    for entry, following in pairwise([*_ENTRY.finditer(text), None]):
        assert entry
        end = following.start() if following else len(text)
        typed.setdefault(entry[1], []).append(f"\n{text[entry.start() : end].strip()}\n")
    texts = {}
    for decision in decisions:
        entries = typed[_TABLES[type(decision)]]  # an inline array has none
        text = entries.pop(0) if entries else _as_toml(decision)
        is_twin = isinstance(decision, Override) and decision.after and "after" not in text
        texts[decision.id] = _as_toml(decision) if is_twin else text
    return texts


def _as_toml(decision: Decision) -> str:
    table = tomlkit.table()
    keys = msgspec.to_builtins(decision, builtin_types=[date, datetime, time])
    for key, value in keys.items():
        if isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value
    return "\n" + tomlkit.dumps({_TABLES[type(decision)]: [table]})
