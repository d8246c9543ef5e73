"""The policy file, and the term file, which holds a policy for each of several assignments."""

import dataclasses
from datetime import datetime, timezone, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import astuple, replace

from autograder.model.manifest import Table
from autograder.staff.flags import short_code
from autograder.staff.roster.times import read_time, zone_named
from autograder.support.errors import UsageError
from autograder.support.files import read_toml

Percent = Annotated[float, Meta(ge=0, le=100)]
Days = Annotated[int, Meta(ge=0, le=366)]
StudentKey = str | int | float  # a float is an id that a spreadsheet has rounded


class Penalty(Table, frozen=True):
    percent: Percent = 0  # once, for any late work
    percent_per_day: Percent = 0  # for each day that has begun
    max_percent: Percent = 100
    of: Literal["earned", "possible"] = "earned"

    def percent_for(self, days: int) -> float:
        """Return what so many days late cost."""
        return min(self.percent + self.percent_per_day * days, self.max_percent) if days else 0


class Extension(Table, frozen=True):
    student: StudentKey
    until: Any = None
    days: Annotated[float, Meta(gt=0, le=366)] | None = None
    reason: str = ""


class _CommonRules(Table, frozen=True):
    format: Literal[1] = 1
    time_zone: str | None = None
    grace_minutes: Annotated[float, Meta(ge=0, le=1e5)] = 0
    penalty: Penalty = Penalty()
    canvas_late_policy: Literal["off"] | None = None

    def zone(self, path: Path | None) -> tzinfo:
        """Return the course's time zone. `path` names the file in messages."""
        if self.time_zone is None:
            return timezone.utc  # never used: `time` refuses to go on
        zone = zone_named(self.time_zone)
        if zone is None:
            raise UsageError(
                f"{path}: `time_zone` {self.time_zone!r} is not a name like Europe/Paris"
            )
        return zone

    def time(self, value: object, key: str, path: Path | None) -> datetime:
        """Read the value of `key` as a time in the course's zone."""
        if self.time_zone is None:
            raise UsageError(f'{path}: `{key}` needs a `time_zone`, such as "Europe/Paris"')
        zone = self.zone(path)
        try:
            return read_time(value, zone)
        except ValueError as error:
            raise UsageError(f"{path}: `{key}`: {error}") from None


class PolicyFile(_CommonRules, frozen=True):
    deadline: Any = None
    sections: dict[str, Any] = field(default_factory=dict)
    extensions: tuple[Extension, ...] = ()
    show_hidden_after: Any = None  # when feedback may begin to show the hidden cases that failed


class TermAssignment(Table, frozen=True):
    name: str  # as after -A
    folder: str  # the --out of `batch`
    deadline: Any = None
    sections: dict[str, Any] = field(default_factory=dict)
    extensions: tuple[Extension, ...] = ()
    show_hidden_after: Any = None
    penalty: Penalty | None = None  # in place of the term's
    max_slip_days: Days | None = None  # in place of the term's
    column: str | int | None = None
    scale: bool | None = None
    reveals: tuple[str, ...] = ()  # earlier assignments whose answers its download may hold


class ExtraSlipDays(Table, frozen=True):
    student: StudentKey
    days: Days
    reason: str = ""


class TermFile(_CommonRules, frozen=True):
    assignments: tuple[TermAssignment, ...] = ()
    slip_days: Days = 0
    max_slip_days: Days = 366  # for one assignment
    extra_slip_days: tuple[ExtraSlipDays, ...] = ()
    gradebook: str | None = None
    roster: str | None = None

    def policy(self, entry: TermAssignment) -> PolicyFile:
        """Return the rules for one assignment."""
        return PolicyFile(
            time_zone=self.time_zone,
            grace_minutes=self.grace_minutes,
            penalty=entry.penalty or self.penalty,
            canvas_late_policy=self.canvas_late_policy,
            deadline=entry.deadline,
            sections=entry.sections,
            extensions=entry.extensions,
            show_hidden_after=entry.show_hidden_after,
        )

    def slip_limit(self, entry: TermAssignment) -> int:
        """Return the most slip days that one assignment may take. Without a penalty, none."""
        if not (entry.penalty or self.penalty).percent_for(days=1):
            return 0
        return self.max_slip_days if entry.max_slip_days is None else entry.max_slip_days

    def place_of(self, label: str, path: Path) -> int:
        """Return the index of an assignment. Its edition may be left out, if that is clear."""
        names = [entry.name.casefold() for entry in self.assignments]
        if label.casefold() in names:
            return names.index(label.casefold())
        names, name = [each.partition(":")[0] for each in names], label.partition(":")[0].casefold()
        if names.count(name) != 1:
            listed = ", ".join(entry.name for entry in self.assignments)
            raise UsageError(f"{path} does not list {label}; its `assignments` are {listed}")
        return names.index(name)


