"""The kinds of decision that the staff make, and which of them are in force.

A decision is never changed by the program. A later one names those that it replaces, so any two
copies of the files can be joined. Two that are both in force and disagree are a conflict.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, field
from msgspec.structs import replace

from autograder.errors import UsageError, choose
from autograder.files import one_line
from autograder.manifest import Amount, Manifest, Name, Points, Table
from autograder.staff.roster.people import Person

Student = str | int | float  # a float is an id that a spreadsheet has rounded
OneOrMore = tuple[str, ...] | str
Values = dict[str, object]  # what a decision settles, by subject

NOBODY = "none"  # as a `partner`


def listed(value: OneOrMore) -> tuple[str, ...]:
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
        """Return the subjects of `other` that this decision settles too."""
        return self.values().keys() & other.values().keys()

    def validated(self: "D", manifest: Manifest) -> "D":
        """Return the decision with its questions spelt as in the manifest. Raises UsageError."""
        return self


class Override(Decision, frozen=True):
    """A decision about one student."""

    student: Student
    total: Amount | None = None
    scores: dict[str, Amount] = field(default_factory=dict)
    extra: Points | None = None
    days_late: Annotated[int, Meta(ge=0, le=1000)] | None = None
    use: OneOrMore = ()
    accept: OneOrMore = ()  # the texts of flags
    partner: Student | None = None
    upload: str | None = None  # one that the class list cannot tell is theirs
    work: str = ""  # the `Row.work_id` for which it was made

    @property
    def accepted(self) -> list[str]:
        return [one_line(text) for text in listed(self.accept)]

    def values(self) -> Values:
        values: Values = {f"scores.{name}": score for name, score in self.scores.items()}
        for key in ("total", "extra", "days_late", "partner", "upload"):
            if getattr(self, key) is not None:
                values[key] = getattr(self, key)
        if self.use:
            values["use"] = sorted(listed(self.use))
        return values

    def overlap(self, other: Decision) -> set[str]:
        """A total leaves no room for the parts that would add up to it."""
        mine, theirs = set(self.values()), set(other.values())
        if "total" in mine:
            mine |= set(filter(_is_part, theirs))
        if any(map(_is_part, mine)):
            mine.add("total")
        return mine & theirs

    def without(self, subjects: set[str]) -> "Override":
        scores = {q: score for q, score in self.scores.items() if f"scores.{q}" not in subjects}
        emptied = {key: getattr(Override(""), key) for key in subjects if "." not in key}
        return replace(self, scores=scores, **emptied)

    def validated(self, manifest: Manifest) -> "Override":
        _require_reason(self)
        if not (self.values() or self.accept or self.note):
            raise UsageError("it needs `total`, `scores`, `days_late` or another thing to decide")
        if self.total is not None and (self.scores or self.extra is not None):
            part = "scores" if self.scores else "extra"
            raise UsageError(f"it has both `total` and `{part}`; give one")
        points = {question.name: question.best_score for question in manifest.questions}
        if (self.total or 0) > (most := round(sum(points.values()), 4)):
            raise UsageError(f"it has a `total` above the maximum of {most:g}")
        if abs(self.extra or 0) > most:
            raise UsageError(f"its `extra` is more than the assignment's {most:g} points")
        scores = {choose("question", name, points): score for name, score in self.scores.items()}
        if len(scores) < len(self.scores):
            raise UsageError("it scores one question twice")
        for name, score in scores.items():
            if score > points[name]:
                raise UsageError(f"it gives {name} more than its {points[name]:g} points")
        return replace(self, scores=scores)


class Mark(Decision, frozen=True):
    """The rubric's items that one answer has. With none, the answer is marked and earns 0."""

    student: Student
    question: str
    items: OneOrMore = ()
    points: Points = 0  # beside those of the items
    work: str = ""  # the `Answer.id` for which it was made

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

    mistake: str
    points: Points = 0

    def values(self) -> Values:
        return {"ruling": (self.points, self.note)}

    def validated(self, manifest: Manifest) -> "MistakeRuling":
        _require_reason(self)
        if not self.points and not self.note:
            raise UsageError("it needs `points` or a `note`")
        return replace(self, mistake=one_line(self.mistake))


D = TypeVar("D", bound=Decision)


def in_conflict(decisions: Sequence[D]) -> list[D]:
    """Return those that disagree with another. Equal extra credit may be meant once or twice."""
    clashing: dict[str, D] = {}
    for one, other in combinations(decisions, 2):
        mine, theirs = one.values(), other.values()
        if any(key == "extra" or mine.get(key) != theirs[key] for key in one.overlap(other)):
            clashing |= {one.id: one, other.id: other}
    return list(clashing.values())


class Decisions:
    """All decisions, by what they are about. `find` returns None for a student who has left."""

    def __init__(self, find: Callable[[Override | Mark], Person | None]) -> None:
        self._find = find
        self._by_subject: dict[object, list[Any]] = defaultdict(list)
        self.by_id: dict[str, Decision] = {}
        self.replaced: set[str] = set()
        self.students: dict[str, Person | None] = {}  # by the id of each override and mark

    def add(self, decisions: Iterable[Decision]) -> None:
        """Take in more decisions, in any order. One that is known already changes nothing."""
        new = {each.id: each for each in decisions if each.id not in self.by_id}
        self.by_id |= new
        self.replaced.update(*(each.replaces for each in new.values()))
        for decision in new.values():
            subject: object = None
            if isinstance(decision, Override | Mark):
                subject = self.students[decision.id] = self._student(decision)
            elif isinstance(decision, RubricChange):
                subject = decision.question
            elif isinstance(decision, MistakeRuling):
                subject = decision.mistake
            self._by_subject[type(decision), subject].append(decision)

    def about(self, kind: type[D], subject: Person | str | None) -> list[D]:
        """Return the decisions in force about a student, a question's rubric, or a mistake."""
        return [each for each in self.ever_about(kind, subject) if each.id not in self.replaced]

    def ever_about(self, kind: type[D], subject: Person | str | None) -> list[D]:
        return self._by_subject.get((kind, subject), [])

    def given_item(self, change: RubricChange) -> Iterator[Person | None]:
        """Yield the students who have been given the item that has changed."""
        for key, student in self.students.items():
            mark = self.by_id[key]
            if isinstance(mark, Mark) and change.item.casefold() in mark.item_names:
                yield student

    def _student(self, decision: Override | Mark) -> Person | None:
        try:
            return self._find(decision)
        except UsageError:
            if decision.id in self.replaced:
                return None
            raise


def _is_part(subject: str) -> bool:
    return subject == "extra" or subject.startswith("scores.")


def _require_reason(decision: Decision) -> None:
    if not decision.reason.strip():
        raise UsageError("it needs a `reason`")


def _marked_question(name: str, manifest: Manifest) -> str:
    names = [question.name for question in manifest.marked_questions]
    if not names:
        raise UsageError("no question of this assignment, or of this edition, is marked by hand")
    return choose("question to mark", name, names)
