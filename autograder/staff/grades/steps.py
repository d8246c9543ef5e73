"""The steps that make a grade, and the one place where they are added up."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from autograder.manifest import Manifest
from autograder.staff.policy.slip_days import Allowance

Kind = Literal[
    "checks",  # what the checks gave one question
    "refund",  # points that a question gets back for a mistake
    "mark",  # what a question that is marked by hand got
    "keep",  # an earlier score of the checks, which the staff have kept
    "score",  # a question's score as the staff have set it
    "late",  # the penalty, in percent
    "top-up",  # what an earlier grade had more, which the staff have kept
    "extra",  # extra credit
    "total",  # the final grade as the staff have set it
]
OF_CHECKS = ("checks", "refund", "keep")

Slot = tuple[Kind, str, str]
LATE: Slot = "late", "", ""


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
    up_to: float = 0  # the grade at which a top-up stops
    # Of a mark:
    grounds: str = ""  # a code for the decisions behind it
    items: tuple[tuple[str, float], ...] = ()  # each with its points
    # Of the penalty:
    days: int = 0  # that get it
    of_possible: bool = False  # it is a share of the points possible, not of those earned
    timing: Timing = Timing()

    @property
    def slot(self) -> Slot:
        """Its place in the grade. Refunds and extra credit add up, so each has its own."""
        return self.kind, self.question, self.decision if self.kind in ("refund", "extra") else ""

    def shares_a_mistake(self, other: "Step") -> bool:
        """Tell whether both may be about one mistake in one question."""
        if self.question != other.question:
            return False
        ours, theirs = self.mistakes, other.mistakes
        return ours is None or theirs is None or not set(ours).isdisjoint(theirs)


Steps = Mapping[Slot, Step]


class Sum(NamedTuple):
    """Nothing is rounded here. Unless the staff set it, `total` is `raw` with the next three."""

    scores: dict[str, float]  # of the questions that have one
    raw: float | None = None  # None while a question has no score
    penalty: float = 0
    top_up: float = 0
    extra: float = 0
    total: float | None = None  # None is no grade, which is never a zero


def add_up(steps: Iterable[Step], manifest: Manifest) -> Sum:
    """Return what these steps come to, in whatever order they are given."""
    by_kind: dict[Kind, list[Step]] = {}
    for step in steps:
        by_kind.setdefault(step.kind, []).append(step)
    scores = _scores(by_kind, manifest)
    final = max((step.points for step in by_kind.get("total", ())), default=None)
    if any(question.name not in scores for question in manifest.questions):
        return Sum(scores, total=final)

    raw, penalty = sum(scores.values()), 0.0
    for step in by_kind.get("late", ()):
        penalty = min(raw, step.points / 100 * (manifest.points if step.of_possible else raw))
    if final is not None:
        return Sum(scores, raw, penalty, total=final)
    top_up = 0.0
    for step in by_kind.get("top-up", ()):
        top_up = max(min(step.points, step.up_to - (raw - penalty)), 0)
    earned = raw - penalty + top_up
    extra = sum(step.points for step in by_kind.get("extra", ()))
    extra = max(extra, -earned)  # a grade stops at 0
    return Sum(scores, raw, penalty, top_up, extra, earned + extra)


def refunded(score: Step, steps: Iterable[Step]) -> float:
    """Return what a score gets back. A mistake that it did not pay for gives it nothing."""
    refunds = [each for each in steps if each.kind == "refund" and each.shares_a_mistake(score)]
    return sum(each.points for each in refunds)


def fit(scores: Mapping[str, float], manifest: Manifest) -> bool:
    """Tell whether each score is one that its question can have."""
    most = {question.name: question.best_score + 0.005 for question in manifest.questions}
    return all(name in most and score <= most[name] for name, score in scores.items())


def _scores(by_kind: dict[Kind, list[Step]], manifest: Manifest) -> dict[str, float]:
    scores: dict[str, float] = {}
    for step in (*by_kind.get("checks", ()), *by_kind.get("keep", ())):
        score = step.points
        if back := refunded(step, by_kind.get("refund", ())):
            best = [each.best_score for each in manifest.questions if each.name == step.question]
            score = min(max(score + back, 0), max(score, *best, 0))
        scores[step.question] = max(score, scores.get(step.question, score))
    for step in (*by_kind.get("mark", ()), *by_kind.get("score", ())):
        scores[step.question] = step.points
    return scores
