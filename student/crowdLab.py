"""The crowd lab: one step of a crowd of disks that may touch but never overlap.

There are n agents, all of one `radius`. `positions`, `desired` and velocities are n x 2 arrays.
In a constraint the velocities are one long vector, v = (vx0, vy0, vx1, vy1, ...), as
`velocities.ravel()` gives it.

A set of constraints is a pair (A, b) that stands for A @ v >= b. A is a scipy.sparse matrix with
2n columns, and b an array with a number for each of its rows. The rows may come in any order.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from rlcourse.worlds.crowd.quadratic import solve_qp


def rows_for(agents, normals, n):
    """Return the sparse matrix whose row k, times v, is normals[k] @ velocities[agents[k]].

    This one is written for you. Such matrices can be added, subtracted and stacked.
    """
    agents = np.asarray(agents, dtype=int)
    columns = np.column_stack([2 * agents, 2 * agents + 1]).ravel()
    row_starts = 2 * np.arange(len(agents) + 1)
    values = np.array(normals, dtype=float).ravel()
    return sparse.csr_matrix((values, columns, row_starts), shape=(len(agents), 2 * n))


def pair_constraints(positions, radius, dt, reach):
    """Return (A, b), with one row for each pair of agents whose gap is below `reach`."""
    raise NotImplementedError("pair_constraints (q1)")


def wall_constraints(positions, radius, dt, reach):
    """Return (A, b), with one row for each agent and wall whose gap is below `reach`."""
    raise NotImplementedError("wall_constraints (q1)")


def obstacle_constraints(positions, radius, obstacles, dt, reach):
    """Return (A, b), with one row for each agent and obstacle whose gap is below `reach`.

    `obstacles` has a row for each ball, if there are any: x, y, its radius, vx, vy.
    """
    raise NotImplementedError("obstacle_constraints (q1)")


def project(desired, weights, A, b):
    """Return the velocities nearest to `desired` that satisfy A @ v >= b, and the forces.

    Nearest means the least sum, over the agents, of weight * |velocity - desired|^2 / 2. The
    forces are that problem's multipliers, one for each row of A.
    """
    raise NotImplementedError("project (q2)")


def contact_pressures(A, forces):
    """Return the pressure on each agent: the sizes of all the pushes that it feels, added up.

    Row k pushes agent i with the vector forces[k] * (A[k, 2i], A[k, 2i + 1]).
    """
    raise NotImplementedError("contact_pressures (q2)")


def projected_step(positions, desired, weights, radius, obstacles, dt):
    """Return the velocities for one step, and the pressure on each agent.

    They must respect every gap in the room, however fast an agent is pushed.
    """
    raise NotImplementedError("projected_step (q3)")
