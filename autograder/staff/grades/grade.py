"""One student's grade, with the steps that explain it and the doubts that hold it back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from autograder.model.manifest import RubricItem
from autograder.model.points import round_points
from autograder.staff.decisions.kinds import Decision
from autograder.staff.flags import KINDS, Effect, Flag
from autograder.staff.grades.facts import Outcome, Trial
from autograder.staff.grades.memory import CountedFrom, Source
from autograder.staff.grades.steps import Step, Sum
from autograder.staff.intake.hand_ins import Answer, HandIn, Part
from autograder.staff.intake.submission import Hold
from autograder.staff.intake.works import Files
from autograder.staff.policy.deadlines import Lateness
from autograder.staff.policy.slip_days import Balance
from autograder.staff.roster.people import Person

Status = (
    Literal["graded", "partner", "overridden", "unconfirmed", "unmarked", "missing", "fault"] | Hold
)


class Marked(NamedTuple):
    """A mark, with the rubric as it is now."""

    score: float
    items: dict[str, RubricItem]
    points: float  # beside those of the items
    notes: list[str]
    ids: list[str]  # of the marks that say so


class SlipDays(NamedTuple):
    """None is not known."""

    spent: int | None = 0  # on this assignment
    left: int | None = None  # for the later ones; None too in a term with no slip days
    balance: Balance = Balance()


class Fall(NamedTuple):
    """A grade is lower than it was, and neither the student nor the staff made it so."""

    flag: Flag
    higher: float  # what it would be without that change
    steps: list[Step]  # that add up to that
    lateness: Lateness  # that goes with them
    to_keep: dict[str, Any]  # the keys of an override that gives it back


@dataclass(frozen=True, eq=False)
class Grade:
    """A line of grades.csv. As it is printed, `total` is `raw` - `penalty` + `adjustment`."""

    hand_in: HandIn
    authors: list[Part]  # the uploads that count
    sources: tuple[Source, ...]  # the same, as they are remembered
    outcome: Outcome
    trial: Trial
    answers: dict[str, Answer]  # by question
    marks: dict[str, Marked]
    status: Status
    steps: tuple[Step, ...]
    sum: Sum
    lateness: Lateness
    slip_days: SlipDays
    exemption: str  # why the LMS wants no grade for them
    decisions: tuple[Decision, ...]  # those that bear on the grade
    shared: tuple[Decision, ...]  # those about a partner or teammate that count for them too
    borrowed: frozenset[str]  # the ids of others' overrides and marks that reach the grade
    accepted: frozenset[str]  # the ids of the flags that the staff have seen
    messages: tuple[str, ...]  # from the staff, for the student
    notes: tuple[str, ...] = ()  # for the staff
    flags: tuple[Flag, ...] = ()
    fall: Fall | None = None
    counted_from: CountedFrom | None = None  # if the staff have said that the work is late

    def flagged(self, flags: Iterable[Flag]) -> "Grade":
        """Add flags. One that a final grade from the staff has answered becomes a note."""
        new, notes = [], []
        for flag in flags:
            if self.is_final and KINDS[flag.code].yields_to_total:
                notes.append(flag.text)
            else:
                new.append(flag)
        if not new and not notes:
            return self
        return replace(self, flags=(*self.flags, *new), notes=(*self.notes, *notes))

    def other_files(self) -> Files:
        """Return the files that are not used, with the library copies that the code relies on."""
        return self.hand_in.other_files() | self.trial.copies

    @property
    def person(self) -> Person:
        return self.hand_in.person

    @property
    def name(self) -> str:
        return self.hand_in.match.name

    @property
    def is_final(self) -> bool:
        """Whether the staff have set the total."""
        return any(step.kind == "total" for step in self.steps)

    @property
    def waived(self) -> list[str]:
        """The rules that they lost, and whose points a waiver gives them."""
        return [rule for step in self.steps if step.kind == "waiver" for rule in step.rules or ()]

    @cached_property
    def total(self) -> float | None:
        """None is no grade, which is never a zero."""
        return self.entered(1)

    def entered(self, factor: float) -> float | None:
        """Return the number for a gradebook with another scale. It is rounded once, here."""
        if self.sum.total is None or self.status == "unconfirmed":
            return None
        return round_points(self.sum.total * factor)

    @property
    def scores(self) -> dict[str, float]:
        return self.sum.scores

    @property
    def checked_scores(self) -> dict[str, float] | None:
        """What the checks gave, before any decision."""
        return self.outcome.scores

    @property
    def raw(self) -> float | None:
        """The sum of the questions' scores. There is none while one waits for its mark."""
        return None if self.sum.raw is None else round_points(self.sum.raw)

    @property
    def penalty(self) -> float:
        """What lateness takes off `raw`."""
        if self.sum.raw is None or self.total is None:
            return 0
        before, after = round_points(self.sum.raw), round_points(self.sum.raw - self.sum.penalty)
        return round_points(before - after)

    @property
    def adjustment(self) -> float:
        """What extra credit, a top-up or an override of the total adds."""
        if self.total is None:
            return 0
        return round_points(self.total - (self.raw or 0) + self.penalty)

    @property
    def late(self) -> bool:
        return self.lateness.late

    @property
    def days_late(self) -> int | None:
        return self.lateness.days

    def is_accepted(self, flag: Flag) -> bool:
        """A code alone accepts all flags of its kind, unless that would release a grade."""
        names = {flag.id} if flag.effect is Effect.ASK else {flag.id, flag.code}
        return flag.can_be_accepted and not self.accepted.isdisjoint(names)

    @cached_property
    def open_flags(self) -> list[Flag]:
        """The flags that still need attention."""
        return [flag for flag in self.flags if not self.is_accepted(flag)]

    @cached_property
    def holds(self) -> list[Flag]:
        """The flags that keep the grade out of the import. Some do so even when they are seen."""
        unanswered = [
            f for f in self.flags if f.effect is not Effect.ASK or not self.is_accepted(f)
        ]
        return [flag for flag in unanswered if flag.holds]

    @property
    def held(self) -> bool:
        return bool(self.holds)

    @property
    def settled(self) -> bool:
        """Whether there is a grade that may go out."""
        return self.total is not None and not self.held

    @property
    def is_imported(self) -> bool:
        return self.settled and not self.exemption

    @property
    def attention(self) -> str:
        return " ".join(f"{flag.text} {flag.full_advice}".rstrip() for flag in self.open_flags)
