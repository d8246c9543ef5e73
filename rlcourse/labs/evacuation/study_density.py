"""How obstacles slow an evacuation, and how many agents they cut off."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rlcourse.display.progress import track
from rlcourse.labs.estimates import (
    Estimate,
    Line,
    cells,
    columns,
    estimates_plot,
    mean,
    percent,
    percentage,
)
from rlcourse.labs.evacuation.rules import CheckedRules
from rlcourse.labs.evacuation.scenario import Scenario
from rlcourse.labs.evacuation.simulation import Status
from rlcourse.labs.evacuation.trials import Trial, Trials, endings
from rlcourse.labs.output import Output, print_table

DENSITIES = range(0, 41, 5)  # percent of the map's open cells


class Level(NamedTuple):
    """The runs at one density."""

    density: float
    obstacles: int
    outcomes: list[Trial]
    time: Estimate  # the last exit of those who have a way out
    time_if_all_leave: Estimate
    layouts_cut_off: Estimate
    agents_cut_off: Estimate
    manhattan_jams: Estimate  # among the layouts that everyone can leave


def measure(scenario: Scenario, obstacles: int, trials: Trials) -> Level:
    scenario = scenario.changed(obstacles=obstacles)
    outcomes = trials.outcomes(scenario)
    short_sighted = replace(trials, rules=CheckedRules(trials.rules, ignore_walls=True))
    solvable = [n for n, outcome in enumerate(outcomes) if outcome.status is Status.EVACUATED]
    jams = sum(run.status is Status.JAMMED for run in short_sighted.outcomes(scenario, solvable))
    return Level(
        100 * obstacles / _open_cells(scenario),
        obstacles,
        outcomes,
        mean(outcome.time for outcome in outcomes),
        mean(outcomes[n].time for n in solvable),
        percentage(sum(outcome.cut_off > 0 for outcome in outcomes), len(outcomes)),
        # Agents in one layout share their fate, so the layout is the sample.
        mean(100 * outcome.cut_off / scenario.crowd_size for outcome in outcomes),
        percentage(jams, len(solvable)),
    )


def report(scenario: Scenario, trials: Trials, output: Output) -> None:
    wanted = {round(density * _open_cells(scenario) / 100) for density in DENSITIES}
    counts = sorted(count for count in wanted if count <= scenario.room_for_obstacles)
    levels = [measure(scenario, count, trials) for count in track(counts, "Obstacle densities")]
    print_table(
        f"Last exit by obstacle density: {scenario.crowd_size} agents, {trials.runs} layouts each",
        ["density", "all who can leave", "if nobody is cut off", "agents cut off", "endings"],
        [
            [
                percent(level.density),
                level.time,
                level.time_if_all_leave,
                percent(level.agents_cut_off.value),
                endings(level.outcomes),
            ]
            for level in levels
        ],
    )
    _write_data(levels, output)
    _draw(levels, output)


def _open_cells(scenario: Scenario) -> int:
    return scenario.floor.height * scenario.floor.width - len(scenario.floor.walls)


def _write_data(levels: Sequence[Level], output: Output) -> None:
    output.data(
        "density",
        ["density", "obstacles", *columns(Level._fields[3:])],
        [[*level[:2], *cells(*level[3:])] for level in levels],
    )
    output.data(
        "density_runs",
        ["obstacles", "run", "status", "last_exit", "got_out", "cut_off"],
        [
            [level.obstacles, n, run.status.value, run.time, len(run.exit_times), run.cut_off]
            for level in levels
            for n, run in enumerate(level.outcomes)
        ],
    )


def _draw(levels: Sequence[Level], output: Output) -> None:
    def line(field: str, label: str, colour: str) -> Line:
        xs = [level.density for level in levels]
        return Line(label, xs, [getattr(level, field) for level in levels], colour)

    times = [
        line("time", "all layouts, of those who can leave", "blue"),
        line("time_if_all_leave", "only layouts with nobody cut off", "orange"),
    ]
    stranded = [
        line("layouts_cut_off", "layouts with someone cut off", "orange"),
        line("agents_cut_off", "agents cut off", "blue"),
        line("manhattan_jams", "solvable layouts that a Manhattan field jams", "purple"),
    ]
    title = "Mean evacuation time, with 95% intervals"
    x_label = "obstacles, in percent of the floor"
    left = estimates_plot(title, x_label, times, y_label="step of the last exit")
    right = estimates_plot("Who does not get out, %", x_label, stranded, y_range=(0, 100))
    output.figure("density", [left, right], panel_size=(5.5, 4.8))
