"""The crowd's projected step, arranged so that the solver sees as little of it as it can.

A constraint that the answer meets anyway can be left out, and agents who share no constraint do
not affect each other. So only the clusters in which a constraint is broken are solved, and that is
repeated until none is. The answer is the projection onto all the constraints.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from rlcourse.worlds.crowd.quadratic import Array, SolverFailed, solve_qp

Indices = NDArray[np.intp]

TOLERANCE = 1e-8
LIKELY = 1.25  # a gap that this speed would close within the step is in the problem from the start

_BROKEN = -5e-8  # a speed just beyond the solver's own error
_MAX_ROUNDS = 100
_WALL_NORMALS = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])


class Contacts(NamedTuple):
    """The constraints  normal @ (v[agent] - v[other]) >= bound.

    For a wall or an obstacle, `other` is the agent itself, and v[other] is left out.
    """

    agents: Indices
    others: Indices
    normals: Array
    bounds: Array

    def broken_by(self, velocities: Array) -> NDArray[np.bool_]:
        is_pair = self.agents != self.others
        relative = velocities[self.agents] - velocities[self.others] * is_pair[:, None]
        slack: Array = np.einsum("ij,ij->i", self.normals, relative) - self.bounds
        return slack < _BROKEN

    def only(self, chosen: NDArray[np.bool_]) -> "Contacts":
        return Contacts._make(column[chosen] for column in self)

    def plus(self, *more: "Contacts") -> "Contacts":
        return Contacts._make(map(np.concatenate, zip(self, *more, strict=True)))


def projected_step(
    positions: Array,
    desired: Array,
    weights: Array,
    radius: float,
    obstacles: Array,
    dt: float,
    tolerance: float = TOLERANCE,
) -> tuple[Array, Array]:
    """Return the feasible velocities nearest to the desired ones, and the pressure on each agent.

    They minimise sum(weights * |v - desired|^2) while no gap + dt * its rate is below 0.
    """
    velocities, pressures = desired.astype(float), np.zeros(len(positions))
    top_speed = 1.01 * max(_top_speed(desired), LIKELY)
    possible = find_contacts(positions, radius, obstacles, dt, top_speed)
    broken = possible.broken_by(velocities)
    working = possible.only(~broken & (possible.bounds > -LIKELY))
    for _ in range(_MAX_ROUNDS):
        if not broken.any():
            return velocities, pressures
        working = working.plus(possible.only(broken))
        clusters = _clusters(working, len(positions))
        involved = np.isin(clusters, clusters[possible.agents[broken]], kind="table")
        velocities[involved], pressures[involved] = _project(
            working.only(involved[working.agents]), involved, desired, weights, tolerance
        )
        if _top_speed(velocities) > top_speed:  # pushed agents can exceed every desired speed
            top_speed = _top_speed(velocities)
            possible = find_contacts(positions, radius, obstacles, dt, top_speed)
        broken = possible.broken_by(velocities)
    raise SolverFailed("the solver's answers keep breaking the constraints")


def find_contacts(
    positions: Array, radius: float, obstacles: Array, dt: float, speed: float
) -> Contacts:
    """Return every constraint that agents no faster than `speed` could break."""
    tree = cKDTree(positions, balanced_tree=False, compact_nodes=False)
    agents, others = tree.query_pairs(2 * (radius + dt * speed), output_type="ndarray").T
    normals, distances = _directions(positions[agents] - positions[others])
    pairs = Contacts(agents, others, normals, (2 * radius - distances) / dt)

    bounds = (radius - np.hstack([positions, 1 - positions])) / dt
    agents, sides = np.nonzero(bounds > -speed)
    walls = Contacts(agents, agents, _WALL_NORMALS[sides], bounds[agents, sides])
    if not len(obstacles):
        return pairs.plus(walls)

    normals, distances = _directions(positions[:, None] - obstacles[:, :2])
    bounds = (radius + obstacles[:, 2] - distances) / dt + (normals * obstacles[:, 3:]).sum(axis=2)
    near = np.nonzero(bounds > -speed)
    return pairs.plus(walls, Contacts(near[0], near[0], normals[near], bounds[near]))


def _clusters(contacts: Contacts, count: int) -> Indices:
    """Label the agents, so that those joined by a chain of contacts have one label."""
    order = np.argsort(contacts.agents)
    row_starts = np.searchsorted(contacts.agents[order], np.arange(count + 1))
    graph = sparse.csr_matrix(
        (np.ones(len(order)), contacts.others[order], row_starts), shape=(count, count)
    )
    labels: Indices = connected_components(graph, directed=False)[1]
    return labels


def _project(
    contacts: Contacts,
    involved: NDArray[np.bool_],
    desired: Array,
    weights: Array,
    tolerance: float,
) -> tuple[Array, Array]:
    """Solve for the involved agents alone."""
    renumbered, count = np.cumsum(involved) - 1, int(involved.sum())
    agents, others = renumbered[contacts.agents], renumbered[contacts.others]
    is_pair = agents != others

    values = np.hstack([contacts.normals, -contacts.normals])
    columns = np.column_stack([2 * agents, 2 * agents + 1, 2 * others, 2 * others + 1])
    used = np.column_stack([np.ones((len(agents), 2), bool), is_pair, is_pair])
    row_starts = np.concatenate([[0], np.cumsum(2 + 2 * is_pair)])
    A = sparse.csr_matrix((values[used], columns[used], row_starts), (len(agents), 2 * count))
    masses, diagonal = np.repeat(weights[involved], 2), np.arange(2 * count + 1, dtype=np.int32)
    P = sparse.csc_matrix((masses, diagonal[:-1], diagonal), (2 * count, 2 * count))

    # Solving for the change makes the tolerance a share of the change, however small that is.
    start = desired[involved].ravel()
    change, forces = solve_qp(P, np.zeros(2 * count), A, contacts.bounds - A @ start, tolerance)
    pressures = np.bincount(agents, forces, count) + np.bincount(others, forces * is_pair, count)
    return (start + change).reshape(-1, 2), pressures.astype(float)


def _directions(offsets: Array) -> tuple[Array, Array]:
    lengths = np.hypot(offsets[..., 0], offsets[..., 1])
    return offsets / lengths[..., None], lengths


def _top_speed(velocities: Array) -> float:
    return float(np.hypot(*velocities.T).max())
