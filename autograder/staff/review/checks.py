"""How the class did on each check, so that a reviewer can find a bad one and waive it."""

from dataclasses import dataclass, field

from autograder.judge.job import HIDDEN_SUFFIX
from autograder.model.results import CheckResult
from autograder.staff.decisions.kinds import Waiver
from autograder.staff.folder.reading import Folder
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.settle import Grades
from autograder.staff.grades.waivers import waivers_in, waivers_of_rule


@dataclass
class Tally:
    """One rule. A student for whom it is blocked does not count as failing it."""

    rule: str
    title: str
    question: str
    points: float
    has_hidden_run: bool
    waivers: list[Waiver]
    failing: list[Grade] = field(default_factory=list)
    only_hidden: int = 0  # how many of those pass the public check
    blocks: dict[str, None] = field(default_factory=dict)  # the rules that wait for it for anyone


def tallies(folder: Folder, grades: Grades) -> dict[str, Tally]:
    """Return each rule's, in the manifest's order."""
    manifest, found = folder.facts.manifest, {}
    waivers = waivers_in(grades.roll.ledger, manifest)
    results = (folder.result(grade.outcome.key) for grade in grades)
    sample = next(filter(None, results), None)  # every result has every check
    titles = {check.name: check.title for check in sample.checks()} if sample else {}
    for question in manifest.questions:
        for rule in question.checks:
            heading = rule, titles.get(rule, rule), question.name, question.share(rule)
            has_hidden_run = rule + HIDDEN_SUFFIX in titles
            found[rule] = Tally(*heading, has_hidden_run, waivers_of_rule(rule, waivers))
    for grade in grades:
        _count(grade, found)
    return found


def example_of(tally: Tally, folder: Folder) -> CheckResult | None:
    """Return how one student fails the rule."""
    result = folder.result(tally.failing[0].outcome.key) if tally.failing else None
    checks = result.checks() if result else ()
    return next((c for c in checks if c.rule == tally.rule and c.status != "passed"), None)


def _count(grade: Grade, found: dict[str, Tally]) -> None:
    roots: dict[str, list[str]] = {}  # by a check's name: the failed rules that are behind it
    for check in grade.outcome.failures or ():
        behind = [rule for name in check.waits_for for rule in roots.get(name, ())]
        roots[check.name] = list(dict.fromkeys(behind)) if check.waits_for else [check.rule]
        # The manifest may have been edited since the class was graded.
        for tally in filter(None, map(found.get, roots[check.name])):
            if not check.waits_for:
                tally.failing.append(grade)
                tally.only_hidden += check.name != check.rule
            elif tally.rule != check.rule:
                tally.blocks[check.rule] = None
