"""Slip days: a budget of free late days for the term, spent in the order of the assignments.

Each `batch` folder records how late everyone was. What a student has spent is worked out from those
records, and is never stored, so excusing an early assignment gives its days back.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.staff.folder.writer import STATE
from autograder.staff.policy.files import TermAssignment, TermFile
from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.rosters import same_students

DaysLate = int | None  # None is not known

_RECORD = f"{STATE}/lateness.json"
_EXCUSED = f"{STATE}/excused.json"


class _Record(Struct):
    policy: str  # the fingerprint of the rules by which the days were counted
    students: list[tuple[Person, DaysLate]]
    format: Literal[1] = 1


class _Excused(Struct):
    students: list[Person]
    format: Literal[1] = 1


class Balance(NamedTuple):
    """A student's slip days after one assignment. None is not known."""

    spent: int | None  # on this assignment
    left: int | None
    waits_for: str = ""  # the first assignment before it whose lateness is not known


def record_lateness(folder: Path, policy: str, days: Iterable[tuple[Person, DaysLate]]) -> None:
    """Save how late each student was, by the rules with the fingerprint `policy`."""
    record = _Record(policy, list(days))
    write_atomically(folder / _RECORD, msgspec.json.encode(record, order="deterministic"))


def record_excused(folder: Path, students: list[Person]) -> None:
    """Save whom the term's export excuses. It may be newer than the one that `batch` had."""
    write_atomically(folder / _EXCUSED, msgspec.json.encode(_Excused(students)))


def read_excused(folder: Path, directory: Directory) -> set[Person]:
    """Return the people of `directory` whom `record_excused` saved."""
    try:
        record = msgspec.json.decode((folder / _EXCUSED).read_bytes(), type=_Excused)
    except (FileNotFoundError, msgspec.MsgspecError):  # `term` writes it anew
        return set()
    return set(same_students(directory, record.students).values())


class SlipDays:
    """The slip days of the people in `directory`, before the assignment at `place` in the term."""

    def __init__(self, term: TermFile, path: Path, directory: Directory, place: int) -> None:
        self._term, self._directory, self._place = term, directory, place
        self._extra: dict[Person, int] = {}
        for extra in term.extra_slip_days:
            student = directory.one(extra.student, str(path))
            if student in self._extra:
                raise UsageError(f"{path}: {student} has `extra_slip_days` twice")
            self._extra[student] = extra.days

    def budget(self, student: Person) -> int:
        """Return the student's slip days for the whole term."""
        return self._term.slip_days + self._extra.get(student, 0)

    def left(self, student: Person) -> int | None:
        """Return the slip days that are left before this assignment, if that is known."""
        return _only(self._possibly_left(student)[0])

    def balance(self, student: Person, days: DaysLate) -> Balance:
        """Spend slip days on this assignment, which is so many days late."""
        possible, waits_for = self._possibly_left(student)
        outcomes = self._outcomes(self._term.assignments[self._place], days, possible)
        spent, left = ({outcome[part] for outcome in outcomes} for part in (0, 1))
        return Balance(_only(spent), _only(left), waits_for)

    def _possibly_left(self, student: Person) -> tuple[set[int], str]:
        """Return each number of days that may be left, and since when there are several."""
        possible, waits_for = {self.budget(student)}, ""
        for entry, lateness in zip(self._term.assignments, self._earlier, strict=False):
            outcomes = self._outcomes(entry, lateness.get(student), possible)
            possible = {left for _, left in outcomes}
            waits_for = (waits_for or entry.name) if len(possible) > 1 else ""
        return possible, waits_for

    def _outcomes(
        self, entry: TermAssignment, days: DaysLate, budgets: set[int]
    ) -> set[tuple[int, int]]:
        """Return each way in which it may end, as the days spent and the days left."""
        term = self._term
        limit = term.max_slip_days if entry.max_slip_days is None else entry.max_slip_days
        cost = (entry.penalty or term.penalty).percent_for
        outcomes = set()
        for budget in budgets:
            most = min(budget, limit)
            for late in range(most + 1) if days is None else [days]:
                spent = min(late, most)
                if cost(late - spent) == cost(late):  # they would gain nothing
                    spent = 0
                outcomes.add((spent, budget - spent))
        return outcomes

    @cached_property
    def _earlier(self) -> list[dict[Person, DaysLate]]:
        return [self._read(entry) for entry in self._term.assignments[: self._place]]

    def _read(self, entry: TermAssignment) -> dict[Person, DaysLate]:
        """Return how late each person was. Nothing is known if it was graded by other rules."""
        try:
            record = msgspec.json.decode(Path(entry.folder, _RECORD).read_bytes(), type=_Record)
        except (FileNotFoundError, msgspec.MsgspecError):
            return {}
        if record.policy != self._term.policy(entry).fingerprint:
            return {}
        same = same_students(self._directory, [person for person, _ in record.students])
        found: dict[Person, DaysLate] = {}
        # Someone who joined later was not late, unless they may be a late stranger of that list.
        absent: DaysLate = 0
        for person, days in record.students:
            if person in same:
                found[same[person]] = days if found.get(same[person], days) == days else None
            elif days != 0:
                absent = None
        return dict.fromkeys(self._directory.people, absent) | found


def _only(values: set[int]) -> int | None:
    return min(values) if len(values) == 1 else None
