"""Value iteration on show: the news of the goal spreads, and then a walker follows the arrows."""

from functools import partial

import numpy as np

from rlcourse.display.floor_picture import floor_picture
from rlcourse.display.player import Display
from rlcourse.display.scene import Chart, Scene, Series
from rlcourse.labs.bellman.planner import Planner
from rlcourse.labs.bellman.simulator import Simulator
from rlcourse.solvers.mdp import FiniteMDP, Values
from rlcourse.worlds.floor import Floor

SETTLED = 1e-3
MAX_SWEEPS = MAX_STEPS = 2000


def show(planner: Planner, floor: Floor, mdp: FiniteMDP, seed: int, display: Display) -> str:
    """Play it all, and return a line about how it ended."""
    start = floor.state(floor.starts[0])
    values, changes, trail = np.zeros(mdp.n_states), list[float](), list[tuple[int, int]]()

    def scene(q: Values, caption: str) -> Scene:
        chart = Chart("Largest change of a value", [Series("", changes)], "sweep")
        stats = {"Sweep": str(len(changes)), "V(start)": f"{values[start]:.3f}"}
        picture = floor_picture(floor, trail, q)
        return Scene("Value iteration", [picture], [chart], stats, caption)

    while len(changes) < MAX_SWEEPS and (not changes or changes[-1] > SETTLED):
        q, before = planner.q_values(mdp, values), values
        values = planner.backup(mdp, values)
        changes.append(float(np.abs(values - before).max()))
        display.frame(partial(scene, q, "An arrow appears when the news of the goal arrives."), 2)

    display.hurrying = False
    simulator, state, arrived = Simulator(mdp, seed), start, False
    walking = partial(scene, q, "A walker follows the arrows, and may slip.")
    trail.append(floor.cell(start))
    while not arrived and len(trail) <= MAX_STEPS:
        display.frame(walking)
        _, state, arrived = simulator.step(state, int(q[state].argmax()))
        trail.append(floor.cell(state))
    display.finish(walking)
    outcome = "reached the goal in" if arrived else "had not reached the goal after"
    return (
        f"After {len(changes)} sweeps, V(start) is {values[start]:.3f}."
        f" The walker {outcome} {len(trail) - 1} steps."
    )
