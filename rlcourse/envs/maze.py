"""Maze-v0. The maze lab asks students for this `step`, so its download leaves this file out."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlcourse.envs import Table, Transition
from rlcourse.envs.maze_base import DISTANCE_COST, GOAL_REWARD, STEP_COST, MazeBase
from rlcourse.worlds.floor import MOVES, START


class MazeEnv(MazeBase):
    """Actions 0 to 3 go up, right, down and left. A wall or an edge leaves the agent in place.

    The goal pays 1 and terminates the episode. Any other step costs 0.01, and 0.001 for each unit
    of Manhattan distance that is left. The episode is truncated after `max_steps`.
    """

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.check_action(action)
        _, state, reward, terminated = self._transition(self.floor.state(self.position), action)
        self.position = self.floor.cell(state)
        self.steps += 1
        self.show()
        return state, reward, terminated, self.steps >= self.max_steps and not terminated, {}

    @cached_property
    def P(self) -> Table:
        states, actions = range(self.height * self.width), range(len(MOVES))
        return {state: {a: [self._transition(state, a)] for a in actions} for state in states}

    @property
    def initial_state_distrib(self) -> NDArray[np.float64]:
        return self.floor.mask(START).ravel().astype(float)

    def _transition(self, state: int, action: int) -> Transition:
        cell = self.floor.cell(state)
        if cell == self.goal or cell in self.walls:  # nobody acts from these
            return 1.0, state, 0.0, True
        ahead = (cell[0] + MOVES[action][0], cell[1] + MOVES[action][1])
        if ahead == self.goal:
            return 1.0, self.floor.state(ahead), GOAL_REWARD, True
        if self.floor.is_open(ahead):
            cell = ahead
        distance = abs(cell[0] - self.goal[0]) + abs(cell[1] - self.goal[1])
        return 1.0, self.floor.state(cell), -STEP_COST - DISTANCE_COST * distance, False
