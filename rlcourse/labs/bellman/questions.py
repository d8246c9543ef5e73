"""The parameter questions: the world that an answer describes, as the lab's sweeps need it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.failures import Failure
from autograder.support.errors import UsageError
from rlcourse.checks.planning.routes import ROUTES, TIE, Place, Policy, read_parameters
from rlcourse.worlds.gridworld import EXIT, MOVES, Gridworld


class Setting:
    """One question's world under an answer, as dense arrays: P[s, a, t] and R[s, a].

    In a numbered cell, all four actions exit.
    """

    def __init__(self, name: str, answer: Any) -> None:
        self.name, self.route = name, ROUTES[name]
        try:
            parameters = read_parameters(self.route, answer, f"{name}()")
        except Failure as failure:
            raise UsageError(str(failure)) from None
        self.discount, self.world = parameters.discount, self.route.world(parameters)
        self.places: list[Place] = [s for s in self.world.getStates() if isinstance(s, tuple)]
        self.transitions, self.rewards = _as_arrays(self.world, self.places)

    def policy(self, q: NDArray[Any]) -> Policy:
        """Return each cell's best action. A tie goes to north, west, south, east, in that order."""
        best = q.max(axis=1, keepdims=True)
        choices = (q >= best - TIE * np.abs(best)).argmax(axis=1)
        legal = map(self.world.getPossibleActions, self.places)
        return {
            place: EXIT if EXIT in actions else actions[choice]
            for place, actions, choice in zip(self.places, legal, choices, strict=True)
        }

    def objection(self, policy: Policy) -> str | None:
        """Say how `policy` is not the one that the question asks for."""
        return self.route.objection(self.world, policy)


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
