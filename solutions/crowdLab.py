"""The crowd lab: one step of a crowd of disks that may touch but never overlap.

There are n agents, all of one `radius`. `positions`, `desired` and velocities are n x 2 arrays.
In a constraint the velocities are one long vector, v = (vx0, vy0, vx1, vy1, ...), as
`velocities.ravel()` gives it.

A set of constraints is a pair (A, b) that stands for A @ v >= b. A is a scipy.sparse matrix with
2n columns, and b an array with a number for each of its rows. The rows may come in any order.
"""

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
    # BEGIN SOLUTION q1
    i, j = KDTree(positions).query_pairs(2 * radius + reach, output_type="ndarray").T
    offsets = positions[i] - positions[j]
    distances = np.linalg.norm(offsets, axis=1)
    normals = offsets / distances[:, None]
    gaps = distances - 2 * radius
    n = len(positions)
    return rows_for(i, normals, n) - rows_for(j, normals, n), -gaps / dt
    # END SOLUTION


def wall_constraints(positions, radius, dt, reach):
    """Return (A, b), with one row for each agent and wall whose gap is below `reach`."""
    # BEGIN SOLUTION q1
    inward = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    wall_gaps = np.hstack([positions, 1 - positions]) - radius
    agents, walls = np.nonzero(wall_gaps < reach)
    return rows_for(agents, inward[walls], len(positions)), -wall_gaps[agents, walls] / dt
    # END SOLUTION


def obstacle_constraints(positions, radius, obstacles, dt, reach):
    """Return (A, b), with one row for each agent and obstacle whose gap is below `reach`.

    `obstacles` has a row for each ball, if there are any: x, y, its radius, vx, vy.
    """
    # BEGIN SOLUTION q1
    away = positions[:, None] - obstacles[:, :2]
    apart = np.linalg.norm(away, axis=2)
    ball_gaps = apart - obstacles[:, 2] - radius
    agents, balls = near = np.nonzero(ball_gaps < reach)
    outward = away[near] / apart[near][:, None]
    approach = (outward * obstacles[balls, 3:]).sum(axis=1)
    return rows_for(agents, outward, len(positions)), approach - ball_gaps[near] / dt
    # END SOLUTION


def project(desired, weights, A, b):
    """Return the velocities nearest to `desired` that satisfy A @ v >= b, and the forces.

    Nearest means the least sum, over the agents, of weight * |velocity - desired|^2 / 2. The
    forces are that problem's multipliers, one for each row of A.
    """
    # BEGIN SOLUTION q2
    masses = np.repeat(weights, 2)
    v, forces = solve_qp(sparse.diags(masses), -masses * desired.ravel(), A, b)
    return v.reshape(-1, 2), forces
    # END SOLUTION


def contact_pressures(A, forces):
    """Return the pressure on each agent: the sizes of all the pushes that it feels, added up.

    Row k pushes agent i with the vector forces[k] * (A[k, 2i], A[k, 2i + 1]).
    """
    # BEGIN SOLUTION q2
    squares = sparse.csc_matrix(A).power(2)
    sizes = (squares[:, 0::2] + squares[:, 1::2]).sqrt()
    return sizes.T @ forces
    # END SOLUTION


def projected_step(positions, desired, weights, radius, obstacles, dt):
    """Return the velocities for one step, and the pressure on each agent.

    They must respect every gap in the room, however fast an agent is pushed.
    """
    # BEGIN SOLUTION q3
    obstacle_speed = np.linalg.norm(obstacles[:, 3:], axis=1).max(initial=0)
    reach = 2 * radius
    while True:
        parts = [
            pair_constraints(positions, radius, dt, reach),
            wall_constraints(positions, radius, dt, reach),
            obstacle_constraints(positions, radius, obstacles, dt, reach),
        ]
        A = sparse.vstack([rows for rows, _ in parts], format="csr")
        b = np.concatenate([bounds for _, bounds in parts])
        velocities, forces = project(desired, weights, A, b)

        # No gap that was left out can close, unless someone is fast enough to cross half of it.
        top_speed = max(np.linalg.norm(velocities, axis=1).max(), obstacle_speed)
        if 2 * dt * top_speed <= reach:
            return velocities, contact_pressures(A, forces)
        reach = 2.5 * dt * top_speed
    # END SOLUTION
