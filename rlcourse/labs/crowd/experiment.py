"""The experiment. Each study is a list of settings, and each setting is run with every seed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from rlcourse.labs.cores import Cores
from rlcourse.labs.crowd import figures
from rlcourse.labs.crowd.runs import Answers, Measure, Result, Runner, by_series, tabulate
from rlcourse.labs.crowd.scenario import (
    HEADINGS,
    Blockers,
    Exit,
    Pushers,
    Scenario,
    load_scenario,
)
from rlcourse.labs.crowd.simulation import COOPERATIVE
from rlcourse.labs.estimates import Estimate
from rlcourse.labs.output import Output

# Each study's title, and what its series and its x are.
STUDIES = {
    "size": ("Crowd size and layout", "layout", "agents"),
    "radius": ("The agents' radius", "room", "radius"),
    "timestep": ("Shrinking the time step", "crowd", "time step"),
    "routes": ("Straight on, or the shortest way", "heading", "agents"),
    "doors": ("Moving obstacles", "room", "agents"),
    "behaviour": ("Agents who push or block", "kind", "how many"),
}
LAYOUTS = ("open", "pillar", "gate", "narrow")
CROWD_SIZES = (10, 50, 100, 150)
RADII = (0.01, 0.015, 0.02, 0.025, 0.03)
TIME_STEPS = (4, 2, 1, 1 / 2, 1 / 4, 1 / 8)  # in radii
UNCOOPERATIVE = (0, 6, 15, 30)

# Tight enough for a queue, and wide enough that agents of the usual radius never jam.
QUEUE = Scenario(agents=60, exit=Exit(radius=0.06))


class Setting(NamedTuple):
    """One point of a chart: the value `x` on the line called `series`."""

    series: str
    x: float
    scenario: Scenario


def plan(own: Mapping[str, Scenario]) -> dict[str, list[Setting]]:
    """Return every study, or else those that suit the user's `own` scenario, given by name."""
    studies = {
        "size": by_size(own or {name: load_scenario(name) for name in LAYOUTS}),
        "radius": by_radius(own or {"exit radius 0.06": QUEUE}),
        "timestep": by_time_step(next(iter(own.values()), with_size(load_scenario("pillar"), 30))),
    }
    if not own:
        studies |= {"routes": by_heading(), "doors": by_door(), "behaviour": by_behaviour()}
    return {name: list(settings) for name, settings in studies.items()}


def with_size(scenario: Scenario, size: int) -> Scenario:
    """Return the same room with this many agents, in random places."""
    return replace(scenario, agents=size, starts=())


def by_size(rooms: Mapping[str, Scenario]) -> Iterator[Setting]:
    for name, room in rooms.items():
        for size in CROWD_SIZES:
            yield Setting(name, size, with_size(room, size))


def by_radius(rooms: Mapping[str, Scenario]) -> Iterator[Setting]:
    for name, room in rooms.items():
        for radius in RADII:
            yield Setting(name, radius, replace(room, radius=radius))


def by_time_step(room: Scenario) -> Iterator[Setting]:
    alone = replace(with_size(room, 1), pushers=Pushers(), blockers=Blockers())
    crowds = {"1 agent": alone} | ({f"{room.size} agents": room} if room.size > 1 else {})
    for name, crowd in crowds.items():
        for share in TIME_STEPS:
            yield Setting(name, share * room.radius, replace(crowd, dt=share * room.radius))


def by_heading() -> Iterator[Setting]:
    pocket = load_scenario("pocket")
    for heading in HEADINGS:
        yield Setting(heading, pocket.size, replace(pocket, heading=heading))


def by_door() -> Iterator[Setting]:
    """Each moving obstacle, against the same room with everything left where it starts."""
    for name, moved, still in (
        ("door", "door closes", "door stays open"),
        ("corridor", "corridor opens", "corridor stays shut"),
    ):
        room = load_scenario(name)
        fixed = tuple(replace(each, moves_to=None, between=None) for each in room.obstacles)
        yield Setting(moved, room.size, room)
        yield Setting(still, room.size, replace(room, obstacles=fixed))


