"""Reading an agent's numbers for show, whatever a half-written agent returns."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

from rlcourse.display.palette import Colour, heat
from rlcourse.errors import InputError


def q_values(agent: Any, state: Any, actions: Iterable[str]) -> dict[str, float]:
    return {
        action: _number(agent.getQValue(state, action), "getQValue", state, action)
        for action in actions
    }


def value(agent: Any, state: Any) -> float:
    return _number(agent.getValue(state), "getValue", state)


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


def _number(answer: Any, method: str, *arguments: Any) -> float:
    try:
        return float(answer)
    except (TypeError, ValueError):
        call = (
            f"{method}({', '.join(str(a) if isinstance(a, tuple) else repr(a) for a in arguments)})"
        )
        raise InputError(f"your {call} returned {answer!r}, which is not a number") from None
