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
    "extra",  # extra credit
    "total",  # the final grade as the staff have set it
]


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
    # Of a mark:
    grounds: str = ""  # a code for the decisions behind it
    items: tuple[tuple[str, float], ...] = ()  # each with its points
    # Of the penalty:
    days: int = 0  # that get it
    of_possible: bool = False  # it is a share of the points possible, not of those earned
    timing: Timing = Timing()


class Sum(NamedTuple):
    """Nothing is rounded here. `total` is `raw` - `penalty` + `extra`, unless the staff set it."""

    scores: dict[str, float]  # of the questions that have one
    raw: float | None = None  # None while a question has no score
    penalty: float = 0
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
    extra = sum(step.points for step in by_kind.get("extra", ()))
    extra = max(extra, penalty - raw)  # a grade stops at 0
    return Sum(scores, raw, penalty, extra, raw - penalty + extra)


def fit(scores: Mapping[str, float], manifest: Manifest) -> bool:
    """Tell whether each score is one that its question can have."""
    most = {question.name: question.best_score + 0.005 for question in manifest.questions}
    return all(name in most and score <= most[name] for name, score in scores.items())


def _scores(by_kind: dict[Kind, list[Step]], manifest: Manifest) -> dict[str, float]:
    def by_question(kind: Kind) -> dict[str, float]:
        return {step.question: step.points for step in by_kind.get(kind, ())}

    scores = by_question("checks")
    for question in manifest.checked_questions if "refund" in by_kind else ():
        refunds = [step.points for step in by_kind["refund"] if step.question == question.name]
        if refunds:
            score = scores[question.name] + sum(refunds)
            scores[question.name] = min(max(score, 0), question.best_score)
    kept = by_question("keep")
    if sum(kept.values()) > sum(scores.get(name, 0) for name in kept):
        scores |= kept
    return scores | by_question("mark") | by_question("score")
