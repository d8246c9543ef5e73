"""The study of size: what more states cost, and what a size-invariant encoding wins back."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.ticker import EngFormatter

from rlcourse.display.figures import COLOURS, figure
from rlcourse.labs.campus.reward_functions import small_tip
from rlcourse.labs.campus.run import Run, Setting, complete
from rlcourse.labs.campus.solver import expected_trips, fastest_policy
from rlcourse.labs.campus.study_routes import summary
from rlcourse.labs.output import Output
from rlcourse.worlds.campus import Campus, Integers

STRETCH = 2


def full_states(campus: Campus) -> Integers:
    """Return the encoding that also tells the clock, and so gives each full state a number."""
    shape = (*campus.distances.shape, len(campus.pattern_of))
    return np.arange(np.prod(shape), dtype=np.intp).reshape(shape)


def report(setting: Setting, episodes: int, out: Output) -> None:
    rows, curves = [], []
    streets: dict[str, tuple[Mapping[str, Run], float]] = {}
    for campus in (setting.campus, Campus(setting.campus.plan.stretched(STRETCH))):
        encodings = {
            "with the clock": full_states(campus),
            "encode": setting.student.states(campus),
            "encode_relative": setting.student.states(campus, "encode_relative"),
        }
        optimum = expected_trips(campus, fastest_policy(campus)).steps.mean()
        runs = {}
        for name, states in encodings.items():
            # Where near and far share a state, only a reward that comes at once shows the way.
            run = replace(setting, campus=campus).run(episodes, small_tip, states)
            runs[name] = complete(run, f"Length {campus.length}, {name}")
            steps, arrival, _ = summary(run.trips())
            figures = (run.task.q_shape[0], round(steps, 2), round(optimum, 2), arrival)
            rows.append((name, campus.length, *figures))
            curves += [(name, campus.length, block.episode, block.steps) for block in run.log]
        streets[f"A street of length {campus.length}"] = runs, optimum
    out.table(
        "size",
        f"What size costs: the greedy policy after {episodes:,} episodes with the small tip",
        ["Encoding", "Street", "States", "Steps", "Optimum", "Arrive %"],
        rows,
    )
    out.data("size-training", ["encoding", "street", "episode", "steps"], curves)
    _draw(out.path("size.png"), streets)


def _draw(path: Path, streets: Mapping[str, tuple[Mapping[str, Run], float]]) -> None:
    with figure(path, 12, 4.6) as drawing:
        row = drawing.subplots(1, len(streets), squeeze=False)[0]
        for axes, (title, (runs, optimum)) in zip(row, streets.items(), strict=True):
            for name, run in runs.items():
                episodes, steps = zip(*((b.episode, b.steps) for b in run.log), strict=True)
                axes.plot(episodes, steps, lw=1.5, label=f"{name}: {run.task.q_shape[0]:,} states")
            axes.axhline(optimum, color=COLOURS["ink"], ls="--", lw=1.2, label="optimum")
            axes.set(title=title, xlabel="episode", ylabel="steps while exploring", ylim=(0, None))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2)
