"""Running a scenario many times, and summing the runs up without counting a failure as a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from scipy.special import stdtrit

from rlcourse.display.figures import COLOURS
from rlcourse.worlds.evacuation.rules import Rules
from rlcourse.worlds.evacuation.scenario import Scenario
from rlcourse.worlds.evacuation.simulation import Evacuation, Role, Status

_Z = 1.959964  # 95% of a normal distribution lies within so many deviations


class Estimate(NamedTuple):
    """A value with its 95% confidence interval. What too few samples cannot tell is NaN."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        margin = "" if np.isnan(self.high) else f" ± {self.high - self.value:.2f}"
        return "-" if np.isnan(self.value) else f"{self.value:.2f}{margin}"


@dataclass(frozen=True)
class Outcome:
    """What is kept of a run. `time` is None unless all who had a way out have left."""

    status: Status
    time: int | None
    exit_times: dict[int, int]
    roles: dict[int, Role]
    cut_off: int

    @classmethod
    def of(cls, run: Evacuation) -> "Outcome":
        return cls(run.status, run.evacuation_time, run.exit_times, run.roles, len(run.cut_off))


@dataclass(frozen=True)
class Trials:
    """Run number n has the same random numbers in every scenario, so they compare fairly."""

    rules: Rules
    runs: int
    seed: int

    def start(self, scenario: Scenario, number: int = 0) -> Evacuation:
        return Evacuation(scenario, self.rules, np.random.default_rng([self.seed, number]))

    def outcomes(
        self, scenario: Scenario, play: Callable[[Evacuation], Evacuation] = Evacuation.run
    ) -> list[Outcome]:
        return [Outcome.of(play(self.start(scenario, number))) for number in range(self.runs)]


def mean(samples: Iterable[float | None]) -> Estimate:
    """Return the mean of the samples that are not None, with Student's interval."""
    values = np.array([sample for sample in samples if sample is not None], float)
    if len(values) < 2:
        return Estimate(values[0] if len(values) else nan, nan, nan)
    margin = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / sqrt(len(values))
    return Estimate(values.mean(), values.mean() - margin, values.mean() + margin)


def percentage(hits: int, count: int) -> Estimate:
    """Return hits over count with Wilson's interval, which stays sound near 0 and 100%."""
    if not count:
        return Estimate(nan, nan, nan)
    centre = hits + _Z**2 / 2
    margin = _Z * sqrt(hits * (count - hits) / count + _Z**2 / 4)
    scale = 100 / (count + _Z**2)
    return Estimate(100 * hits / count, (centre - margin) * scale, (centre + margin) * scale)


def endings(outcomes: Iterable[Outcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    return ", ".join(f"{counts[status]} {status.value}" for status in Status if counts[status])


def percent(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.1f}%"


def plot_band(
    axes: Axes, xs: Sequence[float], estimates: Sequence[Estimate], label: str, colour: str
) -> None:
    values, lows, highs = np.array(estimates, float).T
    axes.plot(xs, values, "o-", markersize=4, label=label, color=COLOURS[colour])
    axes.fill_between(xs, lows, highs, color=COLOURS[colour], alpha=0.2, linewidth=0)


def legend_below(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.17))


def columns(names: Iterable[str]) -> list[str]:
    return [name + part for name in names for part in ("", "_low", "_high")]


def cells(*estimates: Estimate) -> list[float | None]:
    """Return each estimate as three cells of a CSV file, empty where it is unknown."""
    return [None if np.isnan(n) else round(float(n), 4) for each in estimates for n in each]
