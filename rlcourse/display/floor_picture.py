"""A floor plan as a picture: bare, or with values, a policy and a walker on it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse.display.palette import tint
from rlcourse.display.readings import format_number
from rlcourse.display.scene import Picture
from rlcourse.display.shapes import (
    Cells,
    Circle,
    Line,
    Point,
    Rect,
    Shape,
    Sprite,
    Text,
    arrow,
    ruling,
)
from rlcourse.worlds.floor import MOVES, OPEN, START, WALL, Cell, Floor

# Cells in a row or column: on a larger map, numbers and then arrows would be too small to read.
MOST_WITH_NUMBERS, MOST_WITH_ARROWS, MOST_DRAWN = 16, 40, 300
_BELOW_NUMBER = 1.0  # a cell's number lies between its middle and this


def floor_picture(
    floor: Floor,
    trail: Sequence[Cell] = (),
    q_values: NDArray[Any] | None = None,
    title: str = "",
) -> Picture:
    """Draw a walker at the end of its `trail`, over each cell's best Q-value and best action."""
    side = max(floor.height, floor.width)
    if side > MOST_DRAWN:
        raise UsageError(f"{floor.name} is too large to watch: the limit is {MOST_DRAWN} a side")
    walls = [["wall" if symbol == WALL else None for symbol in row] for row in floor.rows]
    shapes: list[Shape] = [Rect(0, 0, floor.width, floor.height, fill="floor"), Cells(walls)]
    if q_values is not None:
        shapes.append(_heat_map(floor, q_values.max(axis=1)))
    shapes += [Rect(column, row, fill="green", glyph="") for row, column in floor.goals]
    if side <= MOST_WITH_ARROWS:
        shapes += ruling(floor.width, floor.height)
    numbered = q_values is not None and side <= MOST_WITH_NUMBERS
    shapes += [Line(part, "orange", 0.1, glyph="") for part in trail_parts(trail, numbered)]
    for row, column in floor.goals:
        shapes.append(Text(column + 0.5, row + 0.5, "G", 0.5, bold=True))
    for row, column in floor.starts:
        shapes.append(Text(column + 0.16, row + 0.18, "S", 0.26, bold=True))
    if q_values is not None and side <= MOST_WITH_ARROWS:
        shapes += _labels(floor, q_values, numbered)
    elif side <= MOST_WITH_ARROWS:  # text has no background, so the floor needs marks there
        shapes += [
            Circle(x + 0.5, y + 0.5, 0, fill="muted", glyph="·") for y, x in floor.find(OPEN)
        ]
    for row, column in trail[-1:]:
        token = Circle(0, 0, 0.24, fill="yellow", stroke="#161d2a", stroke_width=0.05)
        shapes.append(Sprite(f"walker {title}", column + 0.5, row + 0.5, [token], glyph="●"))
    chars = (3, 1) if q_values is None else (6, 2)
    return Picture(shapes, floor.width, floor.height, title, y_down=True, chars=chars)


def trail_parts(trail: Sequence[Cell], numbered: bool) -> Iterator[list[Point]]:
    """Yield each step as a line. One that goes up or down leaves out the upper cell's number."""
    for (row, column), (other_row, other_column) in sorted(set(map(_in_order, pairwise(trail)))):
        start = _BELOW_NUMBER if numbered and other_row > row else 0.5
        if (row, column) != (other_row, other_column):
            yield [(column + 0.5, row + start), (other_column + 0.5, other_row + 0.5)]


def has_preference(q_values: NDArray[Any]) -> Any:
    """Tell for each cell whether its Q-values differ by more than rounding: it gets an arrow."""
    return np.ptp(q_values, axis=-1) > 1e-14 * np.abs(q_values).max(axis=-1)


def _in_order(step: tuple[Cell, Cell]) -> tuple[Cell, Cell]:
    return min(step), max(step)


def _heat_map(floor: Floor, values: NDArray[Any]) -> Cells:
    """The lowest value is blank. The highest is the strongest blue, once it is 1 or more above."""
    walked = floor.mask(OPEN) | floor.mask(START)
    grid = values.reshape(walked.shape)
    shares = (grid - grid[walked].min()) / max(1.0, np.ptp(grid[walked]))
    rows = np.where(walked, shares, 0.0).tolist()
    return Cells([[tint("gain", share) if share else None for share in row] for row in rows])


def _labels(floor: Floor, q_values: NDArray[Any], numbered: bool) -> Iterator[Shape]:
    for row, column in floor.find(OPEN) + floor.starts:
        q = q_values[floor.state((row, column))]
        if numbered:
            yield Text(column + 0.5, row + 0.8, format_number(q.max()), 0.24)
        if has_preference(q):
            down, right = MOVES[q.argmax()]
            middle, size = (0.42, 0.32) if numbered else (0.5, 0.5)
            yield arrow(column + 0.5, row + middle, right, down, size)
