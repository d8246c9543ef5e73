"""Moving obstacles: what a door that closes costs, and what a corridor that opens wins back."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from msgspec.structs import replace

from rlcourse.display.figures import figure
from rlcourse.display.files import rgb_array
from rlcourse.display.progress import track
from rlcourse.display.scene import Picture
from rlcourse.labs.estimates import cells, columns, mean
from rlcourse.labs.evacuation.picture import evacuation_picture, still_inside
from rlcourse.labs.evacuation.scenario import Door, Scenario
from rlcourse.labs.evacuation.simulation import Evacuation, Status
from rlcourse.labs.evacuation.trials import Trial, Trials, endings
from rlcourse.labs.output import Output, print_table

SNAPSHOTS = 3


def timetables(doors: Sequence[Door]) -> dict[str, tuple[Door, ...]]:
    """Return the doors with some of them held as they start, or impatient, for comparison.

    One that starts open counts as a door here, and one that starts shut as a corridor.
    """
    closing = tuple(door for door in doors if not door.is_due_shut(0))
    opening = tuple(door for door in doors if door.is_due_shut(0))
    # A door that is held open still keeps random agents off its cells, so the crowds match.
    held_open = tuple(Door(door.cells, opens=0) for door in closing)
    held_shut = tuple(Door(door.cells, closes=0) for door in opening)
    variants = {"nothing moves": held_open + held_shut}
    if closing and opening:
        variants["only the doors close"] = closing + held_shut
        variants["only the corridors open"] = held_open + opening
    variants["the whole timetable"] = tuple(doors)
    if any(door.waits for door in doors):
        variants["the same, if no door waits"] = tuple(replace(door, waits=False) for door in doors)
    return variants


def report(scenario: Scenario, trials: Trials, output: Output) -> None:
    if not scenario.doors:
        print("The study of doors is left out, since this scenario has none.\n")
        return
    results = {
        name: trials.outcomes(scenario.changed(doors=doors))
        for name, doors in track(timetables(scenario.doors).items(), "Doors")
    }
    times = {name: mean(run.time for run in outcomes) for name, outcomes in results.items()}
    print_table(
        f"Doors: {scenario.crowd_size} agents, {trials.runs} runs each",
        ["timetable", "last exit", "endings"],
        [[name, times[name], endings(outcomes)] for name, outcomes in results.items()],
    )
    output.data(
        "doors",
        ["timetable", *columns(["last_exit"]), "endings"],
        [[name, *cells(times[name]), endings(outcomes)] for name, outcomes in results.items()],
    )
    snapshots = _snapshots(trials.start(scenario))
    with figure(output.path("doors.png"), 11, 7.5) as drawing:
        grid = drawing.add_gridspec(2, len(snapshots), height_ratios=(1, 1.1))
        for column, (title, picture) in enumerate(snapshots.items()):
            axes = drawing.add_subplot(grid[0, column])
            axes.imshow(rgb_array(picture))
            axes.set_title(title)
            axes.set_axis_off()
        _draw_curves(drawing.add_subplot(grid[1, :]), results, scenario.crowd_size)


def _snapshots(run: Evacuation) -> dict[str, Picture]:
    """Return one run at its start, and after its first changes of doors."""
    pictures = {"Start": evacuation_picture(run)}
    while run.status is Status.RUNNING and len(pictures) < SNAPSHOTS:
        shut = set(run.building.shut)
        run.step()
        if shut != set(run.building.shut):
            event = "a door closes" if set(run.building.shut) - shut else "a corridor opens"
            pictures[f"Step {run.time}: {event}"] = evacuation_picture(run)
    return pictures


def _draw_curves(axes: Axes, results: Mapping[str, list[Trial]], agents: int) -> None:
    steps = max(run.time or 0 for outcomes in results.values() for run in outcomes)
    # Curves often coincide, so each is drawn thinner than the one beneath it.
    for (name, outcomes), width in zip(results.items(), (7, 4.5, 3, 1.5, 1), strict=False):
        # A curve of the runs that happened to finish would make its timetable look too good.
        if all(run.status in (Status.EVACUATED, Status.CUT_OFF) for run in outcomes):
            counts = [still_inside(run.exit_times.values(), agents, steps) for run in outcomes]
            axes.plot(np.mean(counts, axis=0), label=name, linewidth=width)
        else:
            axes.plot([], " ", label=f"not drawn: {name}\n({endings(outcomes)})")
    axes.set(title="Agents still inside, on average", xlabel="step", ylabel="agents")
    axes.legend()
