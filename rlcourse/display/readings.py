"""Reading an agent's numbers for show, whatever a half-written agent returns."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

from rlcourse.answers import number
from rlcourse.display.palette import Colour, heat


def q_values(agent: Any, state: Any, actions: Iterable[str]) -> dict[str, float]:
    values = {}
    for action in actions:
        call = f"getQValue({_name(state)}, {action!r})"
        values[action] = number(agent.getQValue(state, action), call)
    return values


def value(agent: Any, state: Any) -> float:
    return number(agent.getValue(state), f"getValue({_name(state)})")


def best_actions(values: Mapping[str, float]) -> list[str]:
    """Return the actions with the highest Q-value; none while the agent has no preference."""
    highest = max(values.values(), default=0.0)
    best = [action for action, value in values.items() if value == highest]
    return best if len(best) < len(values) else []


class HeatScale:
    """Colours for a set of values. Gains and losses each get the whole of their own range."""

    def __init__(self, values: Iterable[float]) -> None:
        finite = [0.0, *filter(isfinite, values)]
        self._highest, self._lowest = max(finite), min(finite)

    def __call__(self, value: float) -> Colour:
        return heat(value, self._highest if value > 0 else -self._lowest)


def _name(state: Any) -> str:
    return str(state) if isinstance(state, tuple) else "state"
