"""Summing up a setting's runs. Only a run that everyone left has a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

import numpy as np

from rlcourse.labs.estimates import Estimate, cells, mean, percent, percentage
from rlcourse.labs.output import Output, print_table
from rlcourse.worlds.crowd.evacuation import Outcome, Status
from rlcourse.worlds.crowd.scenario import Scenario

STATUSES: tuple[str, ...] = get_args(Status)


class Result(NamedTuple):
    """A setting, and how it ended with each seed."""

    series: str
    x: float
    scenario: Scenario
    outcomes: Sequence[Outcome]

    @property
    def evacuated(self) -> list[Outcome]:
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
