"""A Gridworld with an agent's values or Q-values, as a picture."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from rlcourse.display.palette import Colour
from rlcourse.display.readings import HeatScale, best_actions, format_number
from rlcourse.display.scene import Picture
from rlcourse.display.shapes import (
    Cells,
    Circle,
    Line,
    Point,
    Polygon,
    Rect,
    Shape,
    Sprite,
    Text,
    arrow,
    ruling,
)
from rlcourse.worlds.gridworld import MOVES, START, WALL, Gridworld

Place = tuple[int, int]
Values = Mapping[Place, float]
QValues = Mapping[Place, Mapping[str, float]]

MOST_LABELLED = 16  # cells in a row or column; numbers any smaller could not be read
_MARGINS = (0.25, 0.2)  # for the axes; in a terminal, three columns and one row


def gridworld_picture(
    world: Gridworld,
    position: Place | str | None = None,
    q_values: QValues | None = None,
    values: Values | None = None,
    updated: tuple[Place, str | None] | None = None,
    title: str = "",
    axes: bool = False,
) -> Picture:
    """Draw the values if they are given, and else the Q-values. Those also decide the arrows.

    `updated` is a cell to outline, or one action of it. `axes` numbers the columns and rows.
    """
    grid, q_values = world.grid, q_values or {}
    labelled = max(grid.width, grid.height) <= MOST_LABELLED
    triangles = labelled and values is None and bool(q_values)
    if values is None:
        values = {place: max(qs.values()) for place, qs in q_values.items()}
    cells = {(x, y): cell for x, column in enumerate(grid.data) for y, cell in enumerate(column)}
    exits = {place: cell for place, cell in cells.items() if not isinstance(cell, str)}
    shown = [q for qs in q_values.values() for q in qs.values()] if triangles else values.values()
    scale = HeatScale([*exits.values(), *shown])

    def colour(place: Place) -> str | None:
        if cells[place] == WALL:
            return "wall"
        if triangles and place not in exits:
            return None
        return scale(values.get(place, exits.get(place, 0.0)))

    shapes: list[Shape] = [
        Rect(0, 0, grid.width, grid.height, fill="floor"),
        Cells([[colour((x, y)) for x in range(grid.width)] for y in range(grid.height)]),
    ]
    for place, cell in cells.items() if labelled else ():
        if place in exits:
            shapes += _exit(place, exits[place], values.get(place))
        elif triangles and place in q_values:
            qs = q_values[place]
            shapes += _triangles(place, tuple(qs.items()), tuple(map(scale, qs.values())))
        elif place in values:
            shapes += _value(place, values[place], q_values.get(place, {}))
        if cell == START and not triangles:
            shapes.append(Text(place[0] + 0.14, place[1] + 0.14, "S", 0.14, "muted", bold=True))
    if labelled:
        shapes += ruling(grid.width, grid.height, thickness=0.035)
    if updated:
        shapes.append(_outline(updated[0], updated[1] if triangles else None))
    if isinstance(position, tuple):
        radius = 0.095 if triangles else 0.14 if values and labelled else 0.25
        token = Circle(0, 0, radius, fill="yellow", stroke="#161d2a", stroke_width=radius / 5)
        shapes.append(Sprite("agent", position[0] + 0.5, position[1] + 0.5, [token], glyph="●"))
    if not labelled:
        return Picture(shapes, grid.width, grid.height, title)
    left, below = _MARGINS if axes else (0, 0)
    shapes += _axes(grid.width, grid.height) if axes else ()
    size = grid.width + left, grid.height + below
    return Picture(shapes, *size, title, (-left, -below), chars=(12, 5))


def _axes(width: int, height: int) -> Iterator[Shape]:
    left, below = _MARGINS
    for x in range(width):
        yield Text(x + 0.5, -below / 2, str(x), 0.14, "muted")
    for y in range(height):
        yield Text(-left / 2, y + 0.5, str(y), 0.14, "muted")


def _exit(place: Place, reward: float, value: float | None) -> Iterator[Shape]:
    x, y = place
    yield Rect(x + 0.08, y + 0.08, 0.84, 0.84, 0.06, stroke="ink@0.7", stroke_width=0.014, glyph="")
    if value is not None:
        yield Text(x + 0.5, y + 0.76, format_number(value), 0.2, bold=True)
    yield Text(x + 0.5, y + 0.24, f"exit {reward:+g}", 0.14)


def _value(place: Place, value: float, q_values: Mapping[str, float]) -> Iterator[Shape]:
    x, y = place[0] + 0.5, place[1] + 0.5
    yield Text(x, y + 0.28, format_number(value), 0.2, bold=True)
    yield from _arrows(x, y - 0.04, q_values, 0.24)


@lru_cache(maxsize=1024)  # a step changes only one cell
def _triangles(
    place: Place, q_values: tuple[tuple[str, float], ...], colours: tuple[Colour, ...]
) -> list[Shape]:
    x, y = place[0] + 0.5, place[1] + 0.5
    shapes: list[Shape] = []
    for (action, _), colour in zip(q_values, colours, strict=True):
        shapes.append(Polygon(_triangle(place, action), fill=colour))
    for slope in (-0.5, 0.5):
        shapes.append(Line([(x - 0.5, y - slope), (x + 0.5, y + slope)], "card", 0.012, glyph=""))
    best = best_actions(dict(q_values))
    for action, q in q_values:
        dx, dy = MOVES[action]
        at = (x + 0.005 + 0.29 * dx, y + 0.35 * dy)
        glyph = (" " if dx < 0 else "") + _shortened(q)
        shapes.append(Text(*at, format_number(q), 0.12, bold=action in best, glyph=glyph))
    return [*shapes, *_arrows(x, y, dict(q_values), 0.14)]


def _shortened(q: float) -> str:
    """In a terminal, four characters are all that fit beside the next cell's."""
    text = format_number(q).replace("-0.", "-.")
    return text if len(text) <= 4 else format_number(q, 1)


def _arrows(x: float, y: float, q_values: Mapping[str, float], size: float) -> Iterator[Shape]:
    """One arrow for the best action, or a smaller one for each of those that tie."""
    best = best_actions(q_values)
    size, apart = (size, 0.0) if len(best) == 1 else (size / 2, size * 0.42)
    for dx, dy in map(MOVES.__getitem__, best):
        yield arrow(x + apart * dx, y + apart * dy, dx, dy, size)


def _triangle(place: Place, action: str) -> list[Point]:
    (dx, dy), x, y = MOVES[action], place[0] + 0.5, place[1] + 0.5
    return [(x, y), (x + (dx - dy) / 2, y + (dy - dx) / 2), (x + (dx + dy) / 2, y + (dy + dx) / 2)]


def _outline(place: Place, action: str | None) -> Shape:
    if action in MOVES:
        return Polygon(_triangle(place, action), stroke="ink", stroke_width=0.018, glyph="")
    x, y = place
    return Rect(x + 0.04, y + 0.04, 0.92, 0.92, 0.06, stroke="ink", stroke_width=0.035, glyph="")
