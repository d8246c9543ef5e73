"""How late a student's work is, how many slip days cover it, and what the rest cost."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from autograder.manifest import Manifest
from autograder.staff.decisions.kinds import Override
from autograder.staff.flags import short_code
from autograder.staff.grades.grade import SlipDays
from autograder.staff.grades.overrides import Orders
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import Step, add_up
from autograder.staff.intake.hand_ins import Part
from autograder.staff.policy.deadlines import UNTIMED, Lateness
from autograder.staff.policy.files import Penalty
from autograder.staff.policy.slip_days import Balance, worth_spending
from autograder.staff.roster.people import Person


class Futures(NamedTuple):
    """What a grade may come to, apart from its lateness. It decides what a slip day is worth."""

    steps: list[Sequence[Step]]  # one list if all is known; or else the worst and the best case
    is_time_sure: bool
    work: str  # a code that changes with the student's work

    @property
    def is_known(self) -> bool:
        return len(self.steps) == 1 and self.is_time_sure


class Charge(NamedTuple):
    lateness: Lateness
    slip_days: SlipDays
    step: Step


def how_late(student: Person, authors: list[Part], orders: Orders, roll: Roll) -> Lateness:
    """Of several uploads that count, the latest decides."""
    if roll.exemption(student):
        return Lateness()
    if orders.days_late:
        return _as_set(orders.days_late)
    each = [Lateness(), *(_of_upload(student, part, orders, roll) for part in authors)]
    return max(each, key=lambda lateness: (bool(lateness.doubt), lateness.late, lateness.days or 0))


def charge(
    student: Person,
    lateness: Lateness,
    futures: Futures,
    orders: Orders,
    before: Balance,
    roll: Roll,
) -> Charge:
    """Spend slip days where they save points, and return the penalty for the days that are left."""
    rules = roll.facts.rules
    said = orders.on_lateness
    grounds = short_code(rules.id, [each.days_late for each in said], before.grounds)
    slip_days = SlipDays()
    if rules.has_slip_days:
        slip_days = _spend(
            student, lateness, futures, before, short_code(grounds, futures.work), roll
        )
    if slip_days.spent is None and futures.is_known and not lateness.doubt:
        lateness = _waiting(lateness, before)
    days = (lateness.days or 1) - (slip_days.spent or 0) if lateness.late else 0
    misspelt = roll.policy.misspelt_as(student)
    if misspelt and days and roll.policy.has_penalty and not said and not lateness.doubt:
        doubt = f"The policy names {misspelt!r}, who is not in this class. It may mean them."
        lateness = lateness._replace(doubt=doubt, advice="Correct the name, or give `days_late`.")
    return Charge(lateness, slip_days, _step(rules.file.penalty, days, grounds))


def _of_upload(student: Person, part: Part, orders: Orders, roll: Roll) -> Lateness:
    said = [override for timed, override in orders.shared_days if timed is part]
    if len({each.days_late for each in said}) > 1:
        return roll.policy.unknown("Their teammates were given different days late.")
    for override in said:
        giver = roll.ledger.students[override.id] or student
        if override.shared is None and not _fits(override, student, giver, roll):
            return roll.policy.unknown(
                f"The days late were set for {giver}, whose deadline differs."
            )
        return _as_set(override)
    uploader = roll.own_row(part.person)
    submitted = uploader.submitted if uploader else ""
    return roll.policy.lateness(student, part.submission.upload, submitted, roll.own_row(student))


def _fits(override: Override, student: Person, giver: Person, roll: Roll) -> bool:
    """Tell whether days that were counted from one student's deadline hold for another."""
    ours, theirs = roll.policy.deadline(student), roll.policy.deadline(giver)
    if not ours or not theirs:
        return roll.policy.is_extended(student) == roll.policy.is_extended(giver)
    return ours == theirs or (ours > theirs and not override.days_late)


def _as_set(override: Override) -> Lateness:
    return Lateness(bool(override.days_late), override.days_late or None)


def _spend(
    student: Person, lateness: Lateness, futures: Futures, before: Balance, grounds: str, roll: Roll
) -> SlipDays:
    """Try each way in which what is not known may turn out."""
    rules = roll.facts.rules
    assert rules.term
    entry, budget = rules.term.assignments[rules.place], roll.policy.slip_days(student)
    spent, used = set(), set()
    for earlier in before.used:
        available = min(budget - earlier, rules.term.slip_limit(entry))
        days = lateness.known_days if futures.is_time_sure else None
        for days_late in range(available + 2) if days is None else [days]:
            for steps in futures.steps if days_late else [()]:
                total = partial(_total, steps, rules.file.penalty, roll.facts.manifest)
                here = worth_spending(days_late, available, total) if days_late else 0
                spent.add(here)
                used.add(earlier + here)
    left = max(budget - min(used), 0) if len(used) == 1 else None
    return SlipDays(
        min(spent) if len(spent) == 1 else None, left, before.after(entry.name, used, grounds)
    )


def _total(steps: Sequence[Step], penalty: Penalty, manifest: Manifest, days: int) -> float:
    return add_up([*steps, _step(penalty, days)], manifest).total or 0


def _step(penalty: Penalty, days: int, grounds: str = "") -> Step:
    of_possible = penalty.of == "possible"
    return Step(
        "late", penalty.percent_for(days), grounds=grounds, days=days, of_possible=of_possible
    )


def _waiting(lateness: Lateness, before: Balance) -> Lateness:
    if lateness.days is None:
        return lateness._replace(doubt=f"{UNTIMED}, so slip days may or may not cover it.")
    return lateness._replace(
        doubt=f"Their slip days depend on how late they were with {before.waits_for}.",
        advice=f"Grade {before.waits_for}, and settle their grade there.",
    )
