"""The main study: how learning went, and whether to cross now or later."""

from collections.abc import Mapping, Sequence

from rlcourse.display.scene import Series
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
from rlcourse.labs.plots import Bars, Plot, Trace
from rlcourse.worlds.campus import Campus, View

OPTIMUM, AGENT = "optimum", "agent"

_ADVICE = {"first": "now", "last": "later", "any green": "at any green"}
_LOOKS = {
    AGENT: ("blue", "o"),
    "first": ("orange", "<"),
    "last": ("purple", ">"),
    "any green": ("green", "x"),
}

Walkers = Mapping[str, Trips]
Summary = tuple[float, float, float]


def report(run: Run, out: Output) -> None:
    campus = run.task.campus
    walkers = {
        OPTIMUM: expected_trips(campus, fastest_policy(campus), count_crossings=True),
        AGENT: expected_trips(campus, run.policy(), count_crossings=True),
    }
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
    out.figure("learning", _learning(run.log, walkers), panel_size=(4, 4.2))
    _draw_routes(campus, walkers, out)


def summary(trips: Trips) -> Summary:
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


def _learning(log: Sequence[Block], walkers: Walkers) -> list[Plot]:
    def plot(title: str, values: list[float], levels: Mapping[str, float]) -> Plot:
        line = Series("while exploring", values, [block.episode for block in log])
        return Plot(title, [line], "episode", levels)

    means = {name: walkers[name].steps.mean() for name in (OPTIMUM, "any green")}
    levels = {f"{name}: {steps:.2f}": steps for name, steps in means.items()}
    return [
        plot("Reward per episode", [block.reward for block in log], {}),
        plot("Episode length", [block.steps for block in log], levels),
        plot("Mean |TD error| per step", [block.td_error for block in log], {}),
    ]


def _draw_routes(campus: Campus, walkers: Walkers, out: Output) -> None:
    everywhere = range(len(campus.routes))
    routes = [route for route in everywhere if _crossings(campus, route)] or list(everywhere)
    names = [route_name(campus, *campus.routes[route]) for route in routes]
    dots = []
    for name, (colour, marker) in _LOOKS.items():
        lost = (walkers[name].steps - walkers[OPTIMUM].steps)[routes]
        dots.append(Trace(name, lost.tolist(), colour=colour, line="none", marker=marker))
    panels = [Bars("Steps lost against the optimum", names, dots)]
    for name in (OPTIMUM, AGENT):
        shares = zip(campus.crossings, 100 * walkers[name].crossed[routes].T, strict=True)
        bars = [Trace(f"x={x}", share) for x, share in shares]
        panels.append(Bars(f"Where the {name} crosses, %", names, bars))
    out.figure("routes", panels, panel_size=(4.4, 2 + 0.32 * len(routes)))
