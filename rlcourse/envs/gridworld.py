"""Gridworld-v0: the classic Gridworld, with numbered states and actions."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse.classic.mdp import State
from rlcourse.envs import Table, Transition
from rlcourse.envs.rendering import RenderedEnv
from rlcourse.worlds.gridworld import EXIT, MOVES, TERMINAL_STATE, load_grid

if TYPE_CHECKING:
    from rlcourse.display.scene import Scene

ACTIONS = tuple(MOVES)


class GridworldEnv(RenderedEnv[int, int]):
    """An observation is an index into `states`. Actions 0 to 3 go north, west, south and east.

    In a numbered cell every action exits, which pays the number and terminates the episode.
    """

    def __init__(
        self,
        grid: str = "BookGrid",
        noise: float = 0.2,
        living_reward: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        if not 0 <= noise <= 1:
            raise UsageError(f"the noise must be from 0 to 1, not {noise}")
        self.world = load_grid(grid)
        self.world.setNoise(noise)
        self.world.setLivingReward(living_reward)
        self.states = self.world.getStates()
        self._numbers = {state: number for number, state in enumerate(self.states)}
        self.observation_space = Discrete(len(self.states))
        self.action_space = Discrete(len(ACTIONS))
        self.state = self._start = self.world.getStartState()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self._start
        self.show()
        return self._numbers[self.state], {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.check_action(action)
        outcomes = self._outcomes(self.state, action)
        drawn = self.np_random.choice(len(outcomes), p=[outcome[0] for outcome in outcomes])
        _, number, reward, terminated = outcomes[drawn]
        self.state = self.states[number]
        self.show()
        return number, reward, terminated, False, {}

    @cached_property
    def P(self) -> Table:
        return {
            number: {action: self._outcomes(state, action) for action in range(len(ACTIONS))}
            for state, number in self._numbers.items()
        }

    @property
    def initial_state_distrib(self) -> NDArray[np.float64]:
        return np.array([state == self._start for state in self.states], float)

    def scene(self) -> "Scene":
        from rlcourse.display.gridworld_picture import gridworld_picture
        from rlcourse.display.scene import Scene

        return Scene("Gridworld", [gridworld_picture(self.world, self.state)])

    def _outcomes(self, state: State, action: int) -> list[Transition]:
        world = self.world
        if state == TERMINAL_STATE:
            return [(1.0, self._numbers[state], 0.0, True)]
        name = EXIT if EXIT in world.getPossibleActions(state) else ACTIONS[action]
        return [
            (chance, self._numbers[after], float(world.getReward(state, name, after)), name == EXIT)
            for after, chance in world.getTransitionStatesAndProbs(state, name)
        ]
