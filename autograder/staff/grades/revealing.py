"""Showing the hidden cases: who can still hand in, and which work came after they were shown."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from autograder.staff.flags import Flag, short_code
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.roll import Roll
from autograder.staff.intake.hand_ins import Part
from autograder.staff.intake.works import Work
from autograder.staff.policy.files import Extension, ExtraSlipDays, Rules
from autograder.staff.policy.slip_days import Balance
from autograder.staff.roster.people import Person

MINUTE = timedelta(minutes=1)  # 23:59:30 meets a deadline of 23:59
UNLISTED = "anyone who has handed in nothing yet"


class Window(NamedTuple):
    """Someone's time to hand in work with no penalty."""

    who: str
    until: datetime | None  # its last minute; None is not known

    def is_open(self, time: datetime) -> bool:
        return self.until is None or time < self.until + MINUTE


def windows(roll: Roll, balances: dict[Person, Balance]) -> Iterator[Window]:
    """Yield everyone's. One who has handed in may do so again, so their slip days count too."""
    policy = roll.policy
    for person in roll.matches:
        if not roll.exemption(person):
            # Where the slip days are in doubt, the most that may be left count.
            left = policy.slip_days(person) - min(balances.get(person, Balance()).used)
            yield Window(str(person), _last_minute(_deadline(person, roll), left, policy.rules))
    yield from _of_strangers(roll)


def has_class_list(facts: Facts) -> bool:
    return bool(facts.export or facts.roster)


def uploads_when_shown(facts: Facts) -> tuple[str, ...] | None:
    """Return what the folder must remember if its feedback shows the hidden cases now."""
    if facts.memory.before_reveal is not None or not _has_hidden_cases(facts):
        return facts.memory.before_reveal
    return tuple(sorted(map(_code_of, facts.works)))


def after_reveal(authors: Sequence[Part], facts: Facts) -> Iterator[Flag]:
    """Hold work that the folder did not have when it first showed a hidden case to anyone."""
    known = facts.memory.before_reveal
    if known is not None and (new := {_code_of(part.work) for part in authors}.difference(known)):
        text = "This work arrived after feedback had shown hidden cases, so it may rely on them."
        advice = "Check when it was handed in, and read it."
        yield Flag("after-reveal", text, short_code(sorted(new)), advice)


def _deadline(student: Person, roll: Roll) -> datetime | None:
    """Return None if the LMS may give them more time than we can tell."""
    row, fetched, fetch = roll.own_row(student), roll.in_canvas(student), roll.facts.fetch
    if row and row.has_unread_dates:
        return None
    if fetch and fetched:
        is_undated = fetched.due == fetch.due and not roll.policy.is_extended(student)
        is_awaited = fetched.set_by_hand == "extended" and not fetched.submitted_at
        if (fetch.due and not fetched.due) or (is_awaited and is_undated):
            return None
    return roll.policy.deadline(student, row)


def _of_strangers(roll: Roll) -> Iterator[Window]:
    """Without a class list, or with a misspelt name, some students are not on the roll."""
    rules, file = roll.facts.rules, roll.facts.rules.file
    sections = [file.time(each, "sections", rules.path) for each in file.sections.values()]
    deadline = max(filter(None, [roll.policy.class_deadline, *sections]), default=None)
    if not has_class_list(roll.facts):
        yield Window(UNLISTED, _last_minute(deadline, rules.slip_days[0], rules))
    extras = rules.term.extra_slip_days if rules.term else ()
    most = rules.slip_days[0] + max((each.days for each in extras), default=0)
    allowances: list[Extension | ExtraSlipDays] = [*file.extensions, *extras]
    for each in allowances:
        if not roll.names.find(each.student, str(rules.path)):
            theirs = _extended(deadline, each, rules) if isinstance(each, Extension) else deadline
            who = f"{each.student}, who is not in this class"
            yield Window(who, _last_minute(theirs, most, rules))


def _extended(deadline: datetime | None, extension: Extension, rules: Rules) -> datetime | None:
    if extension.days:
        return deadline and deadline + timedelta(days=extension.days)
    until = rules.file.time(extension.until, "until", rules.path)
    return max(until, deadline or until)


def _last_minute(deadline: datetime | None, slip_days: int, rules: Rules) -> datetime | None:
    days = timedelta(days=min(slip_days, rules.slip_days[1]))
    return deadline and deadline + max(days, timedelta(minutes=rules.file.grace_minutes))


def _has_hidden_cases(facts: Facts) -> bool:
    for outcome in facts.outcomes.values():
        if outcome.failures is None and outcome.scores is not None:
            return True  # an earlier release did not record which checks failed
        if any(each.name != each.rule and not each.waits_for for each in outcome.failures or ()):
            return True
    return False


def _code_of(work: Work) -> str:
    """A copy of a classmate's earlier upload is new work, so the code says whose it is."""
    return short_code(sorted(each.id or each.name for each in work.upload.submitters), work.digest)
