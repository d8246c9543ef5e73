"""Bad checks: which of a student's failures the staff's waivers make up for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from autograder.judge.job import HIDDEN_SUFFIX
from autograder.model.manifest import Manifest
from autograder.staff.decisions.kinds import Waiver
from autograder.staff.decisions.ledger import Ledger
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.mistakes import Failed
from autograder.support.errors import UsageError

Waivers = Mapping[str, list[Waiver]]  # those in force, by a rule's name or its hidden check's


class Gift(NamedTuple):
    """A lost rule whose points a student gets all the same."""

    check: Failed
    waivers: list[Waiver]  # it takes all of these


def waivers_in(ledger: Ledger, manifest: Manifest) -> Waivers:
    """Return those in force, the oldest first. Any whose check has gone are under the name ""."""
    waivers: dict[str, list[Waiver]] = {}
    for waiver in ledger.about(Waiver, None):
        waivers.setdefault(check_of(waiver, manifest.rules), []).append(waiver)
    return waivers


def check_of(waiver: Waiver, rules: Iterable[str]) -> str:
    """Return the check that a waiver names, in any letter case, or "" if there is none."""
    names = [name for rule in rules for name in (rule, rule + HIDDEN_SUFFIX)]
    spellings = {(prefix + name).casefold(): name for prefix in ("test_", "") for name in names}
    return waiver.check if waiver.check in names else spellings.get(waiver.check.casefold(), "")


def rule_of(waiver: Waiver, manifest: Manifest) -> str:
    check = check_of(waiver, manifest.rules)
    return check if check in manifest.rules else check.removesuffix(HIDDEN_SUFFIX)


def waivers_on(check: Failed, waivers: Waivers) -> list[Waiver]:
    """A waiver of a rule covers both of its runs."""
    return [
        each for name in dict.fromkeys([check.rule, check.name]) for each in waivers.get(name, ())
    ]


def waivers_of_rule(rule: str, waivers: Waivers) -> list[Waiver]:
    """Return those of the rule, and those of its hidden check alone."""
    return [*waivers.get(rule, ()), *waivers.get(rule + HIDDEN_SUFFIX, ())]


def gifts(failures: Sequence[Failed], waivers: Waivers) -> list[Gift]:
    """Return each rule that would pass if the waived checks did. A blocked check is taken to."""
    clearing: dict[str, list[Waiver]] = {}  # what takes each check out of the others' way
    by_rule: dict[str, list[Gift]] = {}
    for check in failures:
        own = waivers_on(check, waivers)
        unblocking = _unblocking(check, clearing)
        if check.waits_for:
            clearing[check.name] = unblocking
        elif not check.is_unwritten:  # a stub is no fault of the check's
            clearing[check.name] = [each for each in own if each.with_blocked][:1]
        by_rule.setdefault(check.rule, []).append(Gift(check, own[:1] or unblocking))
    given = []
    for runs in by_rule.values():
        if all(run.waivers for run in runs):
            needed = {each.id: each for run in runs for each in run.waivers}
            given.append(Gift(runs[0].check, list(needed.values())))
    return given


def require_known_checks(facts: Facts) -> None:
    """A name that a person has just typed must fit. One that fitted once must stop no regrade."""
    rules, known = facts.manifest.rules, [*facts.manifest.rules, *facts.memory.checks]
    for each in facts.decisions_in_force():
        if isinstance(each, Waiver) and not (each.at or check_of(each, known)):
            raise UsageError(
                f"{facts.sources.get(each.id)}: the waiver names {each.check!r}, which is no check;"
                f" choose from: {', '.join(rules)}"
            )


def unused_waivers(facts: Facts, ledger: Ledger) -> Iterator[str]:
    """Yield a warning for each waived check that has gone, or that nobody fails."""
    failures = [each.failures for each in facts.outcomes.values() if each.scores is not None]
    failed = {name for some in failures for each in some or () for name in (each.name, each.rule)}
    for name, waivers in waivers_in(ledger, facts.manifest).items():
        if not name:
            for check in dict.fromkeys(each.check for each in waivers):
                yield (
                    f"The waiver of {check} is not used, since there is no such check any more."
                    " If it has a new name, waive that."
                )
        elif name not in failed and None not in failures:
            yield f"The waiver of {name} is not used, since nobody fails that check."


def _unblocking(check: Failed, clearing: Mapping[str, list[Waiver]]) -> list[Waiver]:
    """Return the waivers that let a blocked check run, or none if it would still wait."""
    in_the_way = [weight for name, weight in check.waits_for.items() if not clearing.get(name)]
    if sum(in_the_way) > check.slack:
        return []
    return list({w.id: w for name in check.waits_for for w in clearing.get(name, ())}.values())
