"""The part of the checks that runs beside your code.

It knows no expected value. The judge, in another process, decides what is right.
"""

from collections.abc import Callable, Hashable
from types import SimpleNamespace
from typing import Any

import msgspec

from rlcourse.worlds.campus import Campus, View
from rlcourse.worlds.campus_map import CampusMap

Street = tuple[dict[str, Any], list[tuple[Any, ...]]]  # a map, and some views on it


def encode_all(encode: Callable[[View, Campus], Any], streets: list[Street]) -> list[Any]:
    states = []
    for plan, views in streets:
        campus = Campus(msgspec.convert(plan, CampusMap))
        states += [encode(View(*view), campus) for view in views]
    return states


def group_all(
    encode: Callable[[View, Campus], Hashable], streets: list[Street]
) -> tuple[list[int], list[str]]:
    """Number the states as they first appear. Return each view's number, and each state's text."""
    numbers: dict[Hashable, int] = {}
    groups = []
    for state in encode_all(encode, streets):
        try:
            groups.append(numbers.setdefault(state, len(numbers)))
        except TypeError:
            raise TypeError(f"the state {state!r} is not hashable; use a tuple") from None
    return groups, [repr(state)[:70] for state in numbers]


def with_plain_rows(agent: Any) -> SimpleNamespace:
    """Wrap an agent, so that its Q-values reach the judge as a list, whatever sequence they are."""

    def q_values(state: Hashable) -> Any:
        row = agent.q_values(state)
        return list(row) if hasattr(row, "__len__") and not isinstance(row, dict) else row

    return SimpleNamespace(
        q_values=q_values, set_q_values=agent.set_q_values, act=agent.act, learn=agent.learn
    )


def set_both(agent: Any, first: Hashable, second: Hashable, values: list[float]) -> None:
    """Give two states the same list."""
    agent.set_q_values(first, values)
    agent.set_q_values(second, values)
