"""What every class of classic test has."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.expect import show
from autograder.failures import Failure, StudentError
from autograder.judge.proxy import Student
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.worlds.gridworld import Cell

PLANNING, LEARNING, ANALYSIS = "valueIterationAgents", "qlearningAgents", "analysis"
MODEL = "model"
HARNESS = "rlcourse.classic_tests.harness"


class ClassicTest(ABC):
    """One .test file. Its constructor reads every key, so that no mistake waits for a student."""

    title: str  # what it checks, for the report
    modules: tuple[str, ...]  # the student's files that it loads
    preload: tuple[str, ...] = ()  # library modules that only this class of test needs
    seconds = 30  # of CPU time, which is many times what slow solutions take
    points = 0  # the most that it awards in a PartialCreditQuestion
    extra_points = 0  # how many of those it can do without, and still print PASS

    def __init__(self, file: ClassicFile) -> None:
        self.file = file

    @property
    def solution_path(self) -> Path:
        return self.file.path.with_suffix(".solution")

    def files(self) -> list[Path]:
        """Return the course's files that this test needs."""
        return [self.file.path, self.solution_path]

    def read_solution(self) -> None:
        """Read the .solution file, which every test must have, even if it is empty."""
        self.solution = ClassicFile(self.solution_path)

    def make_solution(self, student: Student) -> str:
        """Return the text of the .solution file that this code would pass."""
        return "# This test needs no solution.\n"

    @abstractmethod
    def run(self, student: Student, rng: random.Random) -> None:
        """Raise a Failure unless the code passes. A StudentError ends the whole question."""


class ShortOfPoints(Failure):
    """A test that awards points has awarded fewer than it could. Quirk: it counts as passed."""

    def __init__(self, points: int, most: int, story: str) -> None:
        super().__init__(f"{story}\nThat gives {points} of {most} points.")
        self.awarded: int = points


def world_in_worker(
    student: Student, rows: Sequence[Sequence[Cell]], noise: float, living_reward: float
) -> Any:
    """Return a Gridworld that the student's agent can be given."""
    world = student.library("rlcourse.worlds.gridworld").Gridworld(rows)
    world.setNoise(noise)
    world.setLivingReward(living_reward)
    return world


def action_word(action: object, call: object) -> str | None:
    """Return what `call` gave, if that can be an action or the lack of one."""
    if action is None or isinstance(action, str):
        return action
    raise StudentError(f"{call} returned {show(action)}, which is neither an action nor None.")
