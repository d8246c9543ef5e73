"""All of the maze environment but `step`, which the maze lab asks you to write."""

from typing import TYPE_CHECKING, Any

from gymnasium.spaces import Discrete

from rlcourse.envs.rendering import RenderedEnv
from rlcourse.worlds.floor import MOVES, Floor, load_floor, require_route

if TYPE_CHECKING:
    from rlcourse.display.scene import Scene

DEFAULT_MAP = "maze8x8"
MAX_STEPS = 200

GOAL_REWARD = 1.0
STEP_COST = 0.01
DISTANCE_COST = 0.001  # for each row and each column that is left between the agent and the goal


class MazeBase(RenderedEnv[int, int]):
    """A walk from S to G. A cell is (row, column), and is observed as width * row + column.

    `map` is a `Floor`, or a map's name or path.
    """

    def __init__(
        self,
        map: Floor | str = DEFAULT_MAP,
        max_steps: int = MAX_STEPS,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.floor = map if isinstance(map, Floor) else require_route(load_floor(map))
        self.height, self.width, self.walls = self.floor.height, self.floor.width, self.floor.walls
        self.start, self.goal = self.floor.starts[0], self.floor.goals[0]
        self.max_steps = max_steps
        self.observation_space = Discrete(self.height * self.width)
        self.action_space = Discrete(len(MOVES))
        self.position = self.start
        self.steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.position = self.start
        self.steps = 0
        self.show()
        return self.floor.state(self.start), {}

    def scene(self) -> "Scene":
        from rlcourse.display.floor_picture import floor_picture
        from rlcourse.display.scene import Scene

        picture = floor_picture(self.floor, [self.position])
        return Scene("Maze", [picture], stats={"Step": str(self.steps)})
