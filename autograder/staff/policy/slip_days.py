"""Slip days: a budget of free late days for the term, spent in the order of the assignments.

What a student has spent is worked out anew each time, so excusing an early assignment gives its
days back. Where a fact is not known, every number that it could lead to is carried on.
"""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

Total = Callable[[int], float]  # the grade, if so many days get the penalty


class Allowance(NamedTuple):
    """Something that gives one student more time than the class has."""

    kind: Literal["extension", "section", "excuse", "slip days"]
    detail: str = ""
    place: str = ""  # the assignment, if it is an earlier one

    @property
    def is_deadline(self) -> bool:
        """Whether it moves this assignment's deadline."""
        return self.kind in ("extension", "section") and not self.place


class Balance(NamedTuple):
    """A student's slip days at one point of the term."""

    used: frozenset[int] = frozenset([0])  # each number that they may have used
    doubt: str = ""  # why there are several
    # Of the assignments so far:
    grounds: tuple[tuple[str, str], ...] = ()  # each name, with a code for its work and its rules
    allowances: tuple[Allowance, ...] = ()

    def after(self, used: Iterable[int], doubt: str) -> "Balance":
        """Return the balance after one more assignment. The earliest doubt is the one to settle."""
        possible = frozenset(used)
        doubt = (self.doubt or doubt) if len(possible) > 1 else ""
        return self._replace(used=possible, doubt=doubt)


def worth_spending(days_late: int, available: int, total: Total) -> int:
    """Return the fewest slip days that give the best grade. That may be none."""
    choices = range(min(days_late, max(available, 0)) + 1)
    return max(choices, key=lambda spent: (round(total(days_late - spent), 6), -spent))
