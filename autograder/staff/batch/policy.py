"""The policy file: deadlines, extensions and the penalty for late work."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, field

from autograder.errors import UsageError
from autograder.intake.submission import Upload
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.times import read_time, to_minute
from autograder.toml_files import Table, read_toml

Percent = Annotated[float, Meta(ge=0, le=100)]


class Penalty(Table, frozen=True):
    percent: Percent = 0  # once, for any late work
    percent_per_day: Percent = 0  # for each day that has begun
    max_percent: Percent = 100
    of: Literal["earned", "possible"] = "earned"


class Extension(Table, frozen=True):
    student: str | int | float  # a float is an id that a spreadsheet has rounded
    until: Any = None
    days: Annotated[float, Meta(gt=0, le=366)] | None = None
    reason: str = ""


class PolicyFile(Table, frozen=True):
    format: Literal[1] = 1
    time_zone: str | None = None
    deadline: Any = None
    grace_minutes: Annotated[float, Meta(ge=0, le=1e5)] = 0
    sections: dict[str, Any] = field(default_factory=dict)
    penalty: Penalty = Penalty()
    extensions: tuple[Extension, ...] = ()


class Lateness(NamedTuple):
    late: bool = False
    days: int | None = None  # None where only Canvas's mark is known
    doubt: str = ""  # why the penalty cannot be known


class Policy:
    """Who is late, and what it costs. With no file, late work costs nothing."""

    def __init__(self, path: Path | None, directory: Directory) -> None:
        self._path = path
        self._file = file = read_toml(path, PolicyFile) if path else PolicyFile()
        if path and file == PolicyFile():
            raise UsageError(f"{path} has no deadline, penalty or extension; is it the right file?")
        self._zone = self._read_zone()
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

    def penalty(self, lateness: Lateness, earned: float, possible: float) -> float:
        """Return the points to take off."""
        if not lateness.late:
            return 0
        base = earned if self._file.penalty.of == "earned" else possible
        return round(min(earned, self._percent(lateness.days or 1) / 100 * base), 4)

    def _percent(self, days: int) -> float:
        rule = self._file.penalty
        return min(rule.percent + rule.percent_per_day * days, rule.max_percent)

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
        untimed = "Canvas marks this as late but gives no time"
        if student in self._extended:
            return self._unknown(f"{untimed}, so the extension may or may not cover it.")
        if self._file.grace_minutes:
            return self._unknown(f"{untimed}, so it may be within the grace period.", late=True)
        if self._percent(days=2) > self._percent(days=1):
            return self._unknown(f"{untimed}, so the number of days is not known.", late=True)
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

    def _read_zone(self) -> tzinfo:
        if self._file.time_zone is None:
            return timezone.utc  # never used: `_time` refuses to go on
        for name in available_timezones():
            if name.casefold() == self._file.time_zone.strip().replace(" ", "_").casefold():
                return ZoneInfo(name)
        raise UsageError(
            f"{self._path}: `time_zone` {self._file.time_zone!r} is not a name like Europe/Paris"
        )

    def _time(self, value: object, key: str) -> datetime:
        if self._file.time_zone is None:
            raise UsageError(f'{self._path}: `{key}` needs a `time_zone`, such as "Europe/Paris"')
        try:
            return read_time(value, self._zone)
        except ValueError as error:
            raise UsageError(f"{self._path}: `{key}`: {error}") from None


def _is_in(student: Person, section: str) -> bool:
    """Canvas joins a student's sections as prose: "001, 002, and D01"."""
    pattern = rf"(^|, | and |; ?)0*{re.escape(section.strip().lstrip('0'))}($|,|;| and )"
    return any(re.search(pattern, listed, re.IGNORECASE) for listed in student.sections)
