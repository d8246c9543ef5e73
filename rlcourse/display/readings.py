"""Reading an agent's numbers for show, whatever a half-written agent returns."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

from rlcourse.answers import number
from rlcourse.display.palette import Colour, heat


def q_values(agent: Any, state: Any, actions: Iterable[Any]) -> dict[Any, float]:
    values = {}
    for action in actions:
        q = agent.getQValue(state, action)
        if type(q) is not float:  # naming every call would slow a checked run down
            q = number(q, f"getQValue({state_name(state)}, {action!r})")
        values[action] = q
    return values


def value(agent: Any, state: Any) -> float:
    return number(agent.getValue(state), f"getValue({state_name(state)})")


def weights(agent: Any) -> Mapping[Any, float]:
    """Students keep their weights under a name of their choice; these are the usual ones."""
    tables = [getattr(agent, name, None) for name in ("weights", "weight", "w")]
    return max((table for table in tables if isinstance(table, Mapping)), key=len, default={})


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


def state_name(state: Any) -> str:
    """A cell or a pose is short enough to write out, and a whole board is not."""
    return str(state) if isinstance(state, tuple) else "state"
