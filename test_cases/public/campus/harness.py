"""The part of the checks that runs beside your code, to spare it a round trip for each call.

It knows no expected value. The judge, in another process, decides what is right.
"""

from collections.abc import Callable, Hashable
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
    """Number the states as they first turn up. Return each view's number, and each state's text."""
    numbers: dict[Hashable, int] = {}
    groups = []
    for state in encode_all(encode, streets):
        try:
            groups.append(numbers.setdefault(state, len(numbers)))
        except TypeError:
            raise TypeError(f"the state {state!r} is not hashable; use a tuple") from None
    return groups, [repr(state)[:70] for state in numbers]


def call_all(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
    return [function(*arguments) for arguments in calls]


def row(agent: Any, state: Hashable) -> Any:
    values = agent.q_values(state)
    return list(values) if hasattr(values, "__len__") and not isinstance(values, dict) else values


def set_both(agent: Any, first: Hashable, second: Hashable, values: list[float]) -> None:
    """Give two states the very same list."""
    agent.set_q_values(first, values)
    agent.set_q_values(second, values)


def choices(agent: Any, state: Hashable, epsilon: float, count: int) -> list[Any]:
    return [agent.act(state, epsilon) for _ in range(count)]


def replay(agent: Any, steps: list[tuple[Any, ...]]) -> list[Any]:
    """Act and learn at each step, and return the Q-values of its state afterwards."""
    rows = []
    for step in steps:
        agent.act(step[0], 0.5)
        agent.learn(*step)
        rows.append(row(agent, step[0]))
    return rows
