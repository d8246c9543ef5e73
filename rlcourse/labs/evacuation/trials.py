"""Running a scenario many times, and summing the runs up without counting a failure as a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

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

    def start(self, scenario: Scenario, number: int = 0) -> Evacuation:
        return Evacuation(scenario, self.rules, np.random.default_rng([self.seed, number]))

    def outcomes(self, scenario: Scenario) -> list[Trial]:
        return [Trial.of(self.start(scenario, number).run()) for number in range(self.runs)]


def endings(outcomes: Iterable[Trial]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    return ", ".join(f"{counts[status]} {status.value}" for status in Status if counts[status])
