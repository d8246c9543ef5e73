"""Campus crossing: a state encoding, a dictionary agent and a reward.

The task is in test_cases/public/campus/handout.md, and the world in rlcourse/worlds/campus.py.
"""

import random
from collections.abc import Hashable, Sequence

from rlcourse.worlds.campus import CROSS_TO_0, CROSS_TO_2, LEFT, RIGHT, WAIT, Campus, View


def encode(view: View, campus: Campus) -> int:
    """Give each view a number of its own, from 0 to campus.observations - 1."""
    # BEGIN SOLUTION q1
    number = view.y // 2 * campus.length + view.x
    number = number * len(campus.places) + view.target
    for is_open in reversed(view.lights):
        number = 2 * number + is_open
    return number
    # END SOLUTION


def encode_relative(view: View, campus: Campus) -> Hashable:
    """Describe the view by what the walker has to decide, the same way on a street of any size."""
    # BEGIN SOLUTION q1
    target = campus.places[view.target]
    must_cross = view.y != target.y
    waypoint = campus.crossings_on_the_way(view)[-1] if must_cross else target.x
    heading = (waypoint > view.x) - (waypoint < view.x)
    if not must_cross:
        return heading
    return heading, view.y, campus.crossing_is_open(view)
    # END SOLUTION


def linear_epsilon(episode: int, episodes: int, start: float = 1.0, end: float = 0.05) -> float:
    """Fall in a straight line from `start` at episode 0 to `end` halfway, and then stay there."""
    # BEGIN SOLUTION q2
    progress = min(1.0, episode / (episodes / 2))
    return start + (end - start) * progress
    # END SOLUTION


class DictAgent:
    """A Q-learner that keeps its values in a dictionary, so a state can be anything hashable.

    Its actions are the numbers from 0 to `actions` - 1.
    """

    def __init__(self, actions: int, alpha: float, gamma: float) -> None:
        self.actions = actions
        self.alpha = alpha
        self.gamma = gamma
        # BEGIN SOLUTION: Set up your dictionary here.
        self.table: dict[Hashable, list[float]] = {}
        # END SOLUTION

    def q_values(self, state: Hashable) -> Sequence[float]:
        """Return Q(state, a) for each action a. They start at 0."""
        # BEGIN SOLUTION q2
        if state not in self.table:
            self.table[state] = [0.0] * self.actions
        return self.table[state]
        # END SOLUTION

    def set_q_values(self, state: Hashable, values: Sequence[float]) -> None:
        """Replace the state's Q-values. This is how a checkpoint is restored."""
        # BEGIN SOLUTION q2
        self.table[state] = list(values)
        # END SOLUTION

    def act(self, state: Hashable, epsilon: float) -> int:
        """With probability epsilon pick any action; otherwise the lowest of the best ones."""
        # BEGIN SOLUTION q2
        if random.random() < epsilon:
            return random.randrange(self.actions)
        row = self.q_values(state)
        return row.index(max(row))
        # END SOLUTION

    def learn(
        self, state: Hashable, action: int, reward: float, next_state: Hashable, terminated: bool
    ) -> float:
        """Update Q(state, action) from one step, and return that step's TD error."""
        # BEGIN SOLUTION q2
        future = 0.0 if terminated else max(self.q_values(next_state))
        row = self.q_values(state)
        td_error = reward + self.gamma * future - row[action]
        row[action] += self.alpha * td_error
        return td_error
        # END SOLUTION


def reward(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Return the reward for one step. The distances are to the target, so 0 means arrival."""
    # BEGIN SOLUTION q3
    effort = 0.01 if action in (LEFT, RIGHT) else 0.0
    # A small weight keeps the starting value of 0 optimistic, so the learner goes on exploring.
    guidance = 0.05 * (old_distance - gamma * new_distance)
    return -0.1 - effort + guidance
    # END SOLUTION
