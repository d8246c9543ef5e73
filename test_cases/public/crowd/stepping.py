"""Calling projected_step, apart from the mistakes that earlier checks have charged for."""

from typing import Any, NamedTuple

import numpy as np
from calls import NO_OBSTACLES, is_sequence

from autograder.failures import Blocked

# The checks of what a scene can depend on.
PAIRS, WALLS, OBSTACLES, MOTION = "pair_row", "wall_rows", "obstacle_rows", "moving_obstacles"
SEVERAL_CONTACTS, WEIGHTS = "nearest_velocities", "weights"

# Each function, with the check of its rows and the check of its reach.
ROW_FUNCTIONS = {
    "pair_constraints": (PAIRS, "pairs_within_reach"),
    "wall_constraints": (WALLS, "walls_within_reach"),
    "obstacle_constraints": (OBSTACLES, "obstacles_within_reach"),
}
ROW_RULES = [rule for rules in ROW_FUNCTIONS.values() for rule in rules]
LARGEST_OBSTACLE = 0.1


class Scene(NamedTuple):
    story: str
    uses: tuple[str, ...]
    positions: Any
    desired: Any
    expected: Any = None
    mistakes: dict | None = None  # from a cause to the answer that it gives
    weights: Any = None  # by default, 1 for all
    obstacles: Any = NO_OBSTACLES


class Stepper:
    """Takes one step in a scene, with agents of one radius.

    A function that has failed its own check is replaced, so only the scenes that do not use it can
    be judged. Code that fails with no constraints at all gets two bystanders in a corner, who touch
    each other, the walls and an obstacle.
    """

    def __init__(self, lab, passed, radius, dt, *, may_add_bystanders=True):
        self._lab, self._passed, self.radius, self.dt = lab, passed, radius, dt
        self._bystanders = 2 if may_add_bystanders and not passed("free_step") else 0
        for name, (rows, reach) in ROW_FUNCTIONS.items():
            if not passed(rows):
                lab.replace(name, "no_rows")
            elif not passed(reach):
                lab.lengthen_reach(name, 2 * radius + LARGEST_OBSTACLE * (rows == OBSTACLES))
        if not passed(SEVERAL_CONTACTS):
            lab.replace("project", "meet_one_row")
        if not (passed("pressures") and passed("untouched_agents")):
            lab.replace("contact_pressures", "no_pressures")

    def usable(self, scenes):
        """Return the scenes that can be judged. With none, the check waits."""
        if usable := [scene for scene in scenes if all(map(self._passed, scene.uses))]:
            return usable
        raise Blocked(next(rule for rule in scenes[0].uses if not self._passed(rule)))

    def take(self, scene):
        """Return the validated velocities, and the pressures as they came."""
        radius, count, extra = self.radius, len(scene.positions), self._bystanders
        corner = np.array([(1 - radius, 1 - radius), (1 - 3.1 * radius, 1 - radius)])[:extra]
        ball = np.array([(1 - radius, 1 - 3.1 * radius, radius, 0, 0)])[:extra]
        weights = np.ones(count) if scene.weights is None else scene.weights
        velocities, pressures = self._lab.step(
            np.vstack([scene.positions, corner]),
            np.vstack([scene.desired, 0 * corner]),
            np.concatenate([weights, np.ones(extra)]),
            radius,
            np.vstack([scene.obstacles, ball]),
            self.dt,
        )
        if extra and is_sequence(pressures):
            pressures = pressures[:-extra]
        return velocities[:count], pressures
