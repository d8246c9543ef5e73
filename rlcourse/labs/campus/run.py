"""One training run, block by block."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlcourse.labs.campus.student import Work
from rlcourse.labs.campus.trainers import AgentTrainer, CompiledTrainer, Task, Trainer
from rlcourse.solvers.campus_trips import Trips, expected_trips
from rlcourse.worlds.campus import Integers

_BLOCKS = 100
_LARGEST_BLOCK = 10_000


class Block(NamedTuple):
    """Means over the episodes up to `episode`, since the block before."""

    episode: int
    epsilon: float
    reward: float
    steps: float
    arrival: float
    td_error: float  # absolute, per step


class Run:
    """Each block is seeded afresh, so the Q-table and the log are all that resuming needs."""

    def __init__(self, task: Task, work: Work, episodes: int, seed: int, fast: bool) -> None:
        self.task, self.episodes = task, episodes
        self.trainer: Trainer = CompiledTrainer(task) if fast else AgentTrainer(task, work)
        self.log: list[Block] = []
        self._work, self._seed = work, seed
        self._starts = range(0, episodes, min(_LARGEST_BLOCK, -(-episodes // _BLOCKS)))

    @property
    def blocks_left(self) -> int:
        return len(self._starts) - len(self.log)

    def train(self) -> Iterator[Block]:
        """Train to the end, pausing after each block."""
        for first in self._starts[len(self.log) :]:
            block = range(first, min(first + self._starts.step, self.episodes))
            epsilons = self._work.epsilons(block, self.episodes)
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
