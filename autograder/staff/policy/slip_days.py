"""Slip days: a budget of free late days for the term, spent in the order of the assignments.

What a student has spent is worked out anew each time, so excusing an early assignment gives its
days back. Where a fact is not known, every number that it could lead to is carried on.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

Total = Callable[[int], float]  # the grade, if so many days get the penalty


class Balance(NamedTuple):
    """A student's slip days at one point of the term."""

    used: frozenset[int] = frozenset([0])  # each number that they may have used
    waits_for: str = ""  # the assignment since which there are several
    grounds: str = ""  # a code for the work, decisions and rules that have led here

    def after(self, assignment: str, used: Iterable[int], grounds: str) -> "Balance":
        possible = frozenset(used)
        waits_for = (self.waits_for or assignment) if len(possible) > 1 else ""
        return Balance(possible, waits_for, grounds)


def worth_spending(days_late: int, available: int, total: Total) -> int:
    """Return the fewest slip days that give the best grade. That may be none."""
    choices = range(min(days_late, max(available, 0)) + 1)
    return max(choices, key=lambda spent: (round(total(days_late - spent), 6), -spent))
