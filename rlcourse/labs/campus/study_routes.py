"""The main study: how learning went, and whether to cross now or later."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.ticker import EngFormatter, PercentFormatter

from rlcourse.display.figures import COLOURS, figure
from rlcourse.labs.campus.picture import route_name
from rlcourse.labs.campus.run import Block, Run
from rlcourse.labs.campus.solver import (
    NAIVE_WALKERS,
    Trips,
    expected_trips,
    fastest_policy,
    naive_policy,
)
from rlcourse.labs.output import Output
from rlcourse.worlds.campus import Campus, View

OPTIMUM, AGENT = "optimum", "agent"

_ADVICE = {"first": "now", "last": "later", "any green": "at any green"}
_COLOURS = {
    OPTIMUM: "ink",
    AGENT: "blue",
    "first": "orange",
    "last": "purple",
    "any green": "green",
}
_MARKERS = {AGENT: "o", "first": "<", "last": ">", "any green": "x"}

Walkers = Mapping[str, Trips]


def report(run: Run, out: Output) -> None:
    campus = run.task.campus
    walkers = {OPTIMUM: expected_trips(campus, fastest_policy(campus)), AGENT: run.trips()}
    walkers |= {name: expected_trips(campus, naive_policy(campus, name)) for name in NAIVE_WALKERS}

    out.data("training", Block._fields, run.log)
    out.table(
        "walkers",
        f"After {run.episodes:,} episodes, greedy (exact means; only the optimum reads the clock)",
        ["Walker", "Steps", "Arrive %", "Reversals"],
        [(name, *summary(trips)) for name, trips in walkers.items()],
    )
    out.table(
        "routes",
        "Cross now or later? Steps, the best simple rule, and how often the first light is taken",
        ["Route", *map(str.capitalize, walkers), "Cross", "Optimum now %", "Agent now %"],
        [_route_row(campus, walkers, route) for route in range(len(campus.routes))],
    )
    _draw_learning(out.path("learning.png"), run, walkers)
    _draw_routes(out.path("routes.png"), campus, walkers)


def summary(trips: Trips) -> tuple[float, float, float]:
    """Return the means of steps, percentage of arrivals and reversals, rounded for a table."""
    steps, arrival, reversals = trips.steps.mean(), trips.arrival.mean(), trips.reversals.mean()
    return round(steps, 4), round(100 * arrival, 2), round(reversals, 2)


def advice(campus: Campus, walkers: Walkers, route: int) -> str | None:
    """Say which naive walker is fastest on a route; None if there is no road to cross."""
    crossings = _crossings(campus, route)
    if len(crossings) < 2:
        return f"at x={crossings[0]}" if crossings else None
    return _ADVICE[min(NAIVE_WALKERS, key=lambda name: round(walkers[name].steps[route], 9))]


def _crossings(campus: Campus, route: int) -> list[int]:
    start, target = campus.routes[route]
    origin = campus.places[start]
    if origin.y == campus.places[target].y:
        return []
    return campus.crossings_on_the_way(View(origin.x, origin.y, target, ()))


def _route_row(campus: Campus, walkers: Walkers, route: int) -> list[object]:
    crossings = _crossings(campus, route)
    shares: list[object] = [None, None]
    if len(crossings) > 1:
        first = campus.crossings.index(crossings[0])
        shares = [round(100 * walkers[name].crossed[route, first]) for name in (OPTIMUM, AGENT)]
    steps = [f"{trips.steps[route]:.3f}" for trips in walkers.values()]
    name = route_name(campus, *campus.routes[route])
    return [name, *steps, advice(campus, walkers, route), *shares]


def _draw_learning(path: Path, run: Run, walkers: Walkers) -> None:
    panels = {
        "Reward per episode": [block.reward for block in run.log],
        "Episode length": [block.steps for block in run.log],
        "Mean |TD error| per step": [block.td_error for block in run.log],
    }
    with figure(path, 12, 3.8) as drawing:
        row = drawing.subplots(1, 3)
        for axes, (title, values) in zip(row, panels.items(), strict=True):
            axes.plot([block.episode for block in run.log], values, label="while exploring")
            axes.set(title=title, xlabel="episode")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        for name, style in (("any green", ":"), (OPTIMUM, "--")):
            steps = walkers[name].steps.mean()
            colour = COLOURS[_COLOURS[name]]
            row[1].axhline(steps, color=colour, ls=style, lw=1.2, label=f"{name}: {steps:.2f}")
        row[1].set_ylim(bottom=0)
        row[1].legend()
        row[2].set_ylim(bottom=0)


def _draw_routes(path: Path, campus: Campus, walkers: Walkers) -> None:
    everywhere = range(len(campus.routes))
    routes = [route for route in everywhere if _crossings(campus, route)] or list(everywhere)
    rows = np.arange(len(routes))
    with figure(path, 12, 1.8 + 0.32 * len(routes)) as drawing:
        lost, *where = drawing.subplots(1, 3, sharey=True, width_ratios=(3, 2, 2))
        for name, marker in _MARKERS.items():
            extra = (walkers[name].steps - walkers[OPTIMUM].steps)[routes]
            lost.plot(extra, rows, marker, color=COLOURS[_COLOURS[name]], ms=7, mew=1.5, label=name)
        names = [route_name(campus, *campus.routes[route]) for route in routes]
        lost.set_yticks(rows, names, parse_math=False)
        lost.set(title="Steps lost against the optimum", ylim=(len(routes) - 0.5, -0.5))
        lost.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=4, handletextpad=0)

        for axes, name in zip(where, (OPTIMUM, AGENT), strict=True):
            shares = walkers[name].crossed[routes].T
            for x, share, end in zip(campus.crossings, shares, shares.cumsum(axis=0), strict=True):
                axes.barh(rows, share, 0.65, end - share, label=f"x={x}")
            axes.set_title(f"Where the {name} crosses")
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=3, fontsize=10)
