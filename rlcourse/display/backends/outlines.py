"""Shapes as paths on a sheet of pixels."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.patches import BoxStyle
from matplotlib.path import Path

from rlcourse.display.backends.letters import text_outline, text_width
from rlcourse.display.palette import Colour
from rlcourse.display.shapes import (
    Cells,
    Circle,
    Line,
    Point,
    Polygon,
    Rect,
    Shape,
    Solid,
    Sprite,
    Text,
)

Box = tuple[float, float, float, float]  # left, bottom, right and top, in pixels

_HALF_CAP_HEIGHT = 0.36
_SHARE_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


class View(NamedTuple):
    """Where a picture's units land on the sheet, whose y points up."""

    x: float  # the pixel of (0, 0)
    y: float
    scale: float  # pixels to the right for each unit
    y_scale: float  # pixels up; negative if the picture's y points down

    def pixel(self, x: float, y: float) -> Point:
        return self.x + x * self.scale, self.y + y * self.y_scale


PIXELS = View(0, 0, 1, 1)


class Outline(NamedTuple):
    """A path, and how it is painted."""

    path: Path
    view: View
    fill: Colour | None
    stroke: Colour | None = None
    width: float = 0.0  # of the stroke, in pixels
    dashed: bool = False

    def box(self) -> Box:
        """Return a box around every pixel that it can touch."""
        corners = np.asarray(self.path.vertices)
        left, y = self.view.pixel(*corners.min(axis=0).tolist())
        right, other_y = self.view.pixel(*corners.max(axis=0).tolist())
        margin = self.width / 2 + 1
        return left - margin, min(y, other_y) - margin, right + margin, max(y, other_y) + margin


def outlines(shape: Shape, view: View) -> Iterator[Outline]:
    """Yield the paths of a shape, later ones on top."""
    if isinstance(shape, Solid):
        width = shape.stroke_width * view.scale if shape.stroke else 0.0
        yield Outline(_path(shape), view, shape.fill, shape.stroke, width)
    elif isinstance(shape, Text) and len(text_outline(shape.text, shape.bold)):
        yield _text(shape, view)
    elif isinstance(shape, Line) and len(shape.points) > 1:
        width = shape.width * view.scale
        yield Outline(Path(shape.points), view, None, shape.colour, width, shape.dashed)
    elif isinstance(shape, Sprite):
        moved = View(*view.pixel(shape.x, shape.y), view.scale, view.y_scale)
        for part in shape.shapes:
            yield from outlines(part, moved)
    elif isinstance(shape, Cells):
        yield from _cells(shape, view)


def _text(text: Text, view: View) -> Outline:
    (x, y), size = view.pixel(text.x, text.y), text.size * view.scale
    shift = text_width(text.text, text.bold) * _SHARE_LEFT_OF_ANCHOR[text.align]
    place = View(x - shift * size, y - _HALF_CAP_HEIGHT * size, size, size)
    return Outline(text_outline(text.text, text.bold), place, text.colour)


def _cells(cells: Cells, view: View) -> Iterator[Outline]:
    corners: dict[Colour, list[tuple[int, int]]] = {}
    for y, row in enumerate(cells.colours):
        for x, colour in enumerate(row):
            if colour:
                corners.setdefault(colour, []).append((x, y))
    for colour, places in corners.items():
        squares = np.array(places)[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
        # On whole pixels, neighbours leave no seam between them.
        pixels = (squares * (view.scale, view.y_scale) + (view.x, view.y)).round()
        codes = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY] * len(places)
        yield Outline(Path(pixels.reshape(-1, 2), codes), PIXELS, colour)


def _path(shape: Solid) -> Path:
    if isinstance(shape, Circle):
        return _circle(shape.x, shape.y, shape.radius)
    if isinstance(shape, Rect):
        return _rectangle(shape.x, shape.y, shape.width, shape.height, shape.radius)
    assert isinstance(shape, Polygon)
    return Path([*shape.points, shape.points[0]], closed=True)


@lru_cache(maxsize=4096)
def _circle(x: float, y: float, radius: float) -> Path:
    return Path.circle((x, y), radius)


@lru_cache(maxsize=4096)
def _rectangle(x: float, y: float, width: float, height: float, radius: float) -> Path:
    return BoxStyle.Round(pad=0, rounding_size=radius)(x, y, width, height, 1)
