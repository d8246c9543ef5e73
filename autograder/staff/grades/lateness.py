"""How late a student's work is, how many slip days cover it, and what the rest cost."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from msgspec.structs import astuple

from autograder.model.manifest import Manifest
from autograder.staff.decisions.kinds import Override
from autograder.staff.flags import short_code
from autograder.staff.grades.grade import Grade, SlipDays
from autograder.staff.grades.overrides import Orders
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import Step, Timing, add_up
from autograder.staff.grades.timing import lateness_of
from autograder.staff.intake.hand_ins import Part
from autograder.staff.policy.deadlines import UNTIMED, Lateness
from autograder.staff.policy.files import Penalty, Rules
from autograder.staff.policy.slip_days import Allowance, Balance, worth_spending
from autograder.staff.roster.people import Person

# After these flags, the work may need no slip day.
_MAY_NOT_COUNT = ("draft", "later-attempt", "unread-cell", "less-time")
_NO_TIMING = Timing()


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
    rules, said = roll.facts.rules, orders.on_lateness
    timing, slip_days = _timing(student, lateness, orders, before, roll), SlipDays()
    if rules.has_slip_days:
        spent, used = _spend(student, lateness, futures, before, roll)
        balance = _with_grounds(before, futures.work, timing, rules)
        slip_days = _slip_days(student, spent, used, balance, roll)
    if slip_days.spent is None and futures.is_known and not lateness.doubt:
        lateness = _waiting(lateness, before)
    days = max(timing.days_late - (slip_days.spent or 0), 0)
    for most in orders.kept_penalties:
        if timing.days_late <= most.days_late:
            days = min(days, most.days)
    misspelt = roll.policy.misspelt_as(student)
    if misspelt and days and roll.policy.has_penalty and not said and not lateness.doubt:
        doubt = f"The policy names {misspelt!r}, who is not in this class. It may mean them."
        lateness = lateness._replace(doubt=doubt, advice="Correct the name, or give `days_late`.")
    return Charge(lateness, slip_days, penalty_step(rules.file.penalty, days, timing))


def with_open_questions(grade: Grade, before: Balance, roll: Roll) -> Grade:
    """The answer to a flag may move slip days. Until it comes, later work cannot count on them."""
    if not roll.facts.rules.has_slip_days or not grade.held:
        return grade
    others: list[tuple[Lateness, Sequence[Step]]] = []
    if grade.fall and grade.fall.flag in grade.holds:
        others.append((grade.fall.lateness, [s for s in grade.fall.steps if s.kind != "late"]))
    if any(flag.code in _MAY_NOT_COUNT for flag in grade.holds):
        others.append((Lateness(), []))
    spent, _, balance = grade.slip_days
    used = set(balance.used)
    for lateness, steps in others:
        used |= _spend(grade.person, lateness, Futures([steps], True, ""), before, roll)[1]
    return replace(grade, slip_days=_slip_days(grade.person, spent, used, balance, roll))


def penalty_with(steps: Iterable[Step], grade: Grade, before: Balance, roll: Roll) -> Step:
    """Return the penalty that a grade would have with other scores, which may need slip days."""
    [now] = [step for step in grade.steps if step.kind == "late"]
    if not now.days or not roll.facts.rules.has_slip_days:
        return now
    futures = Futures([[step for step in steps if step.kind != "late"]], True, "")
    spent, _ = _spend(grade.person, grade.lateness, futures, before, roll)
    days = min(now.days, now.timing.days_late - (spent or 0))
    return penalty_step(roll.facts.rules.file.penalty, days, now.timing)


def penalty_step(penalty: Penalty, days: int, timing: Timing = _NO_TIMING) -> Step:
    """Return the step that takes the penalty off for so many days."""
    percent, of_possible = penalty.percent_for(days), penalty.of == "possible"
    return Step("late", percent, days=days, of_possible=of_possible, timing=timing)


def _timing(
    student: Person, lateness: Lateness, orders: Orders, before: Balance, roll: Roll
) -> Timing:
    rules, days_late = roll.facts.rules, (lateness.days or 1) if lateness.late else 0
    allowances = [*before.allowances, *roll.policy.allowances(student, roll.own_row(student))]
    if roll.exemption(student):
        allowances.append(Allowance("excuse"))
    said = tuple(each.days_late for each in orders.on_lateness)
    earlier = before.grounds if days_late else ()
    return Timing(days_late, said, rules.deadlines_id, rules.slip_days, earlier, tuple(allowances))


def _with_grounds(before: Balance, work: str, timing: Timing, rules: Rules) -> Balance:
    """Note what decides this assignment's slip days, for the later ones."""
    code = short_code(work, timing.days_late, rules.slip_days[1], astuple(rules.file.penalty))
    allowances = [each._replace(place=each.place or rules.name) for each in timing.allowances]
    grounds = *before.grounds, (rules.name, code)
    return before._replace(grounds=grounds, allowances=tuple(allowances))


