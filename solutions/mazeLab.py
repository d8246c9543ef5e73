"""The maze lab: an environment, an agent, and the loop that brings them together.

The handout states every rule that is graded.
"""

from typing import Any

import gymnasium
import numpy as np

from rlcourse.envs.maze_base import MazeBase

# What actions 0 to 3 (up, right, down, left) add to (row, column).
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))


class MazeEnv(MazeBase):
    """A walk through a maze. A cell is (row, column), with (0, 0) at the top left.

    It inherits `reset`, and these:
        self.height, self.width   the number of rows and of columns
        self.walls                the set of cells that are walls
        self.goal                 the cell to reach
        self.max_steps            the most steps that an episode may take
        self.position             the agent's cell; `reset` puts it at the start
        self.steps                the steps taken in this episode; `reset` sets it to 0
    """

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Make one move, and return (observation, reward, terminated, truncated, info)."""
        # BEGIN SOLUTION q1
        row = self.position[0] + MOVES[action][0]
        column = self.position[1] + MOVES[action][1]
        inside = 0 <= row < self.height and 0 <= column < self.width
        if inside and (row, column) not in self.walls:
            self.position = (row, column)
        self.steps += 1

        row, column = self.position
        terminated = self.position == self.goal
        truncated = self.steps >= self.max_steps
        distance = abs(row - self.goal[0]) + abs(column - self.goal[1])
        reward = 1.0 if terminated else -0.01 - 0.001 * distance
        return self.width * row + column, reward, terminated, truncated, {}
        # END SOLUTION


class QTableAgent:
    """Q-learning with a numpy table: `self.q[state, action]`."""

    def __init__(
        self,
        n_states: int,
        n_actions: int,
        alpha: float = 0.1,
        gamma: float = 0.99,
        epsilon: float = 1.0,
        epsilon_decay: float = 0.995,
        min_epsilon: float = 0.05,
        seed: int | None = None,
    ) -> None:
        self.n_states, self.n_actions = n_states, n_actions
        self.alpha, self.gamma = alpha, gamma
        self.epsilon, self.epsilon_decay, self.min_epsilon = epsilon, epsilon_decay, min_epsilon
        self.rng = np.random.default_rng(seed)
        # BEGIN SOLUTION: Make the table self.q here.
        self.q = np.zeros((n_states, n_actions))
        # END SOLUTION

    def greedy_action(self, state: int) -> int:
        """Return the action with the largest Q-value; the lowest one if several tie."""
        # BEGIN SOLUTION q2
        return int(self.q[state].argmax())
        # END SOLUTION

    def choose_action(self, state: int) -> int:
        """Return any action with probability epsilon, and the greedy one otherwise."""
        # BEGIN SOLUTION q2
        if self.rng.random() < self.epsilon:
            return int(self.rng.integers(self.n_actions))
        return self.greedy_action(state)
        # END SOLUTION

    def update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """Learn from one step. Nothing follows a step that has terminated its episode."""
        # BEGIN SOLUTION q2
        future = 0.0 if terminated else self.q[next_state].max()
        target = reward + self.gamma * future
        self.q[state, action] += self.alpha * (target - self.q[state, action])
        # END SOLUTION

    def decay_epsilon(self) -> None:
        """Explore a little less from now on, but never less than `min_epsilon`."""
        # BEGIN SOLUTION q2
        self.epsilon = max(self.min_epsilon, self.epsilon * self.epsilon_decay)
        # END SOLUTION


def train(env: gymnasium.Env, agent: QTableAgent, episodes: int) -> list[tuple[float, int, bool]]:
    """Play and learn. Return each episode's (sum of rewards, steps, whether it terminated)."""
    # BEGIN SOLUTION q3
    history = []
    for _ in range(episodes):
        state, _ = env.reset()
        total, steps, done = 0.0, 0, False
        while not done:
            action = agent.choose_action(state)
            next_state, reward, terminated, truncated, _ = env.step(action)
            agent.update(state, action, reward, next_state, terminated)
            state = next_state
            total += reward
            steps += 1
            done = terminated or truncated
        agent.decay_epsilon()
        history.append((total, steps, terminated))
    return history
    # END SOLUTION
