"""Means and rates with their confidence intervals, and how the experiments show them."""

from collections.abc import Iterable, Sequence
from math import nan, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from rlcourse.display.palette import Colour
from rlcourse.display.scene import Band
from rlcourse.labs.plots import Plot, Trace

_Z = 1.959964  # 95% of a normal distribution lies within so many deviations


class Estimate(NamedTuple):
    """A value with its 95% confidence interval. What too few samples cannot tell is NaN."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        margin = "" if np.isnan(self.high) else f" ± {self.high - self.value:.2f}"
        return "-" if np.isnan(self.value) else f"{self.value:.2f}{margin}"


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


def percent(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.1f}%"


class Line(NamedTuple):
    label: str
    xs: Sequence[float]
    estimates: Sequence[Estimate]
    colour: Colour


def estimates_plot(title: str, x_label: str, lines: Iterable[Line], **options: Any) -> Plot:
    """Describe lines of estimates over their intervals. `options` are further fields of Plot."""
    traces, bands = [], []
    for label, xs, estimates, colour in lines:
        values, lows, highs = zip(*estimates, strict=True)
        traces.append(Trace(label, values, xs, colour, marker="o"))
        bands.append(Band(xs, lows, highs, colour))
    return Plot(title, traces, x_label, bands=bands, **options)


def columns(names: Iterable[str], joint: str = "_") -> list[str]:
    """Return the headings for `cells`."""
    return [name + end for name in names for end in ("", f"{joint}low", f"{joint}high")]


def cells(*estimates: Estimate) -> list[float | None]:
    """Return each estimate as three cells of a CSV file, empty where it is unknown."""
    return [None if np.isnan(n) else round(float(n), 4) for each in estimates for n in each]
