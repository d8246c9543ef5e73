"""Applying the policy: deadlines, extensions, slip days and the penalty for late work."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from autograder.errors import UsageError
from autograder.staff.intake.submission import Upload
from autograder.staff.policy.files import Extension, PolicyFile, TermFile, read_policy
from autograder.staff.policy.slip_days import SlipDays
from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.times import read_time, to_minute

_UNTIMED = "Canvas marks this as late but gives no time"


class Lateness(NamedTuple):
    late: bool = False
    days: int | None = None  # None where only Canvas's mark is known
    doubt: str = ""  # why the penalty cannot be known
    advice: str = "Give `days_late` in the overrides file."
    slip_days: int | None = 0  # how many of `days` they cover. None is not known
    slip_days_left: int | None = None

    @property
    def known_days(self) -> int | None:
        """The days late, with 0 for on time. None is not known."""
        return self.days or (None if self.late or self.doubt else 0)


class Policy:
    """Who is late with one assignment, and what it costs. With no file, it costs nothing."""

    def __init__(self, path: Path | None, directory: Directory, assignment: str) -> None:
        """`path` is a policy file, or a term file that lists `assignment`."""
        self._path = path
        file = read_policy(path) if path else PolicyFile()
        self._slip_days = None
        if isinstance(file, TermFile):
            assert path
            place = file.place_of(assignment, path)
            if file.slip_days or file.extra_slip_days:
                self._slip_days = SlipDays(file, path, directory, place)
            file = file.policy(file.assignments[place])
        self._file, self.fingerprint = file, file.fingerprint
        self._percent = file.penalty.percent_for
        self._zone = file.zone(path)
        self._deadline = None if file.deadline is None else self._time(file.deadline, "deadline")
        self._sections = {
            name: self._time(time, f"sections.{name}") for name, time in file.sections.items()
        }
        for name in self._sections:
            if not any(_is_in(person, name) for person in directory.people):
                raise UsageError(
                    f"{path}: no student is in section {name!r};"
                    " sections come from --roster or a Canvas --gradebook"
                )
        self._extended: dict[Person, datetime | None] = {}
        for extension in file.extensions:
            self._extend(directory.one(extension.student, str(path)), extension)

    def lateness(self, student: Person, upload: Upload, uploader: Person) -> Lateness:
        """Judge an upload, which may be a partner's, by the student's own deadline."""
        if upload.layout == "Canvas":
            return self._marked_late(student) if upload.marked_late else Lateness()
        if not self._deadline and not self._sections:
            return Lateness()
        due = self._due(student)
        try:
            time = upload.submitted_at
            if not time and uploader.submitted:
                time = read_time(uploader.submitted, self._zone)
            if not time:
                return self._unknown("The time of submission is not known.")
            # Every other date can only give more time.
            for deadline in self._deadlines(student):
                due = due and max(due, deadline)
                if self._days_late(time, deadline) == 0:
                    return Lateness()
        except ValueError as error:
            return self._unknown(f"In the worksheet, {error}.")
        if not due:
            return self._unknown("The policy has no deadline for this student's section.")
        return Lateness(True, self._days_late(time, due))

    def with_slip_days(self, student: Person, lateness: Lateness) -> Lateness:
        """Spend the student's slip days, if the term has any."""
        if self._slip_days is None:
            return lateness
        spent, left, waits_for = self._slip_days.balance(student, lateness.known_days)
        lateness = lateness._replace(slip_days=spent, slip_days_left=left)
        if spent is not None or lateness.doubt:
            return lateness
        if lateness.days is None:
            return lateness._replace(doubt=f"{_UNTIMED}, so slip days may or may not cover it.")
        return lateness._replace(
            doubt=f"Their slip days depend on how late they were with {waits_for}.",
            advice=f"Grade {waits_for}, settle its lateness, and run `term`.",
        )

    def penalty(self, lateness: Lateness, earned: float, possible: float) -> float:
        """Return the points to take off."""
        if not lateness.late:
            return 0
        base = earned if self._file.penalty.of == "earned" else possible
        days = (lateness.days or 1) - (lateness.slip_days or 0)
        return round(min(earned, self._percent(days) / 100 * base), 4)

    def _days_late(self, time: datetime, deadline: datetime) -> int:
        behind = to_minute(time, self._zone) - deadline
        if behind <= timedelta(minutes=self._file.grace_minutes):
            return 0
        return math.ceil(behind / timedelta(days=1))

    def _deadlines(self, student: Person) -> Iterator[datetime]:
        yield from filter(None, [self._due(student), self._extended.get(student)])
        for text in student.due_dates:
            yield read_time(text, self._zone)

    def _unknown(self, reason: str, late: bool = False) -> Lateness:
        """There is a doubt only if the answer could change the grade."""
        return Lateness(late, doubt=reason if self._percent(days=1) else "")

    def _marked_late(self, student: Person) -> Lateness:
        if student in self._extended:
            return self._unknown(f"{_UNTIMED}, so the extension may or may not cover it.")
        if self._file.grace_minutes:
            return self._unknown(f"{_UNTIMED}, so it may be within the grace period.", late=True)
        if self._percent(days=2) > self._percent(days=1):
            return self._unknown(f"{_UNTIMED}, so the number of days is not known.", late=True)
        return Lateness(True)

    def _due(self, student: Person) -> datetime | None:
        own = [time for name, time in self._sections.items() if _is_in(student, name)]
        return max(own, default=self._deadline)

    def _extend(self, student: Person, extension: Extension) -> None:
        if student in self._extended:
            raise UsageError(f"{self._path}: {student} has two extensions")
        if (extension.until is None) == (extension.days is None):
            raise UsageError(f"{self._path}: give {student}'s extension either `until` or `days`")
        if extension.days is None:
            self._extended[student] = self._time(extension.until, "until")
        else:
            due = self._due(student)
            self._extended[student] = due and due + timedelta(days=extension.days)

    def _time(self, value: object, key: str) -> datetime:
        return self._file.time(value, key, self._path)


def _is_in(student: Person, section: str) -> bool:
    """Canvas joins a student's sections as prose: "001, 002, and D01"."""
    pattern = rf"(^|, | and |; ?)0*{re.escape(section.strip().lstrip('0'))}($|,|;| and )"
    return any(re.search(pattern, listed, re.IGNORECASE) for listed in student.sections)
