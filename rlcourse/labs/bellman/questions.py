"""The parameter questions: what each asks of a policy, and the world that an answer describes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.errors import UsageError
from rlcourse.maps import LAYOUTS
from rlcourse.solvers.grid_values import GridValues
from rlcourse.worlds.gridworld import EXIT, MOVES, Gridworld, read_grid

Place = tuple[int, int]
Policy = Mapping[Place, str]

SWEEPS = 100
BRIDGE_DISCOUNT, BRIDGE_NOISE = 0.9, 0.2
LARGEST_REWARD = 1e6


class Question(NamedTuple):
    """`moves` are required of the policy. `exit` is where its path without slips must end."""

    grid: str
    moves: Policy
    exit: Place | None = None


def _going(direction: str, *places: Place) -> dict[Place, str]:
    return dict.fromkeys(places, direction)


QUESTIONS = {
    "cross_the_bridge": Question("BridgeGrid", _going("east", (1, 1))),
    "near_exit_by_the_cliff": Question(
        "DiscountGrid", _going("east", (0, 1), (1, 1)) | _going("north", (2, 1))
    ),
    "near_exit_the_safe_way": Question(
        "DiscountGrid",
        _going("north", (0, 1), (0, 2), (0, 3))
        | _going("east", (0, 4), (1, 4))
        | _going("south", (2, 4), (2, 3)),
    ),
    "far_exit_by_the_cliff": Question(
        "DiscountGrid", _going("east", (0, 1), (1, 1), (2, 1), (3, 1)) | _going("north", (4, 1))
    ),
    "far_exit_the_safe_way": Question("DiscountGrid", _going("north", (0, 1)), exit=(4, 2)),
    "never_exit": Question("DiscountGrid", {}),
}


class Setting:
    """One question's world under an answer, as dense arrays: P[s, a, t] and R[s, a].

    In a numbered cell, all four actions exit.
    """

    def __init__(self, name: str, answer: Any) -> None:
        self.name, self.question = name, QUESTIONS[name]
        self.discount, noise, living_reward = _read_answer(name, answer)
        self.world = read_grid(LAYOUTS / f"{self.question.grid}.grid")
        self.world.setNoise(noise)
        self.world.setLivingReward(living_reward)
        self.places: list[Place] = [s for s in self.world.getStates() if isinstance(s, tuple)]
        self.transitions, self.rewards = _as_arrays(self.world, self.places)

    def best_policy(self) -> Policy:
        world = self.world
        exact = GridValues(world.grid, world.noise, world.livingReward, self.discount, SWEEPS)
        rows = [list(exact.q_values(place).values()) for place in self.places]
        return self.policy(np.array([np.resize(row, len(MOVES)) for row in rows]))

    def policy(self, q: NDArray[Any]) -> Policy:
        """Return each cell's best action. A tie goes to north, west, south, east, in that order."""
        best = q.max(axis=1, keepdims=True)
        choices = (q >= best - 1e-14 * np.abs(best)).argmax(axis=1)
        legal = map(self.world.getPossibleActions, self.places)
        return {
            place: EXIT if EXIT in actions else actions[choice]
            for place, actions, choice in zip(self.places, legal, choices, strict=True)
        }

    def path(self, policy: Policy) -> list[Place]:
        """Follow the policy without slipping, until it exits or comes back to a cell."""
        path = [self.world.getStartState()]
        while policy[path[-1]] != EXIT:
            (x, y), (dx, dy) = path[-1], MOVES[policy[path[-1]]]
            if (x + dx, y + dy) in path or (x + dx, y + dy) not in policy:
                break
            path.append((x + dx, y + dy))
        return path

    def objection(self, policy: Policy) -> str | None:
        """Say how `policy` is not the one that the question asks for."""
        for place, direction in self.question.moves.items():
            if policy[place] != direction:
                return f"at {place} it goes {policy[place]}, and should go {direction}"
        end = self.path(policy)[-1]
        exits = policy[end] == EXIT
        if not self.question.moves and exits:
            return f"it exits at {end}"
        if self.question.exit not in (None, end):
            outcome = f"it exits at {end}" if exits else "it never exits"
            return f"{outcome}, and should exit at {self.question.exit}"
        return None


def _read_answer(name: str, answer: Any) -> tuple[float, float, float]:
    bridge = QUESTIONS[name].grid == "BridgeGrid"
    form = "(discount, noise)" if bridge else "(discount, noise, living reward)"
    parts = answer.tolist() if isinstance(answer, np.ndarray) else answer
    if not (
        isinstance(parts, tuple | list)
        and len(parts) == (2 if bridge else 3)
        and all(isinstance(part, int | float | np.integer | np.floating) for part in parts)
    ):
        raise UsageError(f"{name}() should return the numbers {form}")
    discount, noise, reward = (*parts, 0.0) if bridge else parts
    if not (0 <= discount <= 1 and 0 <= noise <= 1 and abs(reward) <= LARGEST_REWARD):
        raise UsageError(
            f"{name}(): the discount and the noise must be from 0 to 1, and a living reward within"
            f" {LARGEST_REWARD:,.0f} of 0"
        )
    if bridge and not np.isclose((discount, noise), (BRIDGE_DISCOUNT, BRIDGE_NOISE)).any():
        raise UsageError(f"{name}() may change only one of ({BRIDGE_DISCOUNT}, {BRIDGE_NOISE})")
    return float(discount), float(noise), float(reward)


def _as_arrays(world: Gridworld, places: list[Place]) -> tuple[NDArray[Any], NDArray[Any]]:
    transitions = np.zeros((len(places), len(MOVES), len(places)))
    rewards = np.zeros((len(places), len(MOVES)))
    for state, place in enumerate(places):
        for action, name in enumerate(world.getPossibleActions(place)):
            if name == EXIT:
                rewards[state] = world.getReward(place, name, None)
                continue
            rewards[state, action] = world.livingReward
            for after, chance in world.getTransitionStatesAndProbs(place, name):
                transitions[state, action, places.index(after)] = chance
    return transitions, rewards