@dataclasses.dataclass(frozen=True)
class Rules:
    """The late policy of one assignment. With no file, late work costs nothing."""

    path: Path | None = None
    file: PolicyFile = dataclasses.field(default_factory=PolicyFile)
    term: TermFile | None = None
    place: int = 0  # of the assignment in the term

    @property
    def has_slip_days(self) -> bool:
        return self.term is not None and bool(self.term.slip_days or self.term.extra_slip_days)

    @property
    def name(self) -> str:
        """The assignment's, as the term lists it."""
        return self.term.assignments[self.place].name if self.term else ""

    @property
    def show_hidden_after(self) -> datetime | None:
        date = self.file.show_hidden_after
        return None if date is None else self.file.time(date, "show_hidden_after", self.path)

    def of(self, place: int) -> "Rules":
        """Return the rules of another assignment of the same term."""
        assert self.term
        return Rules(self.path, self.term.policy(self.term.assignments[place]), self.term, place)

    @cached_property
    def slip_days(self) -> tuple[int, int]:
        """The slip days that every student has: for the term, and for this assignment."""
        if self.term is None:
            return 0, 0
        return self.term.slip_days, self.term.slip_limit(self.term.assignments[self.place])

    @cached_property
    def deadlines_id(self) -> str:
        """A code that changes with the deadlines of the whole class, and not with one student's."""
        file = self.file
        sections = sorted((name, str(time)) for name, time in file.sections.items())
        return short_code(file.time_zone, file.grace_minutes, str(file.deadline), sections)

    @cached_property
    def id(self) -> str:
        """A code that changes with any rule for the whole class."""
        slip_days = self.has_slip_days and self.slip_days
        return short_code(self.deadlines_id, astuple(self.file.penalty), slip_days)


class _AnyFile(Struct):
    assignments: Any = None


def is_term_file(path: Path) -> bool:
    """Tell a term file from a policy file for one assignment."""
    return read_toml(path, _AnyFile).assignments is not None


def read_rules(path: Path | None, assignment: str) -> Rules:
    """Read what `--policy` names: a policy file, or a term file that lists the assignment."""
    if path is None:
        return Rules()
    if is_term_file(path):
        term = read_term(path)
        place = term.place_of(assignment, path)
        return Rules(path, term.policy(term.assignments[place]), term, place)
    file = read_toml(path, PolicyFile)
    if file == PolicyFile():
        raise UsageError(f"{path} has no deadline, penalty or extension; is it the right file?")
    if file.show_hidden_after is not None:  # a mistake in it is found before any grading
        file.time(file.show_hidden_after, "show_hidden_after", path)
    return Rules(path, file)


def read_term(path: Path, original: Path | None = None) -> TermFile:
    """Read a term file, or a copy of the `original`. The paths in the result are absolute."""
    term = read_toml(path, TermFile)
    if not term.assignments:
        raise UsageError(f"{path} lists no [[assignments]]")
    _check_order(term, path)
    for entry in term.assignments:
        if entry.show_hidden_after is not None:
            term.time(entry.show_hidden_after, f"{entry.name}.show_hidden_after", path)

    def locate(name: str) -> str:
        relative = Path(name.replace("\\", "/")).expanduser()
        return str(((original or path).parent / relative).resolve())

    entries = tuple(replace(entry, folder=locate(entry.folder)) for entry in term.assignments)
    names = {entry.name.casefold() for entry in entries}
    if min(len(names), len({entry.folder for entry in entries})) < len(entries):
        raise UsageError(f"{path}: each assignment needs a `name` and a `folder` of its own")
    gradebook, roster = (name and locate(name) for name in (term.gradebook, term.roster))
    return replace(term, assignments=entries, gradebook=gradebook, roster=roster)


def _check_order(term: TermFile, path: Path) -> None:
    """Slip days are spent in the order of the list, so that must be the order of the deadlines."""
    latest = None
    for entry in term.assignments:
        if entry.deadline is None:
            continue
        deadline = term.time(entry.deadline, f"{entry.name}.deadline", path)
        if latest and deadline < latest:
            raise UsageError(
                f"{path}: {entry.name} is due before an assignment above it; list them in order"
            )
        latest = deadline
