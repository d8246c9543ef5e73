"""The kinds of decision that the staff make, and when two of them disagree.

A decision is never changed by the program. A later one names those that it replaces, so any two
copies of the files can be joined. Two that are both in force and disagree are a conflict.
"""

import hashlib
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, field
from msgspec.structs import replace

from autograder.model.manifest import Amount, Manifest, Name, Points, Table
from autograder.model.points import show_points
from autograder.staff.decisions.sentences import flag_id
from autograder.support.errors import UsageError, choose
from autograder.support.files import one_line

Student = str | int | float  # a float is an id that a spreadsheet has rounded
OneOrMore = tuple[str, ...] | str
Days = Annotated[int, Meta(ge=0, le=1000)]
Values = dict[str, object]  # what a decision settles, by subject

NOBODY = "none"  # as a `partner`
_TABLES = ("scores", "keep", "keep_items")  # an override's keys that hold several subjects
_SINGLES = ("total", "extra", "days_late", "keep_penalty", "keep_points", "partner", "upload")


def listed(value: OneOrMore) -> tuple[str, ...]:
    """Return a tuple, where the staff may have typed one text or several."""
    return (value,) if isinstance(value, str) else value


class Decision(Table, frozen=True, kw_only=True, dict=True, omit_defaults=True):
    """By itself, a decision only removes those that it `replaces`."""

    reason: str = ""  # students never see it
    note: str = ""  # for the student
    by: str = ""
    at: Any = None
    replaces: tuple[str, ...] = ()

    @cached_property
    def id(self) -> str:
        """A code that changes with all but the reason. So an edited decision is a new one."""
        keys = msgspec.to_builtins(self)
        keys.pop("reason", None)
        return hashlib.sha256(msgspec.json.encode(keys, order="sorted")).hexdigest()[:12]

    def values(self) -> Values:
        return {}

    def overlap(self, other: "Decision") -> set[str]:
        """Return the subjects that both settle. Extra credit is none of them, since it adds up."""
        return (self.values().keys() & other.values().keys()) - {"extra"}

    def keeps_some_of(self, other: "Decision") -> bool:
        return any(self.values().get(key) == value for key, value in other.values().items())

    def validated(self: "D", manifest: Manifest) -> "D":
        """Return the decision with its questions spelt as in the manifest. Raises UsageError."""
        return self


class KeptPenalty(Table, frozen=True):
    """At most so many `days` get the penalty, while the work is no more than `days_late`."""

    days: Days
    days_late: Days


class KeptPoints(Table, frozen=True):
    """A top-up. It follows the scores as the questions' earlier points would, up to `points`."""

    points: Amount
    offset: Points  # what it would be if every score were 0
    rates: tuple[tuple[str, float], ...] = ()  # what each point of a question adds to it


