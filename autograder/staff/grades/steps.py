"""The steps that make a grade, and the one place where they are added up."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from autograder.model.manifest import Manifest
from autograder.staff.policy.slip_days import Allowance

Kind = Literal[
    "checks",  # what the checks gave one question
    "refund",  # points that a question gets back for a mistake
    "waiver",  # the points of a rule that was lost to a bad check
    "mark",  # what a question that is marked by hand got
    "keep",  # an earlier score of the checks, which the staff have kept
    "score",  # a question's score as the staff have set it
    "top-up",  # kept points for which no question has room any more
    "late",  # the penalty, in percent
    "extra",  # extra credit
    "total",  # the final grade as the staff have set it
]
OF_CHECKS = ("checks", "refund", "waiver", "keep")
OF_SCORES = (*OF_CHECKS, "mark", "score", "top-up")

Slot = tuple[Kind, str, str]
LATE: Slot = "late", "", ""
TOP_UP: Slot = "top-up", "", ""


class Timing(Struct, frozen=True, omit_defaults=True):
    """What has decided how many days get the penalty. A later run tells from it why they grew."""

    days_late: int = 0
    said: tuple[int | None, ...] = ()  # the staff's `days_late`
    deadlines: str = ""  # a code for those of the class
    slip_days: tuple[int, ...] = ()  # the class's: for the term, and for this assignment
    earlier: tuple[tuple[str, str], ...] = ()  # the `Balance.grounds`
    allowances: tuple[Allowance, ...] = ()  # the student's own, here and in earlier assignments


class Step(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    points: float
    question: str = ""
    decision: str = ""  # the id of the decision that made this step
    # The mistakes behind a score, or all names of the one that is refunded. None is not known.
    mistakes: tuple[str, ...] | None = None
    # The rules that a score has lost, or the one that a waiver gives. None is not known.
    rules: tuple[str, ...] | None = None
    # Where refunds stop for a score, a top-up for the sum, and a waiver for its mistake.
    up_to: float | None = None
    others: tuple[str, ...] = ()  # of a waiver: the ids of the other decisions that it takes
    offset: float = 0  # of a top-up, whose `items` are its rates: see `KeptPoints`
    # Of a mark:
    grounds: str = ""  # a code for the decisions behind it
    items: tuple[tuple[str, float], ...] = ()  # each with its points
    # Of the penalty:
    days: int = 0  # that get it
    of_possible: bool = False  # it is a share of the points possible, not of those earned
    timing: Timing = Timing()

    @property
    def slot(self) -> Slot:
        """Its place in the grade. Waivers, refunds and extra credit add up, so each has its own."""
        if self.kind == "waiver":
            return self.kind, self.question, " ".join(self.rules or ())
        return self.kind, self.question, self.decision if self.kind in ("refund", "extra") else ""

    def capped(self, points: float) -> float:
        return points if self.up_to is None else min(points, self.up_to)

    def shares_a_mistake(self, other: "Step") -> bool:
        """Tell whether both may be about one mistake in one question."""
        if self.question != other.question:
            return False
        ours, theirs = self.mistakes, other.mistakes
        return ours is None or theirs is None or not set(ours).isdisjoint(theirs)

    def has_lost(self, waiver: "Step") -> bool:
        """Tell whether this score lacks the points that a waiver gives."""
        if self.rules is None:
            return self.shares_a_mistake(waiver)
        return self.question == waiver.question and set(waiver.rules or ()) <= set(self.rules)


Steps = Mapping[Slot, Step]


class Sum(NamedTuple):
    """Nothing is rounded. Unless the staff set it, `total` is `earned` - `penalty` + `extra`."""

    scores: dict[str, float]  # of the questions that have one
    top_up: float = 0
    raw: float | None = None  # the sum of the scores; None while a question has none
    penalty: float = 0
    extra: float = 0
    total: float | None = None  # None is no grade, which is never a zero

    @property
    def earned(self) -> float:
        return sum(self.scores.values()) + self.top_up


def add_up(steps: Iterable[Step], manifest: Manifest) -> Sum:
    """Return what these steps come to, in whatever order they are given."""
    by_kind: dict[Kind, list[Step]] = {}
    for step in steps:
        by_kind.setdefault(step.kind, []).append(step)
    scores = _scores(by_kind)
    raw = sum(scores.values())
    top_up = sum(
        step.capped(raw + _top_up(step, scores)) - raw for step in by_kind.get("top-up", ())
    )
    final = max((step.points for step in by_kind.get("total", ())), default=None)
    if any(question.name not in scores for question in manifest.questions):
        return Sum(scores, top_up, total=final)

    earned, penalty = raw + top_up, 0.0
    for step in by_kind.get("late", ()):
        penalty = min(earned, step.points / 100 * (manifest.points if step.of_possible else earned))
    if final is not None:
        return Sum(scores, top_up, raw, penalty, total=final)
    extra = sum(step.points for step in by_kind.get("extra", ()))
    extra = max(extra, penalty - earned)  # a grade stops at 0
    return Sum(scores, top_up, raw, penalty, extra, earned - penalty + extra)


def refunded(score: Step, steps: Collection[Step]) -> float:
    """Return what a score gets back. A mistake or a rule that it did not pay for gives it nothing.

    Waivers add to a refund only until the mistake costs nothing, so no point comes back twice.
    """
    back = [each for each in steps if each.kind == "refund" and each.shares_a_mistake(score)]
    for waiver in (each for each in steps if each.kind == "waiver" and score.has_lost(each)):
        given = sum(each.points for each in back if each.shares_a_mistake(waiver))
        back.append(replace(waiver, points=max(waiver.capped(given + waiver.points) - given, 0)))
    return sum(each.points for each in back)


def fit(scores: Mapping[str, float], manifest: Manifest) -> bool:
    """Tell whether each score is one that its question can have."""
    most = manifest.best_scores
    return all(name in most and score <= most[name] + 0.005 for name, score in scores.items())


def _top_up(step: Step, scores: Mapping[str, float]) -> float:
    points = step.offset + sum(rate * scores.get(question, 0) for question, rate in step.items)
    return min(max(round(points, 6), 0), step.points)


def _scores(by_kind: dict[Kind, list[Step]]) -> dict[str, float]:
    scores: dict[str, float] = {}
    back = [*by_kind.get("refund", ()), *by_kind.get("waiver", ())]
    for step in (*by_kind.get("checks", ()), *by_kind.get("keep", ())):
        score = step.capped(step.points + refunded(step, back)) if back else step.points
        scores[step.question] = max(score, scores.get(step.question, 0))
    for step in (*by_kind.get("mark", ()), *by_kind.get("score", ())):
        scores[step.question] = step.points
    return scores
