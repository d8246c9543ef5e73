"""What a result says went wrong: each failure once, with all the points that it cost."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.files import one_line
from autograder.judge.report import deciding_checks
from autograder.results import CheckResult, Result

Costs = dict[str, float]  # points, by question

_FRAME = re.compile(r"^(\S+\.py), line (\d+)", re.MULTILINE)
_WAITS = re.compile(r"Waits for (\w+)")


class Place(NamedTuple):
    file: str
    line: int


@dataclass
class Loss:
    """A failed check, and the others that fail in the same way or wait for it."""

    question: str
    check: CheckResult
    others: list[CheckResult] = field(default_factory=list)
    costs: Costs = field(default_factory=dict)

    @property
    def points(self) -> float:
        return round(sum(self.costs.values()), 4)

    @property
    def place(self) -> Place | None:
        return _place(self.check)

    @property
    def mistake(self) -> str:
        """A sentence that is the same for everyone who made this mistake."""
        return one_line(_diagnosis(self.check)) or f"Fails: {self.check.title}"


def losses(result: Result) -> list[Loss]:
    """Return the failures in the order of the checks. Their points add up to all that was lost."""
    by_story: dict[object, Loss] = {}
    by_check: dict[str, Loss] = {}
    for question in result.questions:
        for check in deciding_checks(question):
            if check.status == "passed":
                continue
            waits = _WAITS.match(check.message) if check.status == "blocked" else None
            loss = by_check.get(waits[1]) if waits else None
            loss = loss or by_story.setdefault(_story(check), Loss(question.name, check))
            if loss.check is not check:
                loss.others.append(check)
            loss.costs[question.name] = loss.costs.get(question.name, 0) + check.points
            by_check[check.name] = by_check[check.rule] = loss
    return list(by_story.values())


def costs_by_mistake(result: Result) -> dict[str, Costs]:
    """Return each mistake that the result shows, and what it cost."""
    mistakes: dict[str, Costs] = {}
    for loss in losses(result):
        costs = mistakes.setdefault(loss.mistake, {})
        for question, points in loss.costs.items():
            costs[question] = round(costs.get(question, 0) + points, 4)
    return mistakes


def _diagnosis(check: CheckResult) -> str:
    if check.hidden:
        return f"Fails only on hidden data: {check.title}"
    if check.not_written:
        return check.message
    # An error's last line names the exception, or gives advice on it.
    return check.cause or (check.message.rpartition("\n")[2] if check.status == "error" else "")


def _story(check: CheckResult) -> object:
    """Return what two checks have in common if one line of code made both fail."""
    if check.not_written:
        return check.message
    if place := _place(check):
        return place, check.hidden, (check.staff_message or check.message).rpartition("\n")[2]
    return check.name


def _place(check: CheckResult) -> Place | None:
    """Return the student's innermost line, if the failure has a traceback."""
    frames = _FRAME.findall(check.staff_message or check.message)
    return Place(frames[-1][0], int(frames[-1][1])) if frames else None
