"""The part of the checks that runs beside your code. Another process decides what is right."""

import time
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


def seconds_for(lab: ModuleType, name: str, rules: Rules, *arguments: Any) -> float:
    """Return the CPU time of a call, so that slow code is not given more than it can finish."""
    start = time.process_time()
    call(lab, name, rules, *arguments)
    return time.process_time() - start


def replace(lab: ModuleType, name: str, rules: Rules) -> None:
    """Replace a function in one world, so that a mistake in it does not cost points again."""
    next_states, chances, rewards, discount = rules

    def table(values: np.ndarray) -> Any:
        return rewards + discount * (chances * np.asarray(values)[next_states]).sum(axis=2)

    replacements = {
        "q_from_values": lambda mdp, values: table(values),
        "backup": lambda mdp, values: table(values).max(axis=1),
        "improve_policy": lambda mdp, actions, values: table(values).argmax(axis=1),
    }
    setattr(lab, name, replacements[name])


class Rates:
    """Replaces `learning_rate` for the same reason. The last rate holds for all later visits."""

    def __init__(self, rates: list[float]) -> None:
        self.rates, self.was_called = rates, False

    def __call__(self, visits: int) -> float:
        self.was_called = True
        return self.rates[min(int(visits), len(self.rates) - 1)]


def learn(lab: ModuleType, rules: Rules, episodes: int, epsilon: float, seed: int) -> Any:
    mdp = FiniteMDP.from_outcomes(*rules)
    learner = lab.QLearner(mdp.n_states, mdp.n_actions, mdp.discount, epsilon, seed + 1)
    Simulator(mdp, seed).teach(learner, episodes)
    return learner.q
