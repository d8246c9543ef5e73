"""Applying the policy to a class: each student's deadline and slip days, and who is late."""

import math
import re
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from autograder.staff.lms.export import Row
from autograder.staff.lms.fetched import Fetch
from autograder.staff.lms.uploads import Upload
from autograder.staff.policy.canvas_dates import possible_deadlines
from autograder.staff.policy.files import Extension, Rules, StudentKey
from autograder.staff.policy.slip_days import Allowance
from autograder.staff.roster.names import Names
from autograder.staff.roster.people import Person
from autograder.staff.roster.times import Span, read_time, to_minute
from autograder.support.errors import UsageError

UNTIMED = "Canvas marks this as late but gives no time"


class Lateness(NamedTuple):
    late: bool = False
    days: int | None = None  # None where only Canvas's mark is known
    doubt: str = ""  # why the penalty cannot be known
    advice: str = "Give `days_late` in the overrides file."

    @property
    def known_days(self) -> int | None:
        """The days late, with 0 for on time. None is not known."""
        return None if self.doubt else self.days or (None if self.late else 0)


class Policy:
    """Making one finds every mistake in the file. `sections` are those that once had students."""

    def __init__(
        self, rules: Rules, names: Names, sections: Collection[str] = (), fetch: Fetch | None = None
    ) -> None:
        self.rules, self._names, self._fetch = rules, names, fetch
        self.warnings: list[str] = []
        self._file, self._path = rules.file, rules.path
        self._percent = rules.file.penalty.percent_for
        self.zone = rules.file.zone(rules.path)
        self._misspelt: dict[Person, str] = {}  # a name that fits nobody, but resembles theirs
        deadline = rules.file.deadline
        self._deadline = None if deadline is None else self._time(deadline, "deadline")
        self._canvas_due = to_minute(fetch.due, self.zone) if fetch and fetch.due else None
        if self._deadline and self._canvas_due not in (None, self._deadline):
            self.warnings.append(
                f"{self._path} has the deadline {self._deadline:%Y-%m-%d %H:%M}, but Canvas has"
                f" {self._canvas_due:%Y-%m-%d %H:%M}. Without a `deadline`, Canvas's would count."
            )
        self._sections: dict[str, datetime] = {}
        for name, time in rules.file.sections.items():
            self._add_section(name, time, sections)
        self._extended: dict[Person, datetime | None] = {}
        self._extensions: dict[Person, Extension] = {}
        for extension in rules.file.extensions:
            self._extend(extension)
        self._extra_slip_days: dict[Person, int] = {}
        for extra in rules.term.extra_slip_days if rules.term else ():
            if student := self._find(extra.student, "`extra_slip_days`", self._extra_slip_days):
                self._extra_slip_days[student] = extra.days

    @property
    def has_penalty(self) -> bool:
        return self._percent(days=1) > 0

    @property
    def has_deadline(self) -> bool:
        return bool(self._deadline or self._sections or self._canvas_due)

    @property
    def class_deadline(self) -> datetime | None:
        return self._deadline or self._canvas_due

    def slip_days(self, student: Person) -> int:
        """Return the student's slip days for the whole term."""
        term = self.rules.term
        return term.slip_days + self._extra_slip_days.get(student, 0) if term else 0

    def deadline(self, student: Person, row: Row | None = None) -> datetime | None:
        """Return a student's deadline, with their extension. `row` is theirs in a worksheet."""
        if self._canvas_due and not self._own_due_date(student):
            return None  # Canvas gives them no due date
        try:
            return max(self._deadlines(student, row), default=None)
        except ValueError:  # the worksheet has a date that cannot be read
            return None

    def is_extended(self, student: Person) -> bool:
        return student in self._extended

    def allowances(self, student: Person, row: Row | None) -> Iterator[Allowance]:
        """Yield the rules that are the student's own. `row` is theirs in a Moodle worksheet."""
        if extension := self._extensions.get(student):
            yield Allowance("extension", str(extension.days or extension.until))
        for date in row.due_dates if row else ():
            yield Allowance("extension", date)
        if (own := self._own_due_date(student)) != self._canvas_due:
            yield Allowance("extension", str(own and own.astimezone(timezone.utc)))
        for name in self._sections:
            if _is_in(student.sections, name):
                yield Allowance("section", name)
        if days := self._extra_slip_days.get(student):
            yield Allowance("slip days", str(days))

    def misspelt_as(self, student: Person) -> str:
        """Return a name in the file that fits nobody, and may be meant for this student."""
        return self._misspelt.get(student, "")

    def lateness(
        self, student: Person, upload: Upload, submitted: str = "", row: Row | None = None
    ) -> Lateness:
        """Judge an upload, which may be a partner's, by the student's own deadline.

        In Moodle, `submitted` is the worksheet's time for it, and `row` the student's own row.
        """
        if upload.layout == "Canvas" and not upload.is_fetched:
            return self._by_canvas_mark(student, upload.marked_late)
        if not self.has_deadline:
            return Lateness()
        try:
            time = upload.submitted_at or (submitted and read_time(submitted, self.zone))
        except ValueError as error:
            return self.unknown(f"In the worksheet, {error}.")
        if not time:
            return self.unknown("The time of submission is not known.")
        return self.lateness_at(time, student, row)

    def lateness_at(self, time: datetime, student: Person, row: Row | None = None) -> Lateness:
        """Judge work that was handed in at this time."""
        if self._canvas_due:
            return self._by_due_date(time, student)
        due = self._due(student)
        try:
            # Every other date can only give more time.
            for deadline in self._deadlines(student, row):
                due = due and max(due, deadline)
                if self.days_late(time, deadline) == 0:
                    return Lateness()
        except ValueError as error:
            return self.unknown(f"In the worksheet, {error}.")
        if not due:
            return self.unknown("The policy has no deadline for this student's section.")
        if row and row.has_unread_dates:
            return self.unknown("The worksheet has a date for them that may be an extension.")
        return Lateness(True, self.days_late(time, due))

    def days_late(self, time: datetime, deadline: datetime) -> int:
        """Count each day that has begun."""
        behind = to_minute(time, self.zone) - deadline
        if behind <= timedelta(minutes=self._file.grace_minutes):
            return 0
        return math.ceil(behind / timedelta(days=1))

    def canvas_may_use(self, student: Person) -> Span | None:
        """Return the earliest and the latest deadline by which Canvas may mark work as late."""
        usual = [self._deadline] if self._deadline else list(self._sections.values())
        dates = [*usual, *self._deadlines(student, None)]
        return Span(min(dates), max(dates)) if usual else None

    def unknown(self, reason: str, *, late: bool = False) -> Lateness:
        """There is a doubt only if the answer could change the grade."""
        return Lateness(late, doubt=reason if self.has_penalty else "")

    def _by_canvas_mark(self, student: Person, is_marked: bool) -> Lateness:
        """Canvas may or may not know of the deadlines that only some students have."""
        due, usual = (
            self._due(student),
            [self._deadline or each for each in self._sections.values()],
        )
        if not is_marked:
            if due and self._deadline and due < self._deadline and student not in self._extended:
                return self.unknown("Canvas gives no time, and their section is due early.")
            return Lateness()
        if student in self._extended:
            return self.unknown(f"{UNTIMED}, so the extension may or may not cover it.")
        if due and usual and due > min(usual):
            return self.unknown(f"{UNTIMED}, so their section's deadline may or may not cover it.")
        if self._file.grace_minutes:
            return self.unknown(f"{UNTIMED}, so it may be within the grace period.", late=True)
        if self._percent(days=2) > self._percent(days=1):
            return self.unknown(f"{UNTIMED}, so the number of days is not known.", late=True)
        return Lateness(True)

    def _by_due_date(self, time: datetime, student: Person) -> Lateness:
        """`fetch` tells each student's own due date."""
        answers = {self.days_late(time, each) for each in self._fetched_deadlines(student)}
        if not answers and self.class_deadline and self.days_late(time, self.class_deadline):
            return self.unknown("Canvas has a due date for the class, but none for them.")
        if len(answers) > 1:
            return self.unknown("Their date in Canvas and the policy allow two deadlines.")
        days = max(answers, default=0)
        return Lateness(bool(days), days or None)

    def _fetched_deadlines(self, student: Person) -> set[datetime]:
        own, extension = self._own_due_date(student), self._extensions.get(student)
        if not own or not self._canvas_due:
            return set()
        extra = timedelta(days=extension.days or 0) if extension else timedelta()
        deadlines = possible_deadlines(self._due(student), own, self._canvas_due, extra)
        return {max(each, self._extended.get(student) or each) for each in deadlines}

    def _own_due_date(self, student: Person) -> datetime | None:
        fetched = self._fetch.student(student) if self._fetch else None
        if fetched is None or not self._canvas_due:
            return self._canvas_due
        return fetched.due and to_minute(fetched.due, self.zone)

    def _deadlines(self, student: Person, row: Row | None) -> Iterator[datetime]:
        yield from filter(None, [self._due(student), self._extended.get(student)])
        yield from self._fetched_deadlines(student)
        for text in row.due_dates if row else ():
            yield read_time(text, self.zone)

    def _due(self, student: Person) -> datetime | None:
        own = [time for name, time in self._sections.items() if _is_in(student.sections, name)]
        return max(own, default=self._deadline)

    def _add_section(self, name: str, time: object, former: Collection[str]) -> None:
        self._sections[name] = self._time(time, f"sections.{name}")
        if any(_is_in(person.sections, name) for person in self._names.directory.people):
            return
        problem = f"{self._path}: no student is in section {name!r}"
        if not _is_in(former, name):
            raise UsageError(f"{problem}; sections come from --roster or a Canvas --gradebook")
        self.warnings.append(f"{problem} any more.")

    def _extend(self, extension: Extension) -> None:
        if (extension.until is None) == (extension.days is None):
            whose = f"the extension of {extension.student}"
            raise UsageError(f"{self._path}: give {whose} either `until` or `days`")
        until = None if extension.days else self._time(extension.until, "until")
        if student := self._find(extension.student, "an extension", self._extended):
            due, self._extensions[student] = self._due(student), extension
            self._extended[student] = until or (due and due + timedelta(days=extension.days or 0))

    def _find(self, name: StudentKey, what: str, taken: Collection[Person]) -> Person | None:
        """One who has left the class, or who joined it later, must not stop the others' grades."""
        student = self._names.find(name, str(self._path))
        if student in taken:
            raise UsageError(f"{self._path}: {student} has {what} twice")
        if student is None:
            self.warnings.append(f"{self._path} has {what} for {name}, who is not in this class.")
            if not self._names.was_known(name):
                resembling = self._names.directory.resembling(str(name))
                self._misspelt |= dict.fromkeys(resembling, str(name))
        return student

    def _time(self, value: object, key: str) -> datetime:
        return self._file.time(value, key, self._path)


def _is_in(sections: Collection[str], section: str) -> bool:
    """Canvas joins a student's sections as prose: "001, 002, and D01"."""
    pattern = rf"(^|, | and |; ?)0*{re.escape(section.strip().lstrip('0'))}($|,|;| and )"
    return any(re.search(pattern, listed, re.IGNORECASE) for listed in sections)