def by_behaviour() -> Iterator[Setting]:
    for count in UNCOOPERATIVE:
        yield Setting("pushers", count, replace(QUEUE, pushers=Pushers(count)))
    for count in UNCOOPERATIVE:
        yield Setting("blockers", count, replace(QUEUE, blockers=Blockers(count)))


def run_experiment(
    studies: Mapping[str, Sequence[Setting]], runner: Runner, where: Cores | str, output: Output
) -> None:
    """Run the studies on this machine's cores, or at the address of a cluster's scheduler."""
    rooms = {STUDIES[name][0]: [each.scenario for each in own] for name, own in studies.items()}
    if isinstance(where, Cores):
        progress = runner.on_cores(rooms, where)
    else:
        progress = runner.on_cluster(rooms, where)
    done: dict[str, list[Result]] = {}
    for name, answers in zip(studies, progress, strict=True):
        done[name] = list(_results(name, studies[name], runner.seeds, answers))
        if done[name]:
            _report(name, done[name], runner, output)
    _write_runs(done, runner.seeds, output)
    print("Times are means of the runs that everyone left, with 95% intervals.")
    print(output.summary())


def _results(
    name: str, settings: Sequence[Setting], seeds: Sequence[int], answers: Answers
) -> Iterator[Result]:
    """Yield the settings that could be run with every seed, and name the others."""
    for series, x, scenario in settings:
        runs = [answers[scenario, seed] for seed in seeds]
        if refusals := [run for run in runs if isinstance(run, str)]:
            print(f"Left out ({series}, {STUDIES[name][2]} {x:g}): {refusals[0]}.")
        else:
            yield Result(series, x, scenario, [run for run in runs if not isinstance(run, str)])


def _report(name: str, results: list[Result], runner: Runner, output: Output) -> None:
    title, series, x = STUDIES[name]
    extra: dict[str, Measure] = {}
    if name == "size":
        output.figure(name, figures.time_and_jams(results, x))
        output.figure("pressure", figures.pressure(results, runner.start))
    elif name == "radius":
        output.figure(name, figures.time_and_jams(results, x))
    elif name == "timestep":
        extra["exit time error"] = drift = partial(_drift, by_series(results))
        output.figure(name, figures.time_steps(results, drift))
    elif name == "routes":
        output.figure(name, figures.routes(results, runner.start))
    elif name == "doors":
        pairs = (results[:2], results[2:])
        rows = [figures.door(pair, runner.start) for pair in pairs]
        output.figure(name, *rows, panel_size=(3.8, 4.4))
    else:
        extra["cooperative exit time"] = partial(Result.exit_time, kind=COOPERATIVE)
        output.figure(name, *figures.behaviour(results, runner.start))
    tabulate(output, name, title, (series, x), results, extra)


def _drift(crowds: Mapping[str, list[Result]], result: Result) -> Estimate:
    return result.drift_from(finest=crowds[result.series][-1])


def _write_runs(done: Mapping[str, list[Result]], seeds: Sequence[int], output: Output) -> None:
    """Write a row for every run, and point out any that the solver failed."""
    fields = ("status", "steps", "time", "left_behind", "worst_overlap", "reason")
    runs = [
        ((name, result.series, result.x, seed), outcome)
        for name, results in done.items()
        for result in results
        for seed, outcome in zip(seeds, result.outcomes, strict=True)
    ]
    rows = [[*run, *(getattr(outcome, field) for field in fields)] for run, outcome in runs]
    output.data("runs", ["study", "series", "x", "seed", *fields], rows)
    if failed := [outcome.reason for _, outcome in runs if outcome.status == "solver failed"]:
        print(f"The solver failed in {len(failed)} of {len(runs)} runs. In the first, {failed[0]}.")
