"""A study: some methods, each run many times, beside what a right solution gives.

Its expected scores come with its definition. Its expected curves are read from a file of bands,
which benchmarks/bands.py makes from the solution.
"""

import json
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlcourse.demos.flags import seed_everything
from rlcourse.display.charts import chart_picture
from rlcourse.display.palette import SERIES_COLOURS
from rlcourse.display.scene import Band, Chart, Scene, Series

STANDARD_ERRORS = 5  # half the width of a band
_CHART_SIZES = {1: (720, 380), 2: (480, 380)}  # by the number of charts


class Run(NamedTuple):
    """One run of one method. A run with no curves is counted, but left out of the means."""

    curves: Sequence[Sequence[float]]  # one for each plot, with a value for each step or episode
    scores: Sequence[float]
    outcome: str = ""  # such as "collapsed"; the report counts how often each comes up


class Method(NamedTuple):
    label: str
    run: Callable[[ModuleType, random.Random], Run]
    expected: Sequence[tuple[float, float]]  # each score's mean, and its deviation in one run


class Plot(NamedTuple):
    title: str
    y_range: tuple[float, float]
    levels: Mapping[str, float] = {}


class Study(NamedTuple):
    name: str
    title: str
    x_label: str
    runs: int
    plots: Sequence[Plot]
    scores: Sequence[str]
    methods: Sequence[Method]
    bands: Path
    outcomes: str = ""  # what a run's outcome is about


class Score(NamedTuple):
    """A score's mean over the runs, and the band in which it should lie."""

    method: str
    name: str
    mean: float
    expected: float
    margin: float

    @property
    def in_band(self) -> bool:
        return abs(self.mean - self.expected) <= self.margin


Round = dict[str, Run | str]  # a run of each method, or else the stub that it has reached


def run_methods(study: Study, lab: ModuleType, seed: int, number: int) -> Round:
    """Make each method's run of this number. A run is the same whichever others are made."""
    ended: Round = {}
    for label, run, _ in study.methods:
        rng = random.Random(f"{seed}/{study.name}/{number}")
        seed_everything(rng.getrandbits(32))
        try:
            ended[label] = run(lab, rng)
        except NotImplementedError as stub:
            ended[label] = str(stub)
    return ended


class Results:
    """The runs of a study so far."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.rounds = 0
        self.runs: dict[str, list[Run]] = {method.label: [] for method in study.methods}
        self.not_written: dict[str, str] = {}  # the stub that each such method has reached

    def add_run(self, lab: ModuleType, seed: int) -> None:
        """Run each method once more, on this core."""
        self.add(run_methods(self.study, lab, seed, self.rounds))

    def add(self, ended: Round) -> None:
        self.rounds += 1
        for label, run in ended.items():
            if isinstance(run, str):
                self.not_written.setdefault(label, run)
            elif label not in self.not_written:
                self.runs[label].append(run)

    def counted(self, label: str) -> list[Run]:
        return [run for run in self.runs[label] if run.curves]

    def curves(self, label: str) -> NDArray[Any]:
        """Return an array with an entry for each counted run, each plot and each step."""
        return np.array([run.curves for run in self.counted(label)], float)

    def scores(self) -> Iterator[Score]:
        for label, _, expected in self.study.methods:
            if runs := self.counted(label):
                means = np.mean([run.scores for run in runs], axis=0).tolist()
                for name, mean, (value, sd) in zip(self.study.scores, means, expected, strict=True):
                    yield Score(label, name, mean, value, margin(sd, len(runs)))

    def remarks(self) -> Iterator[str]:
        """Yield a line for each method that is not written, or whose runs have outcomes."""
        for label, runs in self.runs.items():
            outcomes = Counter(run.outcome for run in runs if run.outcome).most_common()
            if label in self.not_written:
                yield f"{label}: not written yet: {self.not_written[label]}"
            elif outcomes:
                shares = (f"{outcome} ({count})" for outcome, count in outcomes)
                yield f"{label}, {self.study.outcomes} in {len(runs)} runs: {', '.join(shares)}"

    def scene(self) -> Scene:
        """Draw each method's mean curve over its band."""
        study = self.study
        stored = json.loads(study.bands.read_bytes())["studies"][study.name]
        lines: list[list[Series]] = [[] for _ in study.plots]
        bands: list[list[Band]] = [[] for _ in study.plots]
        for label, colour in zip(self.runs, SERIES_COLOURS, strict=False):
            if not len(curves := self.curves(label)):
                continue
            length = curves.shape[-1]
            xs = [*smoothed(np.arange(1, length + 1))[:-1], length]  # the axis reaches the end
            expected = np.array(stored[label]["means"])
            width = margin(np.array(stored[label]["sds"]), len(curves))
            for plot, means in enumerate(smoothed(curves.mean(axis=0))):
                lows, highs = expected[plot] - width[plot], expected[plot] + width[plot]
                lines[plot].append(Series(label, means, xs, colour))
                bands[plot].append(Band(xs, lows.tolist(), highs.tolist(), colour))
        pictures = []
        for (title, y_range, levels), series, strips in zip(study.plots, lines, bands, strict=True):
            chart = Chart(title, series, study.x_label, levels, strips, y_range)
            pictures.append(chart_picture(chart, *_CHART_SIZES[len(study.plots)]))
        stats = {"Runs": str(max(map(len, self.runs.values())))}
        key = (
            "Each line is the mean of your runs. That of a right solution lies in the shaded band."
        )
        return Scene(study.title, pictures, stats=stats, caption="\n".join([key, *self.remarks()]))


def margin(sd: Any, runs: int) -> Any:
    """Return how far the mean of so many runs may lie from the expected value."""
    return STANDARD_ERRORS * sd / math.sqrt(runs)


def smoothed(curves: NDArray[Any]) -> NDArray[Any]:
    """Average ever longer stretches of the last axis. The first 15 values stay as they are."""
    edges, length = [0], curves.shape[-1]
    while (edge := edges[-1] + 1 + edges[-1] // 15) <= length:
        edges.append(edge)
    edges[-1] = length  # what is left over joins the last stretch
    return np.stack([curves[..., a:b].mean(axis=-1) for a, b in pairwise(edges)], axis=-1)
