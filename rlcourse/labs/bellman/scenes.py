"""Value iteration on show: the news of the goal spreads, and then a walker follows the arrows."""

from functools import partial

import numpy as np

from rlcourse.display.floor_picture import floor_picture, has_preference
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

    reached = np.zeros(mdp.n_states, bool)  # the cells that have an arrow
    while len(changes) < MAX_SWEEPS:
        q, before = planner.q_values(mdp, values), values
        values = planner.backup(mdp, values)
        changes.append(float(np.abs(values - before).max()))
        display.frame(partial(scene, q, "An arrow appears when the news of the goal arrives."), 2)
        # With a low discount the changes are tiny long before that news has reached every cell.
        known, reached = reached, has_preference(q)
        if changes[-1] <= (0.0 if (reached & ~known).any() else SETTLED):
            break

    display.hurrying = False
    simulator, state, arrived = Simulator(mdp, seed), start, False
    trail.append(floor.cell(start))
    while not arrived and reached[state] and len(trail) <= MAX_STEPS:
        display.frame(partial(scene, q, "A walker follows the arrows, and may slip."))
        _, state, arrived = simulator.step(state, int(q[state].argmax()))
        trail.append(floor.cell(state))
    if arrived:
        ending = f"The walker reached the goal in {len(trail) - 1} steps."
    elif reached[state]:
        ending = f"The walker had not reached the goal after {len(trail) - 1} steps."
    else:
        ending = (
            f"The walker has no arrow to follow: with a discount of {mdp.discount:g},"
            " all moves from its cell have the same value."
        )
    display.finish(partial(scene, q, ending))
    return f"After {len(changes)} sweeps, V(start) is {values[start]:.3f}. {ending}"
