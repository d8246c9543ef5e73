"""The Bellman lab: three ways to solve a world whose rules are known, and one to learn it.

An `mdp` numbers its states and its actions from 0, and has these:
    mdp.n_states, mdp.n_actions
    mdp.discount       gamma
    mdp.rewards        an array: [s, a] is the expected reward R(s, a)
    mdp.transitions    a scipy.sparse array: [s * n_actions + a, t] is the probability P(t | s, a)

The handout states every rule that is graded.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from rlcourse.solvers.mdp import FiniteMDP

# Question 1: value iteration


def q_from_values(mdp: FiniteMDP, values: np.ndarray) -> np.ndarray:
    """Look one step ahead of `values`, and return Q as states x actions."""
    raise NotImplementedError("q_from_values (q1)")


def backup(mdp: FiniteMDP, values: np.ndarray) -> np.ndarray:
    """Return the values after one sweep. Each is worked out from the old values alone."""
    raise NotImplementedError("backup (q1)")


def value_iteration(mdp: FiniteMDP, accuracy: float) -> np.ndarray:
    """Return values that are within `accuracy` of V* in every state."""
    raise NotImplementedError("value_iteration (q1)")


# Question 2: policy evaluation


def evaluate_policy(mdp: FiniteMDP, policy: np.ndarray) -> np.ndarray:
    """Return a policy's exact values. `policy[s, a]` is the probability that it takes a in s."""
    raise NotImplementedError("evaluate_policy (q2)")


# Question 3: policy iteration


def as_probabilities(mdp: FiniteMDP, actions: np.ndarray) -> np.ndarray:
    """Turn an action for each state into the form that `evaluate_policy` takes."""
    return np.eye(mdp.n_actions)[actions]


def improve_policy(mdp: FiniteMDP, actions: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each state's best action under `values`; its old one unless that gains over 1e-9."""
    raise NotImplementedError("improve_policy (q3)")


def policy_iteration(mdp: FiniteMDP, actions: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Evaluate and improve until nothing changes. Return (actions, their values) of each round."""
    raise NotImplementedError("policy_iteration (q3)")


# Question 4: Q-learning


class QLearner:
    """Q-learning with a learning rate that falls, so that the noise averages out."""

    def __init__(
        self, n_states: int, n_actions: int, discount: float, epsilon: float, seed: int
    ) -> None:
        self.n_actions, self.discount, self.epsilon = n_actions, discount, epsilon
        shape = (n_states, n_actions)
        self.q, self.visits = np.zeros(shape), np.zeros(shape, dtype=int)
        self.rng = np.random.default_rng(seed)

    def learning_rate(self, visits: int) -> float:
        """Return alpha for the update that is a pair's `visits`-th, counting from 1."""
        raise NotImplementedError("QLearner.learning_rate (q4)")

    def update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """Count the visit, and learn from the step at the rate that `learning_rate` gives."""
        raise NotImplementedError("QLearner.update (q4)")

    def choose_action(self, state: int) -> int:
        """Return any action with probability epsilon, and a best one otherwise."""
        raise NotImplementedError("QLearner.choose_action (q4)")


# Question 5: choosing the world's parameters


def cross_the_bridge() -> tuple[float, float]:
    """Return (discount, noise). Change only one of (0.9, 0.2)."""
    raise NotImplementedError("cross_the_bridge (q5)")


def near_exit_by_the_cliff() -> tuple[float, float, float]:
    """Return (discount, noise, living reward), as in the four that follow."""
    raise NotImplementedError("near_exit_by_the_cliff (q5)")


def near_exit_the_safe_way() -> tuple[float, float, float]:
    raise NotImplementedError("near_exit_the_safe_way (q5)")


def far_exit_by_the_cliff() -> tuple[float, float, float]:
    raise NotImplementedError("far_exit_by_the_cliff (q5)")


def far_exit_the_safe_way() -> tuple[float, float, float]:
    raise NotImplementedError("far_exit_the_safe_way (q5)")


def never_exit() -> tuple[float, float, float]:
    raise NotImplementedError("never_exit (q5)")
