"""The student's solvers, with each of their results validated before it is drawn."""

from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse import validation
from rlcourse.solvers.mdp import FiniteMDP, Values
from rlcourse.worlds.floor import Floor

ACCURACY = 1e-9
EPSILON = 0.3


class Planner:
    def __init__(self, lab: ModuleType) -> None:
        self._lab = lab

    def call(self, name: str, *arguments: Any) -> Any:
        return validation.defined(self._lab, name)(*arguments)

    def q_values(self, mdp: FiniteMDP, values: Values) -> Values:
        return self._numbers("q_from_values", mdp.rewards.shape, mdp, values)

    def greedy_policy(self, mdp: FiniteMDP, values: Values) -> Values:
        """Return each state's best action, as the probabilities that `evaluate` takes."""
        policy: Values = np.eye(mdp.n_actions)[self.q_values(mdp, values).argmax(axis=1)]
        return policy

    def backup(self, mdp: FiniteMDP, values: Values) -> Values:
        return self._numbers("backup", (mdp.n_states,), mdp, values)

    def optimum(self, mdp: FiniteMDP, accuracy: float = ACCURACY) -> Values:
        return self._numbers("value_iteration", (mdp.n_states,), mdp, accuracy)

    def evaluate(self, mdp: FiniteMDP, policy: Values) -> Values:
        return self._numbers("evaluate_policy", (mdp.n_states,), mdp, policy)

    def policy_iteration(self, mdp: FiniteMDP) -> list[Values]:
        """Return the values of each round, starting from the policy of action 0."""
        rounds = self.call("policy_iteration", mdp, np.zeros(mdp.n_states, int))
        table = validation.numbers(rounds, (None, 2, mdp.n_states), "policy_iteration's result")
        return list(table[:, 1])

    def learner(self, mdp: FiniteMDP, seed: int) -> Any:
        return self.call("QLearner", mdp.n_states, mdp.n_actions, mdp.discount, EPSILON, seed)

    def _numbers(self, name: str, shape: tuple[int, ...], *arguments: Any) -> Values:
        return validation.numbers(self.call(name, *arguments), shape, f"{name}'s result")


def table_of(learner: Any, mdp: FiniteMDP) -> Values:
    return validation.numbers(learner.q, mdp.rewards.shape, "learner's table q")


def best_actions(q: Values) -> NDArray[np.intp]:
    """Return the lowest of each state's best actions, or -1 where all of them tie."""
    best = q >= q.max(axis=1, keepdims=True) - ACCURACY
    return np.where(best.all(axis=1), -1, best.argmax(axis=1))


def require_solvable(floor: Floor, mdp: FiniteMDP, policy: Values) -> None:
    """Refuse a policy whose linear system has no single solution, and say why."""
    if mdp.discount < 1:
        return
    ends = replace(mdp, rewards=np.where(policy > 0, mdp.rewards, -np.inf)).can_end()
    if not ends.all():
        raise UsageError(
            f"the linear system is singular: from {floor.cell(int(ends.argmin()))} this policy"
            " never reaches the goal, so with discount 1 its cost has no end"
        )
