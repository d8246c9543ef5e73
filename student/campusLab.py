"""Campus crossing: a state encoding, a dictionary agent and a reward.

The task is in test_cases/public/campus/handout.md, and the world in rlcourse/worlds/campus.py.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

import random
from collections.abc import Hashable, Sequence

from rlcourse.worlds.campus import CROSS_TO_0, CROSS_TO_2, LEFT, RIGHT, WAIT, Campus, View


def encode(view: View, campus: Campus) -> int:
    """Give each view a number of its own, from 0 to campus.observations - 1."""
    raise NotImplementedError("encode (q1)")


def encode_relative(view: View, campus: Campus) -> Hashable:
    """Describe the view by what the walker has to decide, the same way on a street of any size."""
    raise NotImplementedError("encode_relative (q1)")


def linear_epsilon(episode: int, episodes: int, start: float = 1.0, end: float = 0.05) -> float:
    """Fall in a straight line from `start` at episode 0 to `end` halfway, and then stay there."""
    raise NotImplementedError("linear_epsilon (q2)")


class DictAgent:
    """A Q-learner that keeps its values in a dictionary, so a state can be anything hashable.

    Its actions are the numbers from 0 to `actions` - 1.
    """

    def __init__(self, actions: int, alpha: float, gamma: float) -> None:
        self.actions = actions
        self.alpha = alpha
        self.gamma = gamma
        # Set up your dictionary here.

    def q_values(self, state: Hashable) -> Sequence[float]:
        """Return Q(state, a) for each action a. They start at 0."""
        raise NotImplementedError("DictAgent.q_values (q2)")

    def set_q_values(self, state: Hashable, values: Sequence[float]) -> None:
        """Replace the state's Q-values. This is how a checkpoint is restored."""
        raise NotImplementedError("DictAgent.set_q_values (q2)")

    def act(self, state: Hashable, epsilon: float) -> int:
        """With probability epsilon pick any action; otherwise the lowest of the best ones."""
        raise NotImplementedError("DictAgent.act (q2)")

    def learn(
        self, state: Hashable, action: int, reward: float, next_state: Hashable, terminated: bool
    ) -> float:
        """Update Q(state, action) from one step, and return that step's TD error."""
        raise NotImplementedError("DictAgent.learn (q2)")


def reward(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Return the reward for one step. The distances are to the target, so 0 means arrival."""
    raise NotImplementedError("reward (q3)")