class Override(Decision, frozen=True):
    """A decision about one student."""

    student: Student
    total: Amount | None = None
    scores: dict[str, Amount] = field(default_factory=dict)
    extra: Points | None = None
    days_late: Days | None = None
    use: OneOrMore = ()
    keep: dict[str, Amount] = field(default_factory=dict)  # scores, while the checks give less
    keep_mistakes: tuple[str, ...] = ()  # those scores' own, whose refunds are added to them
    keep_rules: tuple[str, ...] | None = None  # that those scores lost, whose waivers are added too
    keep_items: dict[str, Points] = field(default_factory=dict)  # of a rubric, as "q5.example"
    keep_points: KeptPoints | None = None
    keep_out_of: dict[str, Amount] = field(default_factory=dict)  # the questions' points then
    keep_penalty: KeptPenalty | None = None
    excused: bool = False
    accept: OneOrMore = ()  # the ids of flags
    partner: Student | None = None
    upload: str | None = None  # one that the class list cannot tell is theirs
    shared: bool | None = None  # whether it is for their partner and teammates too
    others: tuple[str, ...] = ()  # who those were, if the page has saved it
    work: str = ""  # the `HandIn.id` for which it was made
    after: tuple[str, ...] = ()  # the decisions that its author saw, and meant it to go with

    @property
    def accepted(self) -> list[str]:
        return [flag_id(text) for text in listed(self.accept)]

    @property
    def answers_a_fall(self) -> bool:
        return any(key.startswith("fall:") for key in self.accepted)

    @property
    def sets_points(self) -> bool:
        has_number = (self.total, self.extra, self.keep_points) != (None, None, None)
        return has_number or bool(self.scores or self.keep)

    @property
    def is_for_a_team(self) -> bool:
        """Whether it reaches a teammate. The days late do so, unless the staff say otherwise."""
        return self.days_late is not None if self.shared is None else self.shared

    @property
    def is_part(self) -> bool:
        """Whether it changes something that a `total` would stand over."""
        return bool(self.scores) or self.extra is not None

    def values(self) -> Values:
        values: Values = {"excused": True} if self.excused else {}
        for key in _TABLES:
            values |= {f"{key}.{name}": points for name, points in getattr(self, key).items()}
        for key in _SINGLES:
            if getattr(self, key) is not None:
                values[key] = getattr(self, key)
        if self.use:
            values["use"] = sorted(listed(self.use))
        return values

    @property
    def keeps_scores(self) -> bool:
        return bool(self.keep or self.keep_items or self.keep_points)

    def keeps_scores_of(self, manifest: Manifest) -> bool:
        """Scores that were kept mean nothing once the questions have other points."""
        return self.keeps_scores and self.keep_out_of in ({}, manifest.best_scores)

    def without(self, subjects: Collection[str]) -> "Override":
        rest = {key: getattr(Override(""), key) for key in subjects if "." not in key}
        for key in _TABLES:
            table = getattr(self, key)
            rest[key] = {name: table[name] for name in table if f"{key}.{name}" not in subjects}
        return replace(self, **rest)

    def repeated_by(self, other: "Override") -> set[str]:
        """Return the subjects for which `other` may be a second answer to the same request."""
        mine = self.values().keys()
        if other.total is not None:
            return {key for key in mine if key == "extra" or key.startswith("scores.")}
        rivals = {"total" if other.is_part else "", "extra" if other.extra is not None else ""}
        return mine & rivals

    def may_repeat(self, other: "Override") -> bool:
        return bool(self.repeated_by(other))

    def answers_otherwise(self, other: "Override") -> bool:
        """Tell whether one keeps a grade whose fall the other confirms."""
        falls = {key for key in self.accepted if key.startswith("fall:")}
        return bool(self.values()) != bool(other.values()) and not falls.isdisjoint(other.accepted)

    def follows(self, other: "Override") -> bool:
        return not {other.id, *other.replaces}.isdisjoint(self.after)

    def knows(self, other: "Override", typed_here: Collection[str]) -> bool:
        """Tell whether its author saw the other. `typed_here` has the ids in overrides.toml."""
        # What was typed elsewhere may be an edited copy of what is typed here.
        is_in_view = self.id in typed_here and (other.id in typed_here or bool(other.at))
        return is_in_view or self.follows(other)

    def is_narrower_than(self, other: "Override") -> bool:
        """Tell whether this is for one student alone, and the other may be for their team."""
        return self.shared is False and other.shared is not False

    def is_exception_to(self, other: "Override", typed_here: Collection[str]) -> bool:
        """Tell whether this takes one student out of what was decided for their pair or team."""
        return self.is_narrower_than(other) and self.knows(other, typed_here)

    def validated(self, manifest: Manifest) -> "Override":
        _require_reason(self)
        if not (self.values() or self.accept or self.note):
            raise UsageError("it needs `total`, `scores`, `days_late` or another thing to decide")
        if self.total is not None and self.is_part:
            part = "scores" if self.scores else "extra"
            raise UsageError(f"it has both `total` and `{part}`; give one")
        points = manifest.best_scores
        most = round(sum(points.values()), 4)
        if (self.total or 0) > most and not self.answers_a_fall:
            raise UsageError(f"it has a `total` above the maximum of {most:g}")
        if abs(self.extra or 0) > most and not self.answers_a_fall:
            raise UsageError(f"its `extra` is more than the assignment's {most:g} points")
        return replace(self, scores=_checked(self.scores, points))


