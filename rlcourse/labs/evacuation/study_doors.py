"""Moving obstacles: what a door that closes costs, and what a corridor that opens wins back."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from rlcourse.display.progress import track
from rlcourse.display.scene import Picture
from rlcourse.labs.estimates import cells, columns, mean
from rlcourse.labs.evacuation.picture import evacuation_picture, still_inside
from rlcourse.labs.evacuation.scenario import Door, Scenario
from rlcourse.labs.evacuation.simulation import Evacuation, Status
from rlcourse.labs.evacuation.trials import Trial, Trials, endings
from rlcourse.labs.output import Output, print_table
from rlcourse.labs.plots import Plot, Trace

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
    curves = _curves(results, scenario.crowd_size)
    output.figure("doors", _snapshots(trials.start(scenario)), [curves], panel_size=(3.8, 4.2))


def _snapshots(run: Evacuation) -> list[Picture]:
    """Return one run at its start, and after its first changes of doors."""
    pictures = [replace(evacuation_picture(run), title="Start")]
    while run.status is Status.RUNNING and len(pictures) < SNAPSHOTS:
        shut = set(run.building.shut)
        run.step()
        if shut != set(run.building.shut):
            event = "a door closes" if set(run.building.shut) - shut else "a corridor opens"
            pictures.append(replace(evacuation_picture(run), title=f"Step {run.time}: {event}"))
    return pictures


def _curves(results: Mapping[str, list[Trial]], agents: int) -> Plot:
    traces = []
    steps = max(run.time or 0 for outcomes in results.values() for run in outcomes)
    # Curves often coincide, so each is drawn thinner than the one beneath it.
    for (name, outcomes), width in zip(results.items(), (7, 4.5, 3, 1.5, 1), strict=False):
        # A curve of the runs that happened to finish would make its timetable look too good.
        if all(run.status in (Status.EVACUATED, Status.CUT_OFF) for run in outcomes):
            counts = [still_inside(run.exit_times.values(), agents, steps) for run in outcomes]
            traces.append(Trace(name, np.mean(counts, axis=0), range(steps + 1), width=width))
        else:
            traces.append(Trace(f"not drawn: {name}\n({endings(outcomes)})", [], line="none"))
    return Plot("Agents still inside, on average", traces, "step", y_label="agents")
