"""Running the student's environment, agent and loop together, and saving their Q-table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse import validation
from rlcourse.display.progress import track
from rlcourse.labs.maze.exact import Rules
from rlcourse.labs.storage import load_arrays, save_arrays
from rlcourse.worlds.floor import MOVES, OPEN, Cell, Floor

KIND = "maze Q-table"


@dataclass(frozen=True)
class Settings:
    floor: Floor
    episodes: int
    max_steps: int
    seed: int
    agent: dict[str, float]  # alpha, gamma and epsilon


class Walk(NamedTuple):
    trail: list[Cell]
    total_reward: float
    arrived: bool


class Supervised(gymnasium.Wrapper[int, int, int, int]):
    """Keeps the episode's trail, and stops a loop or an environment that would never end."""

    def __init__(self, env: Any, settings: Settings) -> None:
        super().__init__(env)
        self.floor, self.max_steps = settings.floor, settings.max_steps
        self.trail: list[Cell] = [self.floor.starts[0]]
        self.total_reward, self.arrived, self.over = 0.0, False, True
        self.on_step: Callable[[], None] = lambda: None

    def reset(self, **options: Any) -> tuple[int, dict[str, Any]]:
        self.trail, self.total_reward, self.over = [self.floor.starts[0]], 0.0, False
        return self.env.reset(**options)

    def step(self, action: int) -> Any:
        if self.over:
            raise UsageError("your train takes a step after its episode is over, without a reset")
        result = self.env.step(validation.index(action, len(MOVES), "agent's action"))
        if not isinstance(result, tuple | list) or len(result) != 5:
            raise validation.wrong_answer("step's result", result, "five values")
        observation, reward, terminated, truncated, _ = result
        if not isinstance(reward, Real):
            raise validation.wrong_answer("step's reward", reward, "a number")
        cells = self.floor.height * self.floor.width
        self.trail.append(
            self.floor.cell(validation.index(observation, cells, "step's observation"))
        )
        self.total_reward += float(reward)
        self.arrived, self.over = bool(terminated), bool(terminated or truncated)
        if len(self.trail) > self.max_steps and not self.over:
            raise UsageError(
                f"your step has not truncated the episode after {self.max_steps} steps"
            )
        self.on_step()
        return result


class Trainer:
    def __init__(self, lab: ModuleType, settings: Settings) -> None:
        self._make_env = validation.defined(lab, "MazeEnv")
        make_agent = validation.defined(lab, "QTableAgent")
        self._train = validation.defined(lab, "train")
        self.settings, self.floor = settings, settings.floor
        self._shape = (self.floor.height * self.floor.width, len(MOVES))
        self.env = Supervised(self._make_env(self.floor, settings.max_steps), settings)
        self.agent = make_agent(*self._shape, seed=settings.seed, **settings.agent)
        # A stream of its own, or the random walker would retrace the agent's first episode.
        self._rng = np.random.default_rng([settings.seed, 1])

    @property
    def q(self) -> NDArray[Any]:
        """A copy of the agent's table."""
        return validation.numbers(getattr(self.agent, "q", None), self._shape, "agent's table q")

    @cached_property
    def rules(self) -> Rules:
        """What the student's `step` does, found by trying every action in every open cell."""
        floor = self.floor
        probe = Supervised(self._make_env(floor, self.settings.max_steps), self.settings)
        maze: Any = probe.env
        next_states = np.indices(self._shape, np.int32)[0]
        rewards = np.zeros(self._shape)
        for cell in track((*floor.starts, *floor.find(OPEN)), "Trying your step in every cell"):
            for action in range(len(MOVES)):
                probe.reset()
                maze.position, index = cell, (floor.state(cell), action)
                next_states[index], rewards[index] = probe.step(action)[:2]
        rules = Rules(
            next_states, rewards, floor.state(floor.starts[0]), floor.state(floor.goals[0])
        )
        if rules.shortest_path() == np.inf:
            raise UsageError(f"with your step, no actions lead to the goal of {floor.name}")
        return rules

    def train(self, episodes: int) -> NDArray[Any]:
        """Train on, and return a row for each episode: its return, steps and success."""
        history = self._train(self.env, self.agent, episodes)
        return validation.numbers(history, (episodes, 3), "train's result")

    def greedy_walk(self) -> Walk:
        return self._walk(self.agent.greedy_action)

    def random_walk(self) -> Walk:
        return self._walk(lambda state: int(self._rng.integers(len(MOVES))))

    def _walk(self, policy: Callable[[int], int]) -> Walk:
        state, _ = self.env.reset()
        while not self.env.over:
            state = self.env.step(policy(state))[0]
        return Walk(self.env.trail, self.env.total_reward, self.env.arrived)


def save_table(path: Path, floor: Floor, q: NDArray[Any]) -> None:
    save_arrays(path, KIND, {"q": q, "map": floor.rows, "map_name": floor.name})


def load_table(path: Path, floor: Floor) -> NDArray[Any]:
    saved = load_arrays(path, KIND, ("q", "map", "map_name"))
    if saved["map"].tolist() != list(floor.rows):
        name = str(saved["map_name"])[:80]
        which = f"an earlier or another {name}" if name == floor.name else name
        raise UsageError(
            f"{path} belongs to another map: it was learned on {which}; name that with --map"
        )
    q = saved["q"]
    shape = (floor.height * floor.width, len(MOVES))
    if q.shape != shape or q.dtype.kind != "f" or not np.isfinite(q).all():
        raise UsageError(f"{path} is damaged: q should hold {shape[0]} x {shape[1]} finite numbers")
    return q
