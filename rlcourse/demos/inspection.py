"""Reading an agent's numbers, whatever a half-written agent returns and however it keeps them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any

from rlcourse.display.readings import FAILURES
from rlcourse.validation import number

APPROXIMATE = "ApproximateQAgent"


class Unreadable(Exception):
    """The agent keeps something in a form that a demo does not know. That is no mistake."""


def q_values(agent: Any, state: Any, actions: Iterable[Any]) -> dict[Any, float]:
    values = {}
    for action in actions:
        q = agent.getQValue(state, action)
        if type(q) is not float:  # naming every call would slow a checked run down
            q = number(q, f"getQValue({state_name(state)}, {action!r})")
        values[action] = q
    return values


def legal_q_values(agent: Any, state: Any) -> dict[Any, float]:
    return q_values(agent, state, agent.getLegalActions(state))


def value(agent: Any, state: Any) -> float:
    return number(agent.getValue(state), f"getValue({state_name(state)})")


def watch_planning(
    agent_class: Any, mdp: Any, discount: float, iterations: int, states: Sequence[Any]
) -> tuple[Any, list[dict[Any, float]]]:
    """Make a planner, and return it with each table of values that it had on the way.

    They are read whenever it turns to another state. If it keeps them out of `getValue`'s reach
    until the end, or stores the MDP's answers, then several backups look like one.
    """
    agent, watched = agent_class.__new__(agent_class), copy(mdp)
    history, latest, reading = [[0.0] * len(states)], None, False

    def read() -> None:
        values = [float(agent.getValue(state)) for state in states]
        if values != history[-1]:
            history.append(values)

    def turn_to(state: Any) -> None:
        nonlocal latest, reading
        if state != latest and not reading:
            latest, reading = state, True
            with suppress(*FAILURES):  # it may have no table yet
                read()
            reading = False

    def actions(state: Any) -> Any:
        turn_to(state)
        return mdp.getPossibleActions(state)

    def outcomes(state: Any, action: Any) -> Any:
        turn_to(state)
        return mdp.getTransitionStatesAndProbs(state, action)

    watched.getPossibleActions, watched.getTransitionStatesAndProbs = actions, outcomes
    agent.__init__(watched, discount, iterations)
    reading = True
    read()
    return agent, [dict(zip(states, values, strict=True)) for values in history]


def rates(agent: Any) -> tuple[float, float, float]:
    """Return alpha, the discount and epsilon."""
    try:
        return float(agent.alpha), float(agent.discount), float(agent.epsilon)
    except (AttributeError, TypeError, ValueError):
        raise Unreadable("self.alpha, self.discount or self.epsilon is not a number.") from None


def is_approximate(agent: Any) -> bool:
    return type(agent).__name__ == APPROXIMATE


def extractor(agent: Any) -> Any:
    """Return the agent's feature extractor, under any name; None unless it has just one."""
    kept = getattr(agent, "__dict__", {}).values()
    candidates = [agent.featExtractor] if hasattr(agent, "featExtractor") else kept
    found = [c for c in candidates if hasattr(type(c), "getFeatures")]
    return found[0] if found and all(each is found[0] for each in found) else None


def features(agent: Any, state: Any, action: Any) -> dict[Any, float]:
    if (found := extractor(agent)) is None:
        raise Unreadable("The page cannot find your features. It looks in self.featExtractor.")
    given = found.getFeatures(state, action)
    try:
        return {name: float(value) for name, value in given.items()}
    except (AttributeError, TypeError, ValueError):
        raise Unreadable("Your features are not a dictionary of numbers.") from None


def stored_weights(agent: Any, names: Iterable[Any]) -> dict[Any, float] | None:
    """Return what a dictionary with one of the usual names holds for these features, if any does.

    It may be a leftover, or hold something else: only Q can tell that these are the weights.
    """
    tables = [getattr(agent, name, None) for name in ("weights", "weight", "w")]
    table = max((table for table in tables if isinstance(table, Mapping)), key=len, default=None)
    try:
        return {name: float(table.get(name, 0.0)) for name in names} if table else None
    except (TypeError, ValueError):
        return None


def state_name(state: Any) -> str:
    """A cell or a pose is short enough to write out, and a whole board is not."""
    return str(state) if isinstance(state, tuple) else "state"
