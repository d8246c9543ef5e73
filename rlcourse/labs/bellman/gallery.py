"""The policies that the student's answers to the parameter questions lead to."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from rlcourse.display.figures import figure
from rlcourse.display.files import rgb_array
from rlcourse.display.gridworld_picture import gridworld_picture
from rlcourse.labs.bellman.planner import Planner
from rlcourse.labs.bellman.questions import QUESTIONS, SWEEPS, Setting
from rlcourse.labs.output import Output
from rlcourse.solvers.mdp import FiniteMDP, Values
from rlcourse.worlds.gridworld import MOVES


def draw(planner: Planner, output: Output) -> None:
    """Solve each answered question with the student's own sweeps."""
    rows = dict.fromkeys(QUESTIONS, ("-", "not written yet"))
    with figure(output.path("answers.png"), 13, 8.5) as drawing:
        for place, setting in _answered(planner):
            q, world = _solve(planner, setting), setting.world
            policy = setting.policy(q)
            numbers = f"{setting.discount:g}, {world.noise:g}, {world.livingReward:g}"
            rows[setting.name] = (numbers, setting.objection(policy) or "as wanted")
            values = dict(zip(setting.places, q.max(axis=1).tolist(), strict=True))
            arrows = {cell: {m: float(m == policy[cell]) for m in MOVES} for cell in policy}
            axes = drawing.add_subplot(2, 3, place)
            axes.imshow(rgb_array(gridworld_picture(world, None, arrows, values), 700))
            axes.set_title(f"{setting.name}: {numbers}")
            axes.set_axis_off()
    header = ("question", "discount, noise, living reward", "policy")
    output.table("answers", "Your answers", header, [(name, *row) for name, row in rows.items()])


def _answered(planner: Planner) -> Iterator[tuple[int, Setting]]:
    for place, name in enumerate(QUESTIONS, start=1):
        try:
            yield place, Setting(name, planner.call(name))
        except NotImplementedError:
            continue


def _solve(planner: Planner, setting: Setting) -> Values:
    rows = sparse.csr_array(setting.transitions.reshape(setting.rewards.size, -1))
    mdp = FiniteMDP(rows, setting.rewards, setting.discount)
    values = np.zeros(mdp.n_states)
    for _ in range(SWEEPS):
        values = planner.backup(mdp, values)
    return planner.q_values(mdp, values)
