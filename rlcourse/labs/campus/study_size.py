"""The study of size: what more states cost, and what a size-invariant encoding wins back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rlcourse.labs.campus.reward_functions import small_tip
from rlcourse.labs.campus.run import Block, Setting, complete
from rlcourse.labs.campus.solver import expected_trips, fastest_policy
from rlcourse.labs.campus.study_routes import summary
from rlcourse.labs.output import Output
from rlcourse.labs.plots import Plot, Trace
from rlcourse.worlds.campus import Campus, Integers

STRETCH = 2
WITH_CLOCK = "with the clock"
ENCODINGS = (WITH_CLOCK, "encode", "encode_relative")


class Outcome(NamedTuple):
    encoding: str
    length: int  # of the street
    states: int
    steps: float
    arrival: float
    log: list[Block]


def full_states(campus: Campus) -> Integers:
    """Return the encoding that also tells the clock, and so gives each full state a number."""
    shape = (*campus.distances.shape, len(campus.pattern_of))
    return np.arange(np.prod(shape), dtype=np.intp).reshape(shape)


def streets(campus: Campus) -> tuple[Campus, Campus]:
    return campus, Campus(campus.plan.stretched(STRETCH))


def jobs(setting: Setting, episodes: int) -> list[Callable[[], Outcome]]:
    settings = [replace(setting, campus=street) for street in streets(setting.campus)]
    return [partial(_try_encoding, each, episodes, name) for each in settings for name in ENCODINGS]


def _try_encoding(setting: Setting, episodes: int, name: str) -> Outcome:
    campus = setting.campus
    states = full_states(campus) if name == WITH_CLOCK else setting.student.states(campus, name)
    # Where near and far share a state, only a reward that comes at once shows the way.
    run = complete(setting.run(episodes, small_tip, states), f"Length {campus.length}, {name}")
    steps, arrival, _ = summary(run.trips())
    return Outcome(name, campus.length, run.task.q_shape[0], steps, arrival, run.log)


def report(campus: Campus, episodes: int, outcomes: Sequence[Outcome], out: Output) -> None:
    optima = {s.length: expected_trips(s, fastest_policy(s)).steps.mean() for s in streets(campus)}
    rows, curves = [], []
    for name, length, states, steps, arrival, log in outcomes:
        rows.append((name, length, states, round(steps, 2), round(optima[length], 2), arrival))
        curves += [(name, length, block.episode, block.steps) for block in log]
    out.table(
        "size",
        f"What size costs: the greedy policy after {episodes:,} episodes with the small tip",
        ["Encoding", "Street", "States", "Steps", "Optimum", "Arrive %"],
        rows,
    )
    out.data("size-training", ["encoding", "street", "episode", "steps"], curves)
    plots = [_plot(length, optimum, outcomes) for length, optimum in optima.items()]
    out.figure("size", plots, panel_size=(6, 5))


def _plot(length: int, optimum: float, outcomes: Sequence[Outcome]) -> Plot:
    lines = []
    for name, street, states, _, _, log in outcomes:
        if street == length:
            steps, episodes = [block.steps for block in log], [block.episode for block in log]
            lines.append(Trace(f"{name}: {states:,} states", steps, episodes, width=1.5))
    title, levels = f"A street of length {length}", {"optimum": optimum}
    return Plot(title, lines, "episode", levels, y_label="steps while exploring")
