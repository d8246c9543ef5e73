"""Running every setting with every seed, on all cores or on a cluster, and summing the runs up."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple, get_args

import numpy as np

from autograder.submission.source import describe_error
from autograder.support.errors import UsageError
from autograder.support.parallel import run_tasks
from rlcourse.display.progress import track
from rlcourse.labs.crowd.scenario import Scenario
from rlcourse.labs.crowd.simulation import Evacuation, ProjectedStep, RunSummary, Status
from rlcourse.labs.estimates import Estimate, cells, mean, percent, percentage
from rlcourse.labs.output import Output, print_table
from rlcourse.loader import load_student_file
from rlcourse.worlds.crowd.quadratic import SolverFailed

STUDENT_FILE = "crowdLab.py"

STATUSES: tuple[str, ...] = get_args(Status)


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

    def outcomes(self, scenarios: Collection[Scenario]) -> dict[Scenario, list[RunSummary] | str]:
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


def _all_or_why(answers: list[RunSummary | str]) -> list[RunSummary] | str:
    outcomes = [answer for answer in answers if not isinstance(answer, str)]
    return next((answer for answer in answers if isinstance(answer, str)), outcomes)


def _start(source: str | None, scenario: Scenario, seed: int) -> Evacuation:
    step = library_step() if source is None else partial(_student_step, _load(source))
    return Evacuation(scenario, step, np.random.default_rng(seed))


def _evacuate(source: str | None, task: tuple[Scenario, int]) -> RunSummary | str:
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


class Result(NamedTuple):
    """A setting, and how it ended with each seed."""

    series: str
    x: float
    scenario: Scenario
    outcomes: Sequence[RunSummary]

    @property
    def evacuated(self) -> list[RunSummary]:
        return [outcome for outcome in self.outcomes if outcome.status == "evacuated"]

    @property
    def endings(self) -> Counter[str]:
        return Counter(outcome.status for outcome in self.outcomes)

    def time(self) -> Estimate:
        return mean(outcome.time for outcome in self.evacuated)

    def jam_rate(self) -> Estimate:
        """A run that the solver failed says nothing about the crowd, so it is left out."""
        endings = self.endings
        return percentage(endings["jammed"], endings.total() - endings["solver failed"])

    def peak_pressure(self) -> Estimate:
        return mean(outcome.exit_pressure.max() for outcome in self.outcomes if outcome.steps)

    def exit_time(self, kind: int) -> Estimate:
        """When an agent of this kind leaves, on average, in the runs that everyone left."""
        times = (outcome.exit_times[outcome.kinds == kind] for outcome in self.evacuated)
        return mean(each.mean() for each in times if len(each))

    def drift_from(self, finest: "Result") -> Estimate:
        """How far an agent's exit time is from the one that it has with the finest time step."""
        return mean(
            np.abs(ours.exit_times - theirs.exit_times).mean()
            for ours, theirs in zip(self.outcomes, finest.outcomes, strict=True)
            if ours.status == theirs.status == "evacuated"
        )


Measure = Callable[[Result], Estimate]


def by_series(results: Sequence[Result]) -> dict[str, list[Result]]:
    names = dict.fromkeys(result.series for result in results)
    return {name: [result for result in results if result.series == name] for name in names}


def tabulate(
    output: Output,
    name: str,
    title: str,
    header: tuple[str, str],
    results: Sequence[Result],
    extra: dict[str, Measure],
) -> None:
    """Print a study's table, and write it to NAME.csv with the ends of each interval."""
    measures: dict[str, Measure] = {"time": Result.time, "peak pressure": Result.peak_pressure}
    measures |= extra
    shown, stored = [], []
    for result in results:
        setting, endings = [result.series, result.x], result.endings
        estimates = [measure(result) for measure in measures.values()]
        told = ", ".join(f"{endings[status]} {status}" for status in STATUSES if endings[status])
        shown.append([*setting, *map(_brief, estimates), percent(result.jam_rate().value), told])
        numbers = [cell for estimate in (*estimates, result.jam_rate()) for cell in cells(estimate)]
        stored.append([*setting, *numbers, *(endings[status] for status in STATUSES)])
    print_table(title, [*header, *measures, "jam rate", "runs"], shown)
    columns = [f"{each}{end}" for each in (*measures, "jam %") for end in ("", " low", " high")]
    output.data(name, [*header, *columns, *STATUSES], stored)


def _brief(estimate: Estimate) -> str:
    return f"{estimate.value:.4f}" if estimate.value < 0.1 else str(estimate)
