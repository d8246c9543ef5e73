"""The Bellman lab: three ways to solve a world whose rules are known, and one to learn it.

An `mdp` numbers its states and its actions from 0, and has these:
    mdp.n_states, mdp.n_actions
    mdp.discount       gamma
    mdp.rewards        an array: [s, a] is the expected reward R(s, a)
    mdp.transitions    a scipy.sparse array: [s * n_actions + a, t] is the probability P(t | s, a)

The handout states every rule that is graded.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from rlcourse.solvers.mdp import FiniteMDP

# Question 1: value iteration


def q_from_values(mdp: FiniteMDP, values: np.ndarray) -> np.ndarray:
    """Look one step ahead of `values`, and return Q as states x actions."""
    # BEGIN SOLUTION q1
    expected_next = (mdp.transitions @ values).reshape(mdp.n_states, mdp.n_actions)
    return mdp.rewards + mdp.discount * expected_next
    # END SOLUTION


def backup(mdp: FiniteMDP, values: np.ndarray) -> np.ndarray:
    """Return the values after one sweep. Each is worked out from the old values alone."""
    # BEGIN SOLUTION q1
    return q_from_values(mdp, values).max(axis=1)
    # END SOLUTION


def value_iteration(mdp: FiniteMDP, accuracy: float) -> np.ndarray:
    """Return values that are within `accuracy` of V* in every state."""
    # BEGIN SOLUTION q1
    values = np.zeros(mdp.n_states)
    while True:
        new_values = backup(mdp, values)
        change = np.abs(new_values - values).max()
        values = new_values
        if change * mdp.discount <= accuracy * (1 - mdp.discount):
            return values
    # END SOLUTION


# Question 2: policy evaluation


def evaluate_policy(mdp: FiniteMDP, policy: np.ndarray) -> np.ndarray:
    """Return a policy's exact values. `policy[s, a]` is the probability that it takes a in s."""
    # BEGIN SOLUTION q2
    transitions = sum(
        sparse.diags(policy[:, action]) @ mdp.transitions[action :: mdp.n_actions]
        for action in range(mdp.n_actions)
    )
    rewards = (policy * mdp.rewards).sum(axis=1)
    system = sparse.identity(mdp.n_states) - mdp.discount * transitions
    return spsolve(system.tocsc(), rewards)
    # END SOLUTION


# Question 3: policy iteration


def as_probabilities(mdp: FiniteMDP, actions: np.ndarray) -> np.ndarray:
    """Turn an action for each state into the form that `evaluate_policy` takes."""
    return np.eye(mdp.n_actions)[actions]


def improve_policy(mdp: FiniteMDP, actions: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each state's best action under `values`; its old one unless that gains over 1e-9."""
    # BEGIN SOLUTION q3
    q = q_from_values(mdp, values)
    gain = q.max(axis=1) - q[np.arange(mdp.n_states), actions]
    return np.where(gain > 1e-9, q.argmax(axis=1), actions)
    # END SOLUTION


def policy_iteration(mdp: FiniteMDP, actions: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Evaluate and improve until nothing changes. Return (actions, their values) of each round."""
    # BEGIN SOLUTION q3
    rounds = []
    while True:
        values = evaluate_policy(mdp, as_probabilities(mdp, actions))
        rounds.append((actions, values))
        improved = improve_policy(mdp, actions, values)
        if np.array_equal(improved, actions):
            return rounds
        actions = improved
    # END SOLUTION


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
        # BEGIN SOLUTION q4
        return visits**-0.7
        # END SOLUTION

    def update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """Count the visit, and learn from the step at the rate that `learning_rate` gives."""
        # BEGIN SOLUTION q4
        self.visits[state, action] += 1
        alpha = self.learning_rate(self.visits[state, action])
        target = reward if terminated else reward + self.discount * self.q[next_state].max()
        self.q[state, action] += alpha * (target - self.q[state, action])
        # END SOLUTION

    def choose_action(self, state: int) -> int:
        """Return any action with probability epsilon, and a best one otherwise."""
        # BEGIN SOLUTION q4
        explores = self.rng.random() < self.epsilon
        return int(self.rng.integers(self.n_actions) if explores else self.q[state].argmax())
        # END SOLUTION


# Question 5: choosing the world's parameters


def cross_the_bridge() -> tuple[float, float]:
    """Return (discount, noise). Change only one of (0.9, 0.2)."""
    # BEGIN SOLUTION q5
    return 0.9, 0.01
    # END SOLUTION


def near_exit_by_the_cliff() -> tuple[float, float, float]:
    """Return (discount, noise, living reward), as in the four that follow."""
    # BEGIN SOLUTION q5
    return 0.2, 0.0, 0.0
    # END SOLUTION


def near_exit_the_safe_way() -> tuple[float, float, float]:
    # BEGIN SOLUTION q5
    return 0.3, 0.2, 0.0
    # END SOLUTION


def far_exit_by_the_cliff() -> tuple[float, float, float]:
    # BEGIN SOLUTION q5
    return 0.9, 0.0, 0.0
    # END SOLUTION


def far_exit_the_safe_way() -> tuple[float, float, float]:
    # BEGIN SOLUTION q5
    return 0.9, 0.2, 0.0
    # END SOLUTION


def never_exit() -> tuple[float, float, float]:
    # BEGIN SOLUTION q5
    return 0.9, 0.0, 2.0
    # END SOLUTION
