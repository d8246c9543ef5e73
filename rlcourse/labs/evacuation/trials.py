"""Running a scenario many times, and summing the runs up without counting a failure as a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rlcourse.labs.cores import Cores
from rlcourse.labs.evacuation.rules import Rules
from rlcourse.labs.evacuation.scenario import Scenario
from rlcourse.labs.evacuation.simulation import Evacuation, Role, Status


@dataclass(frozen=True)
class Trial:
    """What is kept of a run. `time` is None unless all who had a way out have left."""

    status: Status
    time: int | None
    exit_times: dict[int, int]
    roles: dict[int, Role]
    cut_off: int

    @classmethod
    def of(cls, run: Evacuation) -> "Trial":
        return cls(run.status, run.evacuation_time, run.exit_times, run.roles, len(run.cut_off))


@dataclass(frozen=True)
class Trials:
    """Run number n has the same random numbers in every scenario, so they compare fairly."""

    rules: Rules
    runs: int
    seed: int
    cores: Cores | None = None

    def start(self, scenario: Scenario, number: int = 0) -> Evacuation:
        return Evacuation(scenario, self.rules, np.random.default_rng([self.seed, number]))

    def outcomes(self, scenario: Scenario, numbers: Iterable[int] | None = None) -> list[Trial]:
        """Make the runs with these numbers, or else all."""
        run = partial(_outcome, replace(self, cores=None), scenario)
        jobs = [partial(run, n) for n in (range(self.runs) if numbers is None else numbers)]
        return self.cores.start(jobs).finish() if self.cores else [job() for job in jobs]


def _outcome(trials: Trials, scenario: Scenario, number: int) -> Trial:
    return Trial.of(trials.start(scenario, number).run())


def endings(outcomes: Iterable[Trial]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    return ", ".join(f"{counts[status]} {status.value}" for status in Status if counts[status])
