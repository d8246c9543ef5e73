"""The grid evacuation lab: a distance field, and a rule for who moves first.

A cell is a tuple (row, column), with (0, 0) at the top left.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

from collections import deque

import numpy as np

Cell = tuple[int, int]

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down, left


def distance_field(walls: np.ndarray, exits: list[Cell]) -> np.ndarray:
    """Return the fewest moves from each cell to an exit, as floats in the shape of `walls`.

    `walls[row, column]` is True for a wall. Walls, and cells with no way out, get `np.inf`.
    """
    raise NotImplementedError("distance_field (q1)")


def turn_order(positions: dict[int, Cell], distances: np.ndarray) -> list[int]:
    """Return every agent's id: the nearest to an exit first, and among equals the lowest id."""
    raise NotImplementedError("turn_order (q2)")


def next_cell(cell: Cell, distances: np.ndarray, taken: set[Cell]) -> Cell:
    """Return the first neighbour, in the order of MOVES, that is strictly nearer and not taken.

    If there is none, return `cell`.
    """
    raise NotImplementedError("next_cell (q2)")


def move_crowd(positions: dict[int, Cell], distances: np.ndarray) -> dict[int, Cell]:
    """Give each agent one turn, and return where all of them stand afterwards.

    A cell is free as soon as its agent has left it. One who reaches an exit stays in the result.
    """
    raise NotImplementedError("move_crowd (q3)")
