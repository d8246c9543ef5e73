"""One training run: its blocks of episodes, its settings, and its checkpoint file."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np

from autograder.support.errors import UsageError
from rlcourse.display.progress import track
from rlcourse.labs.campus.reward_functions import big_tip, plain, reward_table, small_tip
from rlcourse.labs.campus.solver import Trips, expected_trips
from rlcourse.labs.campus.trainers import AgentTrainer, CompiledTrainer, StudentLab, Task, Trainer
from rlcourse.labs.helper import is_helper
from rlcourse.labs.storage import load_arrays, save_arrays
from rlcourse.worlds.campus import Campus, Integers, Reward

_BLOCKS = 100
_LARGEST_BLOCK = 10_000

REWARDS = ("plain", "move-cost", "small-tip", "big-tip", "potential", "yours")
SECONDS_BETWEEN_LINES = 10.0

KIND = "campus checkpoint"
SECONDS_BETWEEN_SAVES = 5.0

# What must be the same for a run to go on exactly as it would have, and how a change is told.
_CHANGES = {
    "map": "belongs to another map",
    "episodes": "is from a run with --episodes {}",
    "seed": "is from a run with --seed {}",
    "reward": "is from a run with --reward {}",
    "trainer": "is from a run {}",
    "code": "was made by another version of campusLab.py",
}


class Block(NamedTuple):
    """Means over the episodes up to `episode`, since the block before."""

    episode: int
    epsilon: float
    reward: float
    steps: float
    arrival: float
    td_error: float  # absolute, per step


class Run:
    """Each block has its own seed, so the Q-table and the log are all that resuming needs."""

    def __init__(
        self, task: Task, student: StudentLab, episodes: int, seed: int, fast: bool
    ) -> None:
        self.task, self.episodes = task, episodes
        self.trainer: Trainer = CompiledTrainer(task) if fast else AgentTrainer(task, student)
        self.log: list[Block] = []
        self._student, self._seed = student, seed
        self._starts = range(0, episodes, min(_LARGEST_BLOCK, -(-episodes // _BLOCKS)))

    @property
    def blocks_left(self) -> int:
        return len(self._starts) - len(self.log)

    def train(self) -> Iterator[Block]:
        """Train to the end, pausing after each block."""
        for first in self._starts[len(self.log) :]:
            block = range(first, min(first + self._starts.step, self.episodes))
            epsilons = self._student.epsilons(block, self.episodes)
            rng = np.random.default_rng([self._seed, first])
            reward, steps, arrivals, error = self.trainer.train(epsilons, rng)
            means = (
                total / len(block) for total in (epsilons.sum().item(), reward, steps, arrivals)
            )
            self.log.append(Block._make((block.stop, *means, error / steps)))
            yield self.log[-1]

    def policy(self) -> Integers:
        """Return the greedy policy as it stands."""
        actions: Integers = self.trainer.q_table().argmax(axis=1)
        return actions[self.task.states]

    def trips(self) -> Trips:
        return expected_trips(self.task.campus, self.policy())


@dataclass(frozen=True)
class Setting:
    campus: Campus
    student: StudentLab
    seed: int = 0
    fast: bool = False

    def run(self, episodes: int, reward: Reward = plain, states: Integers | None = None) -> Run:
        """Return a run that has not begun. Its states are by default those of `encode`."""
        states = self.student.states(self.campus) if states is None else states
        task = Task(self.campus, states, reward_table(self.campus, reward))
        return Run(task, self.student, episodes, self.seed, self.fast)

    def reward(self, name: str) -> Reward:
        """Return one of REWARDS. The two repairs are not in the students' download."""
        if name in ("move-cost", "potential"):
            from rlcourse.labs.campus.reference import moves_cost_more, potential_bonus

            return moves_cost_more if name == "move-cost" else potential_bonus
        others = {"plain": plain, "small-tip": small_tip, "big-tip": big_tip}
        return others.get(name) or self.student.reward


def complete(run: Run, description: str, after_block: Callable[[], None] = lambda: None) -> Run:
    """Train to the end, with a bar in a terminal and a line now and then in a log file."""
    next_line = monotonic() + SECONDS_BETWEEN_LINES
    for block in track(run.train(), description, run.blocks_left):
        after_block()
        if monotonic() >= next_line and not sys.stderr.isatty() and not is_helper():
            next_line = monotonic() + SECONDS_BETWEEN_LINES
            print(
                f"{description}: {block.episode:,} of {run.episodes:,} episodes,"
                f" {block.steps:.1f} steps a trip at epsilon {block.epsilon:.2f}",
                file=sys.stderr,
            )
    return run


class Checkpoint:
    """The file that keeps one run. `identity` has a value for each key of `_CHANGES`."""

    def __init__(self, path: Path, run: Run, identity: Mapping[str, str]) -> None:
        self.path, self._run, self._identity = path, run, identity
        if path.exists():
            self._resume()
        self._save()  # so that a file which cannot be written is refused before the work

    def save_if_due(self) -> None:
        """Save if it is time to, or if the run is over. Call it between blocks."""
        if monotonic() >= self._next_save or not self._run.blocks_left:
            self._save()

    def _save(self) -> None:
        log = np.array(self._run.log, float).reshape(-1, len(Block._fields))
        save_arrays(
            self.path, KIND, {**self._identity, "q": self._run.trainer.q_table(), "log": log}
        )
        self._next_save = monotonic() + SECONDS_BETWEEN_SAVES

    def _resume(self) -> None:
        saved = load_arrays(self.path, KIND, [*_CHANGES, "q", "log"])
        for key, change in _CHANGES.items():
            if str(saved[key]) != self._identity[key]:
                raise UsageError(
                    f"{self.path} {change.format(str(saved[key])[:40])};"
                    " to start again, name another file"
                )
        q, log = saved["q"], saved["log"]
        if (
            (q.shape, log.shape[1:]) != (self._run.task.q_shape, (len(Block._fields),))
            or len(log) > self._run.blocks_left
            or not all(array.dtype == float and np.isfinite(array).all() for array in (q, log))
        ):
            raise UsageError(f"{self.path} is damaged: its tables do not fit this run")
        self._run.trainer.restore(q)
        self._run.log = [Block(int(episode), *means) for episode, *means in log.tolist()]
