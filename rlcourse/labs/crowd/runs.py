"""Running every setting with every seed, on all cores or on a cluster, and summing the runs up."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, product, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, NamedTuple, get_args

import numpy as np

from autograder.submission.source import describe_error
from autograder.support.errors import UsageError
from rlcourse.display.progress import track
from rlcourse.labs.cores import Cores
from rlcourse.labs.crowd.scenario import Scenario
from rlcourse.labs.crowd.simulation import Evacuation, ProjectedStep, RunSummary, Status
from rlcourse.labs.estimates import Estimate, cells, columns, mean, percent, percentage
from rlcourse.labs.output import Output, print_table
from rlcourse.loader import load_student_file
from rlcourse.validation import defined
from rlcourse.worlds.crowd.quadratic import SolverFailed

STUDENT_FILE = "crowdLab.py"

STATUSES: tuple[str, ...] = get_args(Status)

Studies = Mapping[str, Sequence[Scenario]]  # by title
Task = tuple[Scenario, int]  # with its seed
Answers = dict[Task, RunSummary | str]  # how each run ended, or why it could not start


class StudentFault(Exception):
    """The student's step raised an exception on a cluster, which the message describes."""


class Runner(NamedTuple):
    """Runs scenarios with one step function, and each of the seeds."""

    step: ProjectedStep
    seeds: Sequence[int]

    def start(self, scenario: Scenario) -> Evacuation:
        """Return the run with the first seed, to be stepped here."""
        return Evacuation(scenario, self.step, np.random.default_rng(self.seeds[0]))

    def on_cores(self, studies: Studies, cores: Cores) -> Iterator[Answers]:
        """Yield the answers so far, each time that those of a study are complete."""
        tasks = self._tasks(studies)
        batches = [cores.start([partial(_evacuate, self.step, t) for t in own]) for own in tasks]
        answers: Answers = {}
        for title, own, batch in zip(studies, tasks, batches, strict=True):
            answers |= zip(own, batch.finish(title), strict=True)
            yield answers

    def on_cluster(self, studies: Studies, scheduler: str) -> Iterator[Answers]:
        """Yield all the answers, once for each study."""
        from autograder.support.parallel import run_tasks

        tasks = list(chain.from_iterable(self._tasks(studies)))
        # The largest go first, so that no worker is left alone with one at the end.
        tasks.sort(key=lambda task: -task[0].size / task[0].time_step)
        ended = run_tasks(partial(_evacuate, self.step), tasks, jobs=1, scheduler=scheduler)
        return repeat(dict(track(ended, "Evacuating", len(tasks))), len(studies))

    def _tasks(self, studies: Studies) -> list[list[Task]]:
        """Return each study's runs, without those that an earlier study has."""
        tasks, seen = [], set()
        for scenarios in studies.values():
            new = [each for each in dict.fromkeys(scenarios) if each not in seen]
            seen.update(new)
            tasks.append(list(product(new, self.seeds)))
        return tasks


def library_step() -> ProjectedStep:
    from rlcourse.solvers.crowd import projected_step  # students' downloads leave it out

    return projected_step


def student_step(lab: ModuleType) -> ProjectedStep:
    defined(lab, "projected_step")
    return partial(_call_step, lab)


def portable_step(source: str) -> ProjectedStep:
    """Return the step of a student's file, given as text, since a cluster may not see our disk."""
    return partial(_call_copy, source)


def _evacuate(step: ProjectedStep, task: Task) -> RunSummary | str:
    scenario, seed = task
    try:
        evacuation = Evacuation(scenario, step, np.random.default_rng(seed))
    except UsageError as refusal:
        return str(refusal)
    return evacuation.run()


def _call_step(lab: ModuleType, *arguments: Any) -> Any:
    return lab.projected_step(*arguments)


def _call_copy(source: str, *arguments: Any) -> Any:
    lab = _load(source)
    try:
        return lab.projected_step(*arguments)
    except SolverFailed:
        raise
    except Exception as error:  # described here, since its frames cannot leave this process
        raise StudentFault(describe_error(error, [str(lab.__file__)])) from None


@lru_cache(maxsize=1)
def _load(source: str) -> ModuleType:
    with TemporaryDirectory() as folder:
        path = Path(folder, STUDENT_FILE)
        path.write_text(source, encoding="utf-8")
        return load_student_file(path)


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
        numbers = cells(*estimates, result.jam_rate())
        stored.append([*setting, *numbers, *(endings[status] for status in STATUSES)])
    print_table(title, [*header, *measures, "jam rate", "runs"], shown)
    output.data(name, [*header, *columns([*measures, "jam %"], " "), *STATUSES], stored)


def _brief(estimate: Estimate) -> str:
    return f"{estimate.value:.4f}" if estimate.value < 0.1 else str(estimate)
