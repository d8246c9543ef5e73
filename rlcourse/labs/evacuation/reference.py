"""The greedy evacuation rule, for the environments. Students write their own in the lab."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from rlcourse.labs.evacuation.rules import Field, Positions, Walls
from rlcourse.worlds.floor import MOVES, Cell


def distance_field(walls: Walls, exits: list[Cell]) -> Field:
    """Return the fewest moves to an exit: shortest paths in the graph of neighbouring cells."""
    states = np.arange(walls.size, dtype=np.int32).reshape(walls.shape)
    first = np.concatenate([states[:-1].ravel(), states[:, :-1].ravel()])
    second = np.concatenate([states[1:].ravel(), states[:, 1:].ravel()])
    linked = ~(walls.flat[first] | walls.flat[second])
    graph = coo_matrix((np.ones(linked.sum()), (first[linked], second[linked])), (walls.size,) * 2)
    sources = [states[cell] for cell in exits]
    field: Field = dijkstra(graph.tocsr(), directed=False, indices=sources, min_only=True)
    return field.reshape(walls.shape)


def turn_order(positions: Positions, distances: Field) -> list[int]:
    return [agent for _, agent in sorted((distances[c], a) for a, c in positions.items())]


def next_cell(cell: Cell, distances: Field, taken: set[Cell]) -> Cell:
    rows, columns = distances.shape
    around = ((cell[0] + down, cell[1] + right) for down, right in MOVES)
    free = ((r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns and (r, c) not in taken)
    return next((other for other in free if distances[other] < distances[cell]), cell)


def move_crowd(positions: Positions, distances: Field) -> Positions:
    # Whoever stood on a nearer cell has had their turn, so only cells already claimed can be taken.
    after: Positions = {}
    claimed: set[Cell] = set()
    for agent in turn_order(positions, distances):
        after[agent] = next_cell(positions[agent], distances, claimed)
        claimed.add(after[agent])
    return after
