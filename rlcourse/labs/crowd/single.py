"""One evacuation: shown as it runs, told in a line, and perhaps recorded."""

from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from autograder.errors import UsageError
from rlcourse.display.crowd import crowd_scene
from rlcourse.display.player import Display
from rlcourse.storage import save_arrays
from rlcourse.worlds.crowd.evacuation import Evacuation, Outcome
from rlcourse.worlds.crowd.wishes import KINDS

RECORDING = "crowd run"
MAX_RECORDED = 50_000_000  # steps times agents


def play(evacuation: Evacuation, display: Display, record: Path | None = None) -> Outcome:
    """Run to the end. A recording has the starting places, then a row for each step."""
    scenario = evacuation.scenario
    if record and scenario.max_steps * scenario.size > MAX_RECORDED:
        raise UsageError(
            f"{scenario.max_steps:,} steps of {scenario.size} agents are too many to record;"
            " lower --time-limit"
        )
    scene, rows = partial(crowd_scene, evacuation), []
    while evacuation.status is None:
        if record:
            rows.append(evacuation.positions.copy())
        display.frame(scene)
        evacuation.step()
    outcome = evacuation.run()
    if record:
        arrays: dict[str, ArrayLike] = {
            "positions": np.array([*rows[: outcome.steps], evacuation.positions]),
            "dt": scenario.time_step,
            "radius": scenario.radius,
            "status": outcome.status,
            "exit_times": outcome.exit_times,
            "exit_pressure": outcome.exit_pressure,
            "behaviours": np.array(KINDS)[outcome.kinds],
            "scenario": msgspec.json.encode(scenario).decode(),
        }
        save_arrays(record, RECORDING, arrays)
    display.finish(scene)
    return outcome


def describe(outcome: Outcome) -> str:
    size = len(outcome.exit_times)
    ending = (
        f"evacuated: {size} of {size} left in {outcome.steps} steps, at time {outcome.time:.4g}."
        if outcome.status == "evacuated"
        else f"{outcome.status} after {outcome.steps} steps, with {outcome.left_behind} of {size}"
        f" still inside: {outcome.reason}."
    )
    return (
        f"{ending}\nPeak pressure at the exit {outcome.exit_pressure.max(initial=0):.2f};"
        f" worst overlap {outcome.worst_overlap:.1g} radii."
    )
