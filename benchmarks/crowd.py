"""Time one projected step of the crowd, beside cromosim's.

First `pip install cromosim`. It is under the GPL, and only this script calls it.

A step is the search for neighbours and the projection. Each case is several moments of one
evacuation, and every contender gets the same positions and desired velocities. cromosim measures
walls on a grid of pixels, so it is handed the exact wall contacts, outside its time. It leaves the
cutoff for neighbours to its caller and does not check it, so it is timed with three.
"""

import argparse
import contextlib
import io
import os
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy starts

import numpy as np

from rlcourse.labs.crowd.room import worst_overlap
from rlcourse.labs.crowd.routes import straight_directions
from rlcourse.labs.crowd.scenario import Exit, Scenario
from rlcourse.labs.crowd.simulation import Evacuation, ProjectedStep
from rlcourse.labs.output import print_table
from rlcourse.loader import load_student_file
from rlcourse.solvers.crowd import find_contacts, projected_step
from rlcourse.worlds.crowd.quadratic import Array

SOLUTION = Path(__file__).resolve().parents[1] / "solutions" / "crowdLab.py"
NO_OBSTACLES = np.empty((0, 5))
CUTOFFS = (2.0, 1.0, 0.5)  # in radii

# The steps at which the crowd is still walking freely, and at which it presses on the exit.
CASES = [
    (
        Scenario(agents=100, exit=Exit(radius=0.06)),
        {"free": range(10), "congested": range(60, 100, 4)},
    ),
    (
        Scenario(agents=1000, radius=0.006, exit=Exit(radius=0.018)),
        {"free": range(10), "congested": range(200, 300, 10)},
    ),
]


class Moment(NamedTuple):
    positions: Array
    desired: Array
    radius: float
    dt: float


# Given a moment, a contender returns the call to time, which returns the velocities.
Contender = Callable[[Moment], Callable[[], Array]]


def ours(step: ProjectedStep, moment: Moment) -> Callable[[], Array]:
    positions, desired, radius, dt = moment
    return lambda: step(positions, desired, np.ones(len(positions)), radius, NO_OBSTACLES, dt)[0]


def cromosim(domain: Any, cutoff: float, moment: Moment) -> Callable[[], Array]:
    micro = import_module("cromosim.micro")
    positions, desired, radius, dt = moment
    people = np.column_stack([positions, np.full((len(positions), 2), (radius, 1))])
    near = find_contacts(positions, radius, NO_OBSTACLES, dt, cutoff * radius / dt)
    agents, _, normals, bounds = near.only(near.agents == near.others)
    walls = np.column_stack([agents, np.full(len(agents), -1), -bounds * dt, normals])

    def step() -> Array:
        pairs = np.reshape(micro.compute_contacts(domain, people, cutoff * radius), (-1, 5))
        return np.asarray(micro.projection(dt, people, np.vstack([pairs, walls]), desired)[2])

    return step


def far_walled_domain() -> Any:
    """A cromosim domain whose own wall is too far from the room to matter."""
    from matplotlib.lines import Line2D

    with contextlib.redirect_stdout(io.StringIO()):
        domain = import_module("cromosim.domain").Domain(pixel_size=0.02, width=100, height=100)
        domain.add_shape(Line2D([1.8, 1.8], [0.1, 1.9], linewidth=2))
        domain.build_domain()
    return domain


def moments_of(scenario: Scenario, last: int) -> list[Moment]:
    evacuation = Evacuation(scenario, projected_step, np.random.default_rng(0))
    moments = []
    for _ in range(last + 1):
        positions = evacuation.positions[evacuation.inside]
        desired = straight_directions(positions, scenario.exit)
        moments.append(Moment(positions, desired, scenario.radius, scenario.time_step))
        evacuation.step()
    return moments


def measure(contenders: dict[str, Contender], moment: Moment, repeats: int) -> Array:
    """Return each contender's least CPU time in ms, its worst velocity error, and its overlap."""
    exact = ours(partial(projected_step, tolerance=1e-11), moment)()
    calls = [contender(moment) for contender in contenders.values()]
    figures = np.full((len(calls), 3), np.inf)
    for _ in range(repeats):  # in turns, so that a busy spell slows all alike
        for row, call in zip(figures, calls, strict=True):
            start = time.process_time()
            velocities = call()
            row[0] = min(row[0], 1000 * (time.process_time() - start))
            moved = moment.positions + moment.dt * velocities
            row[1] = np.abs(velocities - exact).max()
            row[2] = worst_overlap(moved, moment.radius, NO_OBSTACLES).depth
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats

    contenders: dict[str, Contender] = {"library": partial(ours, projected_step)}
    if SOLUTION.is_file():
        contenders["lab solution"] = partial(ours, load_student_file(SOLUTION).projected_step)
    if find_spec("cromosim"):
        domain = far_walled_domain()
        contenders |= {f"cromosim, {c:g} r": partial(cromosim, domain, c) for c in CUTOFFS}
    else:
        print("cromosim is not installed, so its rows are left out.")

    for scenario, phases in CASES:
        moments = moments_of(scenario, max(max(steps) for steps in phases.values()))
        for phase, steps in phases.items():
            figures = np.array([measure(contenders, moments[step], repeats) for step in steps])
            times, worst = figures[..., 0].mean(axis=0), figures[..., 1:].max(axis=0)
            inside = np.mean([len(moments[step].positions) for step in steps])
            print_table(
                f"N = {scenario.size}, {phase} ({inside:.0f} inside)",
                ["", "ms a step", "times the library's", "velocity error", "overlap / r"],
                [
                    [name, f"{ms:.2f}", f"{ms / times[0]:.1f}", f"{error:.0e}", f"{overlap:.0e}"]
                    for name, ms, (error, overlap) in zip(contenders, times, worst, strict=True)
                ],
            )


if __name__ == "__main__":
    main()
