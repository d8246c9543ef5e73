"""Running every setting with every seed, on all cores or on a cluster."""

from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from autograder.errors import UsageError
from autograder.parallel import run_tasks
from autograder.source import describe_error
from rlcourse.display.progress import track
from rlcourse.loader import load_student_file
from rlcourse.worlds.crowd.evacuation import Evacuation, Outcome, ProjectedStep
from rlcourse.worlds.crowd.quadratic import SolverFailed
from rlcourse.worlds.crowd.scenario import Scenario

STUDENT_FILE = "crowdLab.py"


class StudentFault(Exception):
    """The student's step raised an exception, which the message describes."""


class Runner(NamedTuple):
    """How to run. `source` is the student's file as text, since a cluster may not see our disk."""

    source: str | None  # None for the library's step
    seeds: Sequence[int]
    jobs: int = 1
    scheduler: str | None = None

    def start(self, scenario: Scenario) -> Evacuation:
        """Return the run with the first seed, to be stepped here."""
        return _start(self.source, scenario, self.seeds[0])

    def outcomes(self, scenarios: Collection[Scenario]) -> dict[Scenario, list[Outcome] | str]:
        """Return each scenario's outcomes, in the order of the seeds, or why it cannot be run."""
        # The largest go first, so that no core is left alone with one at the end.
        ordered = sorted(scenarios, key=lambda scenario: -scenario.size / scenario.time_step)
        tasks = [(scenario, seed) for scenario in ordered for seed in self.seeds]
        ended = run_tasks(
            partial(_evacuate, self.source), tasks, jobs=self.jobs, scheduler=self.scheduler
        )
        answers = dict(track(ended, "Evacuating", len(tasks)))
        return {each: _all_or_why([answers[each, seed] for seed in self.seeds]) for each in ordered}


def library_step() -> ProjectedStep:
    from rlcourse.solvers.crowd import projected_step  # students' downloads leave it out

    return projected_step


def _all_or_why(answers: list[Outcome | str]) -> list[Outcome] | str:
    outcomes = [answer for answer in answers if not isinstance(answer, str)]
    return next((answer for answer in answers if isinstance(answer, str)), outcomes)


def _start(source: str | None, scenario: Scenario, seed: int) -> Evacuation:
    step = library_step() if source is None else partial(_student_step, _load(source))
    return Evacuation(scenario, step, np.random.default_rng(seed))


def _evacuate(source: str | None, task: tuple[Scenario, int]) -> Outcome | str:
    try:
        evacuation = _start(source, *task)
    except UsageError as refusal:
        return str(refusal)
    return evacuation.run()


@lru_cache(maxsize=1)
def _load(source: str) -> ModuleType:
    with TemporaryDirectory() as folder:
        path = Path(folder, STUDENT_FILE)
        path.write_text(source, encoding="utf-8")
        return load_student_file(path)


def _student_step(module: ModuleType, *arguments: Any) -> Any:
    try:
        return module.projected_step(*arguments)
    except SolverFailed:
        raise
    except Exception as error:  # described here, since its frames cannot leave this process
        raise StudentFault(describe_error(error, [str(module.__file__)])) from None