def _of_upload(student: Person, part: Part, orders: Orders, roll: Roll) -> Lateness:
    said = [override for timed, override in orders.shared_days if timed is part]
    if len({each.days_late for each in said}) > 1:
        return roll.policy.unknown("Their teammates were given different days late.")
    for override in said:
        giver = roll.ledger.students[override.id] or student
        if not _fits(override, student, giver, roll):
            return roll.policy.unknown(
                f"The days late were set for {giver}, whose deadline differs."
            )
        return _as_set(override)
    return lateness_of(student, part, roll)


def _fits(override: Override, student: Person, giver: Person, roll: Roll) -> bool:
    """Tell whether days that were counted from one student's deadline hold for another."""
    ours, theirs = (roll.policy.deadline(each, roll.own_row(each)) for each in (student, giver))
    if ours and theirs:
        has_more, has_less = ours > theirs, ours < theirs
    else:
        extended = roll.policy.is_extended
        has_more, has_less = (
            extended(student) > extended(giver),
            extended(student) < extended(giver),
        )
    if has_more:
        return not override.days_late
    return bool(override.shared) or not has_less


def _as_set(override: Override) -> Lateness:
    return Lateness(bool(override.days_late), override.days_late or None)


def _spend(
    student: Person, lateness: Lateness, futures: Futures, before: Balance, roll: Roll
) -> tuple[int | None, set[int]]:
    """Try each way in which what is not known may turn out.

    Return the slip days spent here, if that is sure, and each number that may be used by now.
    """
    rules, budget = roll.facts.rules, roll.policy.slip_days(student)
    spent, used = set(), set()
    for earlier in before.used:
        available = min(budget - earlier, rules.slip_days[1])
        days = lateness.known_days if futures.is_time_sure else None
        for days_late in range(max(available, 0) + 2) if days is None else [days]:
            for steps in futures.steps if days_late else [()]:
                total = partial(_total, steps, rules.file.penalty, roll.facts.manifest)
                here = worth_spending(days_late, available, total) if days_late else 0
                spent.add(here)
                used.add(earlier + here)
    return min(spent) if len(spent) == 1 else None, used


def _slip_days(
    student: Person, spent: int | None, used: Set[int], balance: Balance, roll: Roll
) -> SlipDays:
    doubt = f"Settle their grade in {roll.facts.rules.name}."
    left = max(roll.policy.slip_days(student) - min(used), 0) if len(used) == 1 else None
    return SlipDays(spent, left, balance.after(used, doubt))


def _total(steps: Sequence[Step], penalty: Penalty, manifest: Manifest, days: int) -> float:
    return add_up([*steps, penalty_step(penalty, days)], manifest).total or 0


def _waiting(lateness: Lateness, before: Balance) -> Lateness:
    if lateness.days is None:
        return lateness._replace(doubt=f"{UNTIMED}, so slip days may or may not cover it.")
    doubt = "It is not known how many slip days they have left."
    return lateness._replace(doubt=doubt, advice=before.doubt)
