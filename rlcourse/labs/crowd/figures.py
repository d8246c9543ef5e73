"""What the figure of each study shows."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from msgspec.structs import replace

from rlcourse.display.palette import SERIES_COLOURS, tint
from rlcourse.display.scene import Picture
from rlcourse.labs.crowd.picture import crowd_picture
from rlcourse.labs.crowd.runs import Measure, Result, by_series
from rlcourse.labs.crowd.scenario import Scenario
from rlcourse.labs.crowd.simulation import COOPERATIVE, PUSHER, Evacuation
from rlcourse.labs.estimates import Estimate, Line, estimates_plot
from rlcourse.labs.plots import Panel, Plot, Trace

Results = Sequence[Result]
Start = Callable[[Scenario], Evacuation]

TIME = "Evacuation time, if all left"
PRESSURE = "Peak pressure at the exit"


def time_and_jams(results: Results, x_label: str) -> list[Panel]:
    lines = by_series(results)
    return [
        _plot(TIME, x_label, lines, Result.time),
        _plot("Jam rate, %", x_label, lines, Result.jam_rate, y_range=(0, 100)),
    ]


def pressure(results: Results, start: Start) -> list[Panel]:
    """Compare the layouts, then look closely at the last."""
    layouts = by_series(results)
    name, sizes = list(layouts.items())[-1]
    traces = []
    for result, shade in zip(sizes, np.linspace(0.25, 1, len(sizes)), strict=True):
        pressures = result.outcomes[0].exit_pressure.tolist()
        times = [result.scenario.time_step * step for step in range(1, len(pressures) + 1)]
        label = f"{result.x:g} agents"
        traces.append(Trace(label, pressures, times, tint("red", shade), width=1.4))
    largest = sizes[-1]
    peak = np.argmax([0, *largest.outcomes[0].exit_pressure]) * largest.scenario.time_step
    return [
        _plot(PRESSURE, "agents", layouts, Result.peak_pressure),
        Plot(f"Through one run: {name}", traces, "time"),
        _snapshot(start(largest.scenario), float(peak), "At its peak"),
    ]


def time_steps(results: Results, drift: Measure) -> list[Panel]:
    crowds = by_series(results)
    steps = sorted({result.x for result in results})
    errors = []
    for name, line in crowds.items():
        drifts = [drift(result).value or np.nan for result in line[:-1]]
        errors.append(Trace(name, drifts, [result.x for result in line[:-1]], marker="o"))
    errors.append(Trace("first order", [s / 2 for s in steps[1:]], steps[1:], "muted", "dashed"))
    title = "Error in an agent's exit time"
    return [
        _plot(TIME, "time step", crowds, Result.time, x_scale="log"),
        Plot(title, errors, "time step", x_scale="log", y_scale="log", x_ticks=steps),
        _plot(PRESSURE, "time step", crowds, Result.peak_pressure, x_scale="log"),
    ]


def routes(results: Results, start: Start) -> list[Panel]:
    straight, shortest = results
    return [
        _snapshot(start(straight.scenario), np.inf, "Straight for the exit"),
        _snapshot(start(shortest.scenario), 0.45, "The shortest way", arrows=True),
        _agents_inside(results),
    ]


def door(pair: Results, start: Start) -> list[Panel]:
    """Show an obstacle that moves, and compare it with one that does not."""
    evacuation, title = start(pair[0].scenario), f"The {pair[0].series}"
    return [*(_snapshot(evacuation, t, title) for t in (0.25, 0.5, 0.85)), _agents_inside(pair)]


def behaviour(results: Results, start: Start) -> list[list[Panel]]:
    kinds = by_series(results)
    pushers, blockers = kinds["pushers"], kinds["blockers"]
    x_label = f"how many of the {pushers[0].scenario.size} agents"
    time, jams = time_and_jams(results, x_label)
    counts = [result.x for result in pushers]
    exits = [
        Line("pusher", counts, [each.exit_time(PUSHER) for each in pushers], "purple"),
        Line("cooperative", counts, [each.exit_time(COOPERATIVE) for each in pushers], "green"),
    ]
    title = "Mean exit time, among pushers"
    return [
        [time, _plot(PRESSURE, x_label, kinds, Result.peak_pressure), jams],
        [
            estimates_plot(title, "how many push", exits, x_ticks=counts, error_bars=True),
            _snapshot(start(pushers[2].scenario), 0.5, f"{pushers[2].x:g} push"),
            _snapshot(start(blockers[1].scenario), 0.9, f"{blockers[1].x:g} block"),
        ],
    ]


def _plot(
    title: str, x_label: str, series: Mapping[str, Results], measure: Measure, **options: Any
) -> Plot:
    ticks = sorted({result.x for results in series.values() for result in results})
    # The lines stand a little apart, so that equal values do not hide each other.
    apart = np.diff(ticks).min(initial=ticks[-1]) / 20
    nudges = apart * (np.arange(len(series)) - (len(series) - 1) / 2)
    lines = []
    for (label, results), colour, nudge in zip(series.items(), cycle(SERIES_COLOURS), nudges):
        estimates = [_never_negative(measure(result)) for result in results]
        lines.append(Line(label, [result.x + nudge for result in results], estimates, colour))
    return estimates_plot(title, x_label, lines, x_ticks=ticks, error_bars=True, **options)


def _never_negative(estimate: Estimate) -> Estimate:
    return estimate._replace(low=np.maximum(estimate.low, 0))


def _agents_inside(results: Results) -> Plot:
    """Show every run as a line that stops where the run did, with a cross if that was too soon."""
    traces = []
    for result, colour in zip(results, cycle(SERIES_COLOURS)):
        for number, outcome in enumerate(result.outcomes):
            exits = np.sort(outcome.exit_times[~np.isnan(outcome.exit_times)])
            times = [0, *exits, outcome.steps * result.scenario.time_step]
            inside = (result.scenario.size - np.searchsorted(exits, times, side="right")).tolist()
            label = "" if number else result.series
            traces.append(Trace(label, inside, times, colour, "steps", width=1.2))
            if outcome.status != "evacuated":
                traces.append(Trace("", inside[-1:], times[-1:], colour, "none", "x"))
    traces.append(Trace("not evacuated", [], [], "muted", "none", "x"))
    return Plot("Agents inside, run by run", traces, "time")


def _snapshot(evacuation: Evacuation, time: float, title: str, arrows: bool = False) -> Picture:
    while evacuation.status is None and evacuation.time < time - evacuation.scenario.time_step / 2:
        evacuation.step()
    moment = evacuation.status or f"t = {evacuation.time:.2f}"
    return replace(crowd_picture(evacuation, arrows), title=f"{title}: {moment}")
