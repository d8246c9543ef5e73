"""What all of the lab's runs have in common, and seeing a run through."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from rlcourse.display.progress import track
from rlcourse.labs.campus.run import Run
from rlcourse.labs.campus.student import Work
from rlcourse.labs.campus.trainers import Task
from rlcourse.worlds.campus import Campus, Integers, Reward
from rlcourse.worlds.campus_rewards import big_tip, plain, reward_table, small_tip

REWARDS = ("plain", "move-cost", "small-tip", "big-tip", "potential", "yours")
SECONDS_BETWEEN_LINES = 10.0


@dataclass(frozen=True)
class Setting:
    campus: Campus
    work: Work
    seed: int = 0
    fast: bool = False

    def run(self, episodes: int, reward: Reward = plain, states: Integers | None = None) -> Run:
        """Return a run that has not begun. Its states are by default those of `encode`."""
        states = self.work.states(self.campus) if states is None else states
        task = Task(self.campus, states, reward_table(self.campus, reward))
        return Run(task, self.work, episodes, self.seed, self.fast)

    def reward(self, name: str) -> Reward:
        """Return one of REWARDS. The two repairs are not in the students' download."""
        if name in ("move-cost", "potential"):
            from rlcourse.solvers.campus_answers import moves_cost_more, potential_bonus

            return moves_cost_more if name == "move-cost" else potential_bonus
        others = {"plain": plain, "small-tip": small_tip, "big-tip": big_tip}
        return others.get(name) or self.work.reward


def complete(run: Run, description: str, after_block: Callable[[], None] = lambda: None) -> Run:
    """Train to the end, with a bar in a terminal and a line now and then in a log file."""
    next_line = monotonic() + SECONDS_BETWEEN_LINES
    for block in track(run.train(), description, run.blocks_left):
        after_block()
        if monotonic() >= next_line and not sys.stderr.isatty():
            next_line = monotonic() + SECONDS_BETWEEN_LINES
            print(
                f"{description}: {block.episode:,} of {run.episodes:,} episodes,"
                f" {block.steps:.1f} steps a trip at epsilon {block.epsilon:.2f}",
                file=sys.stderr,
            )
    return run
