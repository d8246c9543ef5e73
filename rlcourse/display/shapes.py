"""What a picture is made of. Every length, text sizes included, is in the picture's own units."""

from collections.abc import Sequence
from math import hypot
from typing import Literal

from msgspec import Struct

from rlcourse.display.palette import Colour

Point = tuple[float, float]


class Shape(Struct, tag=True, kw_only=True, frozen=True):
    """A terminal shows a shape as coloured blocks, or as its `glyph`; "" leaves it out there."""

    glyph: str | None = None


class Solid(Shape, kw_only=True, frozen=True):
    """A shape with an inside and, if `stroke` is given, an outline."""

    fill: Colour | None = None
    stroke: Colour | None = None
    stroke_width: float = 0.04


class Rect(Solid, frozen=True):
    """From (x, y) to (x + width, y + height), with corners rounded by `radius`."""

    x: float
    y: float
    width: float = 1.0
    height: float = 1.0
    radius: float = 0.0


class Circle(Solid, frozen=True):
    x: float
    y: float
    radius: float


class Polygon(Solid, frozen=True):
    points: Sequence[Point]


class Line(Shape, frozen=True):
    """A path through the points, with round ends and corners."""

    points: Sequence[Point]
    colour: Colour = "ink"
    width: float = 0.04
    dashed: bool = False


class Text(Shape, frozen=True):
    """One line of text, centred on y. `size` is the height of its font."""

    x: float
    y: float
    text: str
    size: float = 0.3
    colour: Colour = "ink"
    align: Literal["left", "center", "right"] = "center"
    bold: bool = False


class Cells(Shape, frozen=True):
    """A heat map: colours[y][x] fills the unit square at (x, y), and None leaves it alone."""

    colours: Sequence[Sequence[Colour | None]]


class Sprite(Shape, frozen=True):
    """Shapes drawn around (0, 0) and placed at (x, y).

    The page glides a sprite from where the one of the same name last stood. A glyph takes the
    colour of the first shape or, as a `badge`, stands on a block of that colour.
    """

    name: str
    x: float
    y: float
    shapes: Sequence[Shape]
    badge: bool = False


def arrow(x: float, y: float, dx: float, dy: float, size: float = 0.3, fill: str = "ink") -> Shape:
    """Return an arrowhead centred on (x, y) that points along (dx, dy).

    Its glyph is "↑" for a positive dy, and a picture with `y_down` turns that over.
    """
    scale = size / (hypot(dx, dy) or 1.0)
    outline = ((0.5, 0.0), (-0.4, 0.5), (-0.18, 0.0), (-0.4, -0.5))
    points = [(x + (a * dx - b * dy) * scale, y + (a * dy + b * dx) * scale) for a, b in outline]
    glyph = "←→"[dx > 0] if abs(dx) > abs(dy) else "↓↑"[dy > 0]
    return Polygon(points, fill=fill, glyph=glyph)


def ruling(width: int, height: int, colour: Colour = "card", thickness: float = 0.04) -> list[Line]:
    """Return the lines between the cells of a grid."""
    lines = [[(x, 0), (x, height)] for x in range(1, width)]
    lines += [[(0, y), (width, y)] for y in range(1, height)]
    return [Line(points, colour, thickness) for points in lines]
