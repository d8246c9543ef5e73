"""What a result says went wrong: each failure once, with all the points that it cost."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec import Struct

from autograder.model.results import CheckResult, Result
from autograder.reports.text import deciding_checks
from autograder.staff.flags import short_code
from autograder.support.files import one_line

Costs = dict[str, float]  # points, by question
Made = Mapping[str, Mapping[str, Costs]]  # each code's mistakes, by the ids of both


class Mistake(Struct, frozen=True):
    text: str
    names: tuple[str, ...]  # every id and text that it has had. A decision may use any of them


class Failed(Struct, frozen=True, omit_defaults=True):
    """A check that did not pass, with all that a waiver needs to know of it."""

    name: str
    rule: str
    question: str
    points: float  # of the rule
    mistake: str  # the id of the one that those points are counted under
    waits_for: dict[str, float] = {}  # these two are as in the result
    slack: float = 0
    is_unwritten: bool = False  # it reached a stub


@dataclass(frozen=True)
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
    def mistake(self) -> tuple[str, str]:
        """The id and the sentence of the mistake. Everyone who made it has the same."""
        check = self.check
        if check.hidden:
            return f"hidden:{check.rule}", f"Fails only on hidden data: {check.title}"
        if check.not_written:
            return f"stub:{check.not_written}", one_line(check.message)
        if text := one_line(check.cause or check.error):
            return check.cause_id or id_for(text), text
        return f"fails:{check.rule}", f"Fails: {check.title}"


def id_for(text: str) -> str:
    """Make an id for a mistake whose check gives it none. `follow` finds it under a new text."""
    return f"mistake:{short_code(text)}"


def losses(result: Result) -> list[Loss]:
    """Return the failures in the order of the checks. Their points add up to all that was lost."""
    by_story: dict[object, Loss] = {}
    by_check: dict[str, Loss] = {}
    for question in result.questions:
        for check in deciding_checks(question):
            if check.status == "passed":
                continue
            loss = by_check.get(check.blocked_by)
            loss = loss or by_story.setdefault(_story(check), Loss(question.name, check))
            if loss.check is not check:
                loss.others.append(check)
            loss.costs[question.name] = loss.costs.get(question.name, 0) + check.points
            by_check[check.name] = by_check[check.rule] = loss
    return list(by_story.values())


def costs_by_mistake(result: Result) -> tuple[dict[str, Costs], dict[str, str]]:
    """Return what each of a result's mistakes cost, and each one's text, by id."""
    mistakes: dict[str, Costs] = {}
    texts = {}
    for loss in losses(result):
        key, texts[key] = loss.mistake
        costs = mistakes.setdefault(key, {})
        for question, points in loss.costs.items():
            costs[question] = round(costs.get(question, 0) + points, 4)
    return mistakes, texts


def failed_checks(result: Result) -> list[Failed]:
    """Return the checks that did not pass, in running order."""
    mistakes = {
        c.rule: loss.mistake[0] for loss in losses(result) for c in (loss.check, *loss.others)
    }
    failed = []
    for question in result.questions:
        for check in question.checks:
            if check.status != "passed":
                heading = check.name, check.rule, question.name, check.points, mistakes[check.rule]
                failed.append(
                    Failed(*heading, check.waits_for, check.slack, bool(check.not_written))
                )
    return failed


def follow(
    known: Mapping[str, Mistake], before: Made, now: Made, texts: Mapping[str, str]
) -> dict[str, Mistake]:
    """Return the mistakes after a regrade, each with its earlier names.

    A new mistake is one that has gone, if the same code loses the same questions to it.
    """
    regraded = before.keys() & now.keys()
    old, new = _who_makes(before, regraded), _who_makes(now, regraded)
    gone = {key: makers for key, makers in old.items() if key not in texts}
    arrived = [makers for key, makers in new.items() if key not in old]
    mistakes = dict(known)
    for key, text in texts.items():
        earlier = [each for each, makers in gone.items() if makers == new.get(key)]
        is_clear = key not in old and len(earlier) == 1 and arrived.count(new[key]) == 1
        names = {key, text, id_for(text)}
        for each in [key, id_for(text), *(earlier if is_clear else ())]:
            names.update(mistakes.pop(each).names if each in mistakes else ())
        mistakes[key] = Mistake(text, tuple(sorted(names)))
    return mistakes


def _who_makes(made: Made, codes: set[str]) -> dict[str, set[tuple[str, str]]]:
    makers: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for code in codes:
        for key, costs in made[code].items():
            makers[key].update((code, question) for question in costs)
    return dict(makers)


def _story(check: CheckResult) -> object:
    """Return what two checks have in common if one line of code made both fail."""
    if check.not_written:
        return check.not_written
    return (check.place, check.hidden, check.error) if check.place else check.name
