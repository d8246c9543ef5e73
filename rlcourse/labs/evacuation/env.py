"""The grid evacuation for one learner, in a crowd that follows the greedy rule."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from autograder.launch.withheld import is_present
from autograder.support.errors import UsageError
from rlcourse.envs.rendering import RenderedEnv
from rlcourse.labs.evacuation.rules import Rules
from rlcourse.labs.evacuation.scenario import Scenario, load_scenario
from rlcourse.labs.evacuation.simulation import STEERING, Evacuation, Status
from rlcourse.worlds.floor import WALL, Floor

if TYPE_CHECKING:
    from rlcourse.display.scene import Scene

Observation = NDArray[np.float32]

SIGHT = 2  # cells in each direction
STEP_REWARD = -1.0
EPISODE_STEPS = 100
_WINDOW = 2 * SIGHT + 1
_REFERENCE_RULES = "rlcourse.labs.evacuation.reference"


def shortened(scenario: Scenario, max_steps: int | None = None) -> Scenario:
    """Set a time limit that suits a learner, who may wander where the greedy rule never would."""
    limit = min(scenario.max_steps, EPISODE_STEPS) if max_steps is None else max_steps
    return scenario.changed(max_steps=limit)


def observation_size(floor: Floor) -> int:
    return floor.height + floor.width + 2 * _WINDOW**2


def observe(run: Evacuation, agents: list[int]) -> dict[int, Observation]:
    """Return what each of `agents` sees, in a step in which it is inside or has just left."""
    floor = run.building.floor
    around = np.zeros((2, floor.height + 2 * SIGHT, floor.width + 2 * SIGHT), np.float32)
    around[0] = 1
    around[0, SIGHT:-SIGHT, SIGHT:-SIGHT] = floor.mask(WALL)
    for row, column in run.positions.values():
        around[1, row + SIGHT, column + SIGHT] = 1
    views = {}
    for agent in agents:
        row, column = run.positions.get(agent) or run.leaving[agent]
        place = np.zeros(floor.height + floor.width, np.float32)
        place[[row, floor.height + column]] = 1
        window = around[:, row : row + _WINDOW, column : column + _WINDOW]
        views[agent] = np.concatenate([place, window.ravel()])
    return views


class EvacuationEnv(RenderedEnv[Observation, int | np.integer[Any]]):
    """One agent, drawn at each reset, is yours to steer out.

    Actions: 0 up, 1 right, 2 down, 3 left, 4 wait. The move is made in the agent's turn, nearest
    first as for everyone. If the cell is then a wall or taken, the agent waits.

    Observation: its row and its column, each one-hot, then the walls and the agents in the 5 x 5
    cells around it. Beyond the edge is wall. The distance field is not shown.

    Reward: -1 a step. The episode terminates when the agent leaves. It is truncated after
    `max_steps` (by default 100), or when the run ends otherwise, as `info["status"]` then says.

    `scenario` is a name, a path or a Scenario. `rules` is a finished evacuationLab module; by
    default, the library's own.
    """

    def __init__(
        self,
        scenario: str | Scenario = "offices",
        rules: Rules | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        given = load_scenario(scenario) if isinstance(scenario, str) else scenario
        self.scenario = shortened(given, max_steps)
        self.rules = rules or _reference_rules()
        self.observation_space = Box(0, 1, (observation_size(given.floor),), np.float32)
        self.action_space = Discrete(len(STEERING))
        self.learner = 0
        self._run: Evacuation | None = None

    @property
    def run(self) -> Evacuation:
        if self._run is None:
            raise ResetNeeded("call reset() first")
        return self._run

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._run = Evacuation(self.scenario, self.rules, self.np_random)
        self.learner = int(self.np_random.integers(self.scenario.crowd_size))
        self.show()
        return observe(self.run, [self.learner])[self.learner], self.info()

    def step(
        self, action: int | np.integer[Any]
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self.learner not in self.run.positions:
            raise ResetNeeded("the agent has left; call reset()")
        self.steer({self.learner: action})
        observation = observe(self.run, [self.learner])[self.learner]
        return observation, STEP_REWARD, *self.ending(self.learner), self.info()

    def steer(self, actions: Mapping[int, int | np.integer[Any]]) -> None:
        for action in actions.values():
            self.check_action(action)
        self.run.step({agent: int(action) for agent, action in actions.items()})
        self.show()

    def ending(self, agent: int) -> tuple[bool, bool]:
        """Return whether the agent's episode has terminated, and whether it is truncated."""
        left = agent in self.run.exit_times
        return left, not left and self.run.status is not Status.RUNNING

    def info(self) -> dict[str, Any]:
        return {"status": self.run.status.value, "inside": len(self.run.positions)}

    def scene(self) -> "Scene":
        from rlcourse.labs.evacuation.picture import evacuation_scene

        return evacuation_scene(self.run, marked=self.marked())

    def marked(self) -> int | None:
        """Return the agent whom the picture singles out."""
        return self.learner


def _reference_rules() -> Rules:
    if not is_present(_REFERENCE_RULES):
        raise UsageError(
            "this copy leaves out the greedy rule; pass your evacuationLab module as rules="
        )
    return cast(Rules, import_module(_REFERENCE_RULES))
