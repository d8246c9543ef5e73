"""The grid evacuation lab: a distance field, and a rule for who moves first.

A cell is a tuple (row, column), with (0, 0) at the top left.
"""

from collections import deque

import numpy as np

Cell = tuple[int, int]

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down, left


def distance_field(walls: np.ndarray, exits: list[Cell]) -> np.ndarray:
    """Return the fewest moves from each cell to an exit, as floats in the shape of `walls`.

    `walls[row, column]` is True for a wall. Walls, and cells with no way out, get `np.inf`.
    """
    # BEGIN SOLUTION q1
    height, width = walls.shape
    distances = np.full((height, width), np.inf)
    for cell in exits:
        distances[cell] = 0
    frontier = deque(exits)
    while frontier:
        row, column = frontier.popleft()
        for down, right in MOVES:
            r, c = row + down, column + right
            inside = 0 <= r < height and 0 <= c < width
            if inside and not walls[r, c] and distances[r, c] == np.inf:
                distances[r, c] = distances[row, column] + 1
                frontier.append((r, c))
    return distances
    # END SOLUTION


def turn_order(positions: dict[int, Cell], distances: np.ndarray) -> list[int]:
    """Return every agent's id: the nearest to an exit first, and among equals the lowest id."""
    # BEGIN SOLUTION q2
    return sorted(positions, key=lambda agent: (distances[positions[agent]], agent))
    # END SOLUTION


def next_cell(cell: Cell, distances: np.ndarray, taken: set[Cell]) -> Cell:
    """Return the first neighbour, in the order of MOVES, that is strictly nearer and not taken.

    If there is none, return `cell`.
    """
    # BEGIN SOLUTION q2
    height, width = distances.shape
    for down, right in MOVES:
        row, column = neighbour = (cell[0] + down, cell[1] + right)
        on_grid = 0 <= row < height and 0 <= column < width
        if on_grid and neighbour not in taken and distances[neighbour] < distances[cell]:
            return neighbour
    return cell
    # END SOLUTION


def move_crowd(positions: dict[int, Cell], distances: np.ndarray) -> dict[int, Cell]:
    """Give each agent one turn, and return where all of them stand afterwards.

    A cell is free as soon as its agent has left it. One who reaches an exit stays in the result.
    """
    # BEGIN SOLUTION q3
    after = dict(positions)
    taken = set(positions.values())
    for agent in turn_order(positions, distances):
        after[agent] = next_cell(positions[agent], distances, taken)
        taken.remove(positions[agent])
        taken.add(after[agent])
    return after
    # END SOLUTION
