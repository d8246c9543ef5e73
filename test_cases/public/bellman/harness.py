"""The part of the checks that runs beside your code. Another process decides what is right."""

from types import ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from rlcourse.labs.bellman.simulator import Simulator
from rlcourse.solvers.mdp import FiniteMDP

# Next states and their chances, as states x actions x outcomes; rewards; the discount.
Rules = tuple[np.ndarray, np.ndarray, np.ndarray, float]


def call(lab: ModuleType, name: str, rules: Rules, *arguments: Any) -> tuple[Any, bool]:
    """Call a function of yours. Return its result, and whether it left its arguments alone."""
    mdp, original = FiniteMDP.from_outcomes(*rules), FiniteMDP.from_outcomes(*rules)
    copies = [np.copy(argument) for argument in arguments]
    result = getattr(lab, name)(mdp, *arguments)
    unchanged = (
        all(map(np.array_equal, arguments, copies))
        and np.array_equal(mdp.rewards, original.rewards)
        and sparse.csr_array(mdp.transitions != original.transitions).nnz == 0
    )
    return result, unchanged


def learner_with(lab: ModuleType, table: np.ndarray, **settings: Any) -> Any:
    learner = lab.QLearner(*table.shape, **settings)
    learner.q[...] = table
    return learner


def set_rates(learner: Any, rates: list[float]) -> None:
    """Replace `learning_rate`, so that a fault in it is not charged again."""
    learner.learning_rate = lambda visits: rates[min(int(visits), len(rates) - 1)]


def choices(learner: Any, state: int, times: int) -> list[Any]:
    return [learner.choose_action(state) for _ in range(times)]


def learn(lab: ModuleType, rules: Rules, episodes: int, epsilon: float, seed: int) -> Any:
    mdp = FiniteMDP.from_outcomes(*rules)
    learner = lab.QLearner(mdp.n_states, mdp.n_actions, mdp.discount, epsilon, seed + 1)
    Simulator(mdp, seed).teach(learner, episodes)
    return learner.q