class Mark(Decision, frozen=True):
    """The rubric's items that one answer has. With none, the answer is marked and earns 0."""

    student: Student
    question: str
    items: OneOrMore = ()
    points: Points = 0  # beside those of the items
    others: tuple[str, ...] = ()  # who else had handed in that answer
    work: str = ""  # the `Answer.id` for which it was made

    @property
    def is_for_a_team(self) -> bool:
        return True

    @cached_property
    def item_names(self) -> set[str]:
        return {item.casefold() for item in listed(self.items)}

    def values(self) -> Values:
        return {self.question: (self.item_names, self.points)}

    def validated(self, manifest: Manifest) -> "Mark":
        return replace(self, question=_marked_question(self.question, manifest))


class RubricChange(Decision, frozen=True):
    """A new item of a rubric, or other points or words for one that the manifest has."""

    question: str
    item: Name
    points: Points
    text: str = ""

    def values(self) -> Values:
        return {self.item.casefold(): (self.points, self.text)}

    def validated(self, manifest: Manifest) -> "RubricChange":
        return replace(self, question=_marked_question(self.question, manifest))


class MistakeRuling(Decision, frozen=True):
    """A note, or points given back, for everyone who makes one mistake."""

    mistake: str  # its id, or its text
    points: Points = 0

    def values(self) -> Values:
        return {"ruling": (self.points, self.note)}

    def validated(self, manifest: Manifest) -> "MistakeRuling":
        _require_reason(self)
        if not self.points and not self.note:
            raise UsageError("it needs `points` or a `note`")
        return replace(self, mistake=one_line(self.mistake))


class Waiver(Decision, frozen=True):
    """A bad check, whose points everyone gets."""

    check: str  # a rule, or only its hidden check. It stays as typed, so that the id outlives it
    with_blocked: bool = True  # the checks that waited only for this one earn their points too

    def values(self) -> Values:
        return {"waiver": self.with_blocked}

    def validated(self, manifest: Manifest) -> "Waiver":
        _require_reason(self)
        return replace(self, check=self.check.strip())


class CanvasSetting(Decision, frozen=True):
    """The staff's word that Canvas takes no points off late work by itself."""

    late_policy: Literal["off"]


D = TypeVar("D", bound=Decision)


def in_conflict(decisions: Sequence[D], typed_here: Collection[str] = ()) -> list[D]:
    """Return those that disagree with another. `typed_here` has the ids in overrides.toml."""
    clashing: dict[str, D] = {}
    for one, other in combinations(decisions, 2):
        if disagree(one, other, typed_here) or may_be_meant_once(one, other, typed_here):
            clashing |= {one.id: one, other.id: other}
    return list(clashing.values())


def disagree(one: Decision, other: Decision, typed_here: Collection[str]) -> bool:
    """Tell whether they settle one thing in two ways, and neither comes first."""
    differs = any(one.values()[key] != other.values()[key] for key in one.overlap(other))
    if not (isinstance(one, Override) and isinstance(other, Override)):
        return differs
    has_order = one.is_exception_to(other, typed_here) or other.is_exception_to(one, typed_here)
    return (differs and not has_order) or one.answers_otherwise(other)


def may_be_meant_once(one: Decision, other: Decision, typed_here: Collection[str]) -> bool:
    """Two reviewers may each have answered one request, unless one knew of the other."""
    if not (isinstance(one, Override) and isinstance(other, Override) and one.may_repeat(other)):
        return False
    return not (one.knows(other, typed_here) or other.knows(one, typed_here))


def _checked(given: dict[str, float], points: dict[str, float]) -> dict[str, float]:
    scores = {choose("question", name, points): score for name, score in given.items()}
    if len(scores) < len(given):
        raise UsageError("it scores one question twice")
    for name, score in scores.items():
        if score > points[name] + 0.005:  # the maximum as it is shown will do
            raise UsageError(f"it gives {name} more than its {show_points(points[name])} points")
    return scores


def _require_reason(decision: Decision) -> None:
    if not decision.reason.strip():
        raise UsageError("it needs a `reason`")


def _marked_question(name: str, manifest: Manifest) -> str:
    names = [question.name for question in manifest.marked_questions]
    if not names:
        raise UsageError("no question of this assignment, or of this edition, is marked by hand")
    return choose("question to mark", name, names)
