"""The maze lab: an environment, an agent, and the loop that brings them together.

The handout states every rule that is graded.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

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
        raise NotImplementedError("MazeEnv.step (q1)")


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
        # Make the table self.q here.

    def greedy_action(self, state: int) -> int:
        """Return the action with the largest Q-value; the lowest one if several tie."""
        raise NotImplementedError("QTableAgent.greedy_action (q2)")

    def choose_action(self, state: int) -> int:
        """Return any action with probability epsilon, and the greedy one otherwise."""
        raise NotImplementedError("QTableAgent.choose_action (q2)")

    def update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """Learn from one step. Nothing follows a step that has terminated its episode."""
        raise NotImplementedError("QTableAgent.update (q2)")

    def decay_epsilon(self) -> None:
        """Explore a little less from now on, but never less than `min_epsilon`."""
        raise NotImplementedError("QTableAgent.decay_epsilon (q2)")


def train(env: gymnasium.Env, agent: QTableAgent, episodes: int) -> list[tuple[float, int, bool]]:
    """Play and learn. Return each episode's (sum of rewards, steps, whether it terminated)."""
    raise NotImplementedError("train (q3)")
