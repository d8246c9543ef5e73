"""One figure for each study."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from rlcourse.display.figures import COLOURS, figure
from rlcourse.display.files import rgb_array
from rlcourse.display.palette import SERIES_COLOURS
from rlcourse.labs.crowd.picture import crowd_picture
from rlcourse.labs.crowd.runs import Measure, Result, by_series
from rlcourse.labs.crowd.scenario import Scenario
from rlcourse.labs.crowd.simulation import COOPERATIVE, PUSHER, Evacuation
from rlcourse.labs.estimates import Estimate

Results = Sequence[Result]
Start = Callable[[Scenario], Evacuation]

TIME = "Evacuation time, if all left"
PRESSURE = "Peak pressure at the exit"


def time_and_jams(path: Path, results: Results, x_label: str) -> None:
    with figure(path, 11, 4.2) as drawing:
        left, right = drawing.subplots(1, 2)
        _lines(left, TIME, x_label, by_series(results), Result.time)
        _lines(right, "Jam rate, %", x_label, by_series(results), Result.jam_rate)
        right.set_ylim(-3, 103)
        left.legend(loc="upper left")


def pressure(path: Path, results: Results, start: Start) -> None:
    """Compare the layouts, then look closely at the last."""
    layouts = by_series(results)
    name, sizes = list(layouts.items())[-1]
    largest = sizes[-1]
    with figure(path, 14, 4.4) as drawing:
        left, middle, right = drawing.subplots(1, 3)
        _lines(left, PRESSURE, "agents", layouts, Result.peak_pressure)
        left.legend(loc="upper left")
        for result, shade in zip(sizes, np.linspace(0.25, 1, len(sizes)), strict=True):
            series = result.outcomes[0].exit_pressure
            times = result.scenario.time_step * np.arange(1, len(series) + 1)
            label = f"{result.x:g} agents"
            middle.plot(times, series, label=label, color=COLOURS["red"], alpha=shade, lw=1.4)
        middle.set(title=f"Through one run: {name}", xlabel="time")
        middle.legend()
        peak = np.argmax([0, *largest.outcomes[0].exit_pressure]) * largest.scenario.time_step
        _snapshot(right, start(largest.scenario), float(peak), "At its peak")


def time_steps(path: Path, results: Results, drift: Measure) -> None:
    crowds = by_series(results)
    steps = np.array(sorted({result.x for result in results}))
    with figure(path, 14, 4.2) as drawing:
        left, middle, right = panels = drawing.subplots(1, 3)
        _lines(left, TIME, "time step", crowds, Result.time)
        _lines(right, PRESSURE, "time step", crowds, Result.peak_pressure)
        for name, line in crowds.items():
            drifts = [drift(result).value or np.nan for result in line[:-1]]
            middle.plot([result.x for result in line[:-1]], drifts, "o-", label=name)
        middle.plot(steps[1:], steps[1:] / 2, "--", color=COLOURS["muted"], label="first order")
        middle.set(title="Error in an agent's exit time", xlabel="time step", yscale="log")
        middle.legend()
        for axes in panels:
            axes.set_xscale("log")
            axes.set_xticks(steps, [f"{step:.3g}" for step in steps])
            axes.minorticks_off()


def routes(path: Path, results: Results, start: Start) -> None:
    straight, shortest = results
    with figure(path, 14, 4.4) as drawing:
        left, middle, right = drawing.subplots(1, 3)
        _snapshot(left, start(straight.scenario), np.inf, "Straight for the exit")
        _snapshot(middle, start(shortest.scenario), 0.45, "The shortest way", arrows=True)
        _agents_inside(right, results)


def doors(path: Path, results: Results, start: Start) -> None:
    with figure(path, 16, 8) as drawing:
        for row, pair in zip(drawing.subplots(2, 4), (results[:2], results[2:]), strict=True):
            evacuation = start(pair[0].scenario)
            for axes, time in zip(row, (0.25, 0.5, 0.85), strict=False):
                _snapshot(axes, evacuation, time, f"The {pair[0].series}")
            _agents_inside(row[-1], pair)


def behaviour(path: Path, results: Results, start: Start) -> None:
    kinds = by_series(results)
    pushers, blockers = kinds["pushers"], kinds["blockers"]
    with figure(path, 14, 8) as drawing:
        top, bottom = drawing.subplots(2, 3)
        x_label = f"how many of the {pushers[0].scenario.size} agents"
        _lines(top[0], TIME, x_label, kinds, Result.time)
        _lines(top[1], PRESSURE, x_label, kinds, Result.peak_pressure)
        _lines(top[2], "Jam rate, %", x_label, kinds, Result.jam_rate)
        top[2].set_ylim(-3, 103)
        top[0].legend()
        for label, kind, colour in (
            ("pusher", PUSHER, "purple"),
            ("cooperative", COOPERATIVE, "green"),
        ):
            estimates = [result.exit_time(kind) for result in pushers]
            _line(bottom[0], [result.x for result in pushers], estimates, label, colour)
        bottom[0].set(title="Mean exit time, among pushers", xlabel="how many push")
        bottom[0].legend()
        _snapshot(bottom[1], start(pushers[2].scenario), 0.5, f"{pushers[2].x:g} push")
        _snapshot(bottom[2], start(blockers[1].scenario), 0.9, f"{blockers[1].x:g} block")


def _lines(
    axes: Axes, title: str, x_label: str, lines: Mapping[str, Results], measure: Measure
) -> None:
    ticks = sorted({result.x for line in lines.values() for result in line})
    # The lines stand a little apart, so that equal values do not hide each other.
    nudges = (
        np.diff(ticks).min(initial=ticks[-1]) / 20 * (np.arange(len(lines)) - (len(lines) - 1) / 2)
    )
    for (label, line), colour, nudge in zip(lines.items(), cycle(SERIES_COLOURS), nudges):
        _line(axes, [result.x + nudge for result in line], [*map(measure, line)], label, colour)
    axes.set(title=title, xlabel=x_label, xticks=ticks)


def _line(
    axes: Axes, xs: Sequence[float], estimates: Sequence[Estimate], label: str, colour: str
) -> None:
    """Draw estimates with their 95% intervals as bars, which show on a lone point too."""
    values, lows, highs = np.array(estimates, dtype=float).T
    axes.plot(xs, values, "o-", markersize=5, label=label, color=COLOURS[colour])
    axes.vlines(xs, np.maximum(lows, 0), highs, color=COLOURS[colour], alpha=0.35, linewidth=3)


def _agents_inside(axes: Axes, results: Results) -> None:
    """Draw every run as a line that stops where the run did, with a cross if that was too soon."""
    for result, colour in zip(results, cycle(SERIES_COLOURS)):
        for number, outcome in enumerate(result.outcomes):
            exits = np.sort(outcome.exit_times[~np.isnan(outcome.exit_times)])
            times = np.array([0, *exits, outcome.steps * result.scenario.time_step])
            inside = result.scenario.size - np.searchsorted(exits, times, side="right")
            label = None if number else result.series
            axes.step(times, inside, where="post", color=COLOURS[colour], lw=1.2, label=label)
            if outcome.status != "evacuated":
                axes.plot(times[-1], inside[-1], "x", color=COLOURS[colour], ms=10, mew=2, zorder=3)
    axes.plot([], [], "x", color=COLOURS["muted"], mew=2, label="not evacuated")
    axes.set(title="Agents inside, run by run", xlabel="time")
    axes.set_ylim(0, 1.3 * results[0].scenario.size)
    axes.legend(loc="upper right")


def _snapshot(
    axes: Axes, evacuation: Evacuation, time: float, title: str, arrows: bool = False
) -> None:
    while evacuation.status is None and evacuation.time < time - evacuation.scenario.time_step / 2:
        evacuation.step()
    axes.imshow(rgb_array(crowd_picture(evacuation, arrows), 720))
    axes.set_title(f"{title}: {evacuation.status or f't = {evacuation.time:.2f}'}")
    axes.set_axis_off()
