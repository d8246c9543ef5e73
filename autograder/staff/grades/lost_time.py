"""Why a late penalty has grown, and how to give the time back. Each step here is a penalty."""

from collections.abc import Iterator
from typing import Any

from autograder.staff.flags import Flag
from autograder.staff.grades.steps import Step

_LOSSES = {
    "extension": "An extension of theirs has changed or gone.",
    "section": "A section's deadline no longer counts for them.",
    "excuse": "They are no longer excused from an earlier assignment.",
    "slip days": "Their extra slip days have changed or gone.",
}


def may_grow(earlier: Step, now: Step) -> bool:
    """Tell whether the staff have done something that can put more days under the penalty."""
    old, new = earlier.timing, now.timing
    # A lost allowance may be the reason, whatever else has changed, unless the staff set the days.
    if any(not (new.said and each.is_deadline) for each in {*old.allowances} - {*new.allowances}):
        return False
    if new.said != old.said:
        return True
    if is_later(earlier, now):
        return new.deadlines != old.deadlines
    has_fewer = any(
        days < before for days, before in zip(new.slip_days, old.slip_days, strict=True)
    )
    grounds = dict(old.earlier)
    return has_fewer or any(grounds.get(name, code) != code for name, code in new.earlier)


def is_later(earlier: Step, now: Step) -> bool:
    return now.timing.days_late > earlier.timing.days_late


def takes_slip_days(earlier: Step, now: Step) -> bool:
    """Tell whether slip days now cover time that the student once had for free."""
    spent = [step.timing.days_late - step.days for step in (earlier, now)]
    return is_later(earlier, now) and spent[1] > spent[0]


def cause(earlier: Step, now: Step) -> str:
    """Say why the penalty has grown."""
    for allowance in earlier.timing.allowances:
        if allowance not in now.timing.allowances:
            return _LOSSES[allowance.kind]
    if is_later(earlier, now):
        return "The work counts as later than it did."
    return "An earlier assignment now takes more of their slip days."


def to_give_back(earlier: Step, now: Step) -> dict[str, Any]:
    """Return the keys of an override. Slip days that other work has taken stay taken."""
    days_late = min(earlier.timing.days_late, now.timing.days_late)
    keys: dict[str, Any] = {"days_late": days_late} if is_later(earlier, now) else {}
    if now.days - earlier.days > now.timing.days_late - days_late:
        keys["keep_penalty"] = {"days": earlier.days, "days_late": days_late}
    return keys


def doubts_about_new_work(earlier: Step, now: Step, work: str) -> Iterator[Flag]:
    """New work may be late. But it does not explain that the student's own deadline has gone."""
    kinds = {(each.kind, each.place) for each in now.timing.allowances}
    lost = [each for each in earlier.timing.allowances if (each.kind, each.place) not in kinds]
    if lost and now.timing.days_late and not now.timing.said:
        text = f"The new work is late. {_LOSSES[lost[0].kind]}"
        yield Flag("less-time", text, work, "Put that back, or give `days_late`.")
