"""A state of Pacman as a picture. The board is dark in either theme, like an arcade screen."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from math import atan2, cos, pi, sin

from rlcourse.classic.game import VECTORS, AgentState
from rlcourse.display.palette import THEMES
from rlcourse.display.scene import Picture
from rlcourse.display.shapes import Circle, Line, Point, Polygon, Rect, Shape, Sprite
from rlcourse.worlds.pacman import GameState, Layout

_NIGHT, _WALL_EDGE, _WALL, _PELLET = "#090d1f", "#3f6cf0", "#131d4a", "#f6e3c5"
_WHITE, _SCARED = "#ffffff", "#4353ff"
_YELLOW = THEMES["dark"]["yellow"]
_GHOSTS = [THEMES["dark"][name] for name in ("red", "blue", "purple", "green")]
_WARNING_MOVES = 10  # a ghost flashes for so long before it turns dangerous again
_RADIUS = 0.46


def pacman_picture(state: GameState) -> Picture:
    data = state.data
    pacman, *ghosts = data.agentStates
    shapes = [
        *_maze(data.layout),
        *(Circle(x, y, 0.1, fill=_PELLET, glyph="·") for x, y in data.food.asList()),
        *(Circle(x, y, 0.25, fill=_WHITE, glyph="●") for x, y in data.capsules),
        _pacman(pacman),
        *(_ghost(index, ghost) for index, ghost in enumerate(ghosts)),
    ]
    return Picture(shapes, data.layout.width, data.layout.height, origin=(-0.5, -0.5), chars=(3, 1))


@lru_cache(maxsize=4)
def _maze(layout: Layout) -> list[Shape]:
    """Walls are thick strokes, with thinner and darker ones on top that leave a bright edge."""
    walls = set(layout.walls.asList())
    runs = [*_runs(walls), *([(x, y) for y, x in run] for run in _runs({(y, x) for x, y in walls}))]
    return [
        Rect(-0.5, -0.5, layout.width, layout.height, 0.45, fill=_NIGHT, glyph=""),
        *(Line(run, _WALL_EDGE, 0.7) for run in runs),
        *(Line(run, _WALL, 0.56, glyph="") for run in runs),
        *(
            Rect(x - 0.1, y - 0.1, 1.2, 1.2, fill=_WALL, glyph="")
            for x, y in sorted(walls)
            if {(x + 1, y), (x, y + 1), (x + 1, y + 1)} <= walls
        ),
    ]


def _runs(cells: set[tuple[int, int]]) -> Iterator[list[Point]]:
    """Yield the two ends of each unbroken column of cells. A lone cell is a very short one."""
    ordered = enumerate(sorted(cells))
    for (x, _), run in groupby(ordered, key=lambda item: (item[1][0], item[1][1] - item[0])):
        ys = [y for _, (_, y) in run]
        if len(ys) > 1 or not {(x - 1, ys[0]), (x + 1, ys[0])} & cells:
            yield [(x, ys[0]), (x, ys[-1] + 0.001)]


def _pacman(pacman: AgentState) -> Sprite:
    (x, y), (dx, dy) = pacman.getPosition(), VECTORS[pacman.getDirection()]
    facing = atan2(dy, dx)
    mouth = 0.75 if (x + y) % 2 else 0.25
    body = [
        (-0.1 * cos(facing), -0.1 * sin(facing)),
        *_arc(facing + mouth, facing + 2 * pi - mouth),
    ]
    glyph = {(-1, 0): ">", (0, 1): "v", (0, -1): "^"}.get((dx, dy), "<")
    return Sprite("Pacman", x, y, [Polygon(body, fill=_YELLOW)], glyph=f" {glyph} ", badge=True)


def _ghost(index: int, ghost: AgentState) -> Sprite:
    timer, (dx, dy) = ghost.scaredTimer, VECTORS[ghost.getDirection()]
    flashing = 0 < timer <= _WARNING_MOVES and timer % 4 in (1, 2)
    colour = _WHITE if flashing else _SCARED if timer else _GHOSTS[index % len(_GHOSTS)]
    hem = [(_RADIUS * (step / 3 - 1), -0.3 if step % 2 else -_RADIUS) for step in range(7)]
    shapes: list[Shape] = [Polygon([*_arc(0, pi), *hem], fill=colour)]
    if timer:  # a different face as well as a different colour
        face = _SCARED if flashing else _WHITE
        shapes += [Circle(side, 0.14, 0.07, fill=face) for side in (-0.16, 0.16)]
        shapes.append(Line([(i / 11, -0.1 - 0.08 * (i % 2)) for i in range(-3, 4)], face, 0.05))
    else:
        for side in (-0.18, 0.18):
            shapes.append(Circle(side + 0.03 * dx, 0.1 + 0.03 * dy, 0.14, fill=_WHITE))
            shapes.append(Circle(side + 0.09 * dx, 0.1 + 0.09 * dy, 0.075, fill=_NIGHT))
    glyph = "x_x" if timer else "o o"
    return Sprite(f"ghost {index}", *ghost.getPosition(), shapes, glyph=glyph, badge=True)


def _arc(start: float, end: float) -> list[Point]:
    angles = (start + (end - start) * step / 32 for step in range(33))
    return [(round(_RADIUS * cos(a), 3), round(_RADIUS * sin(a), 3)) for a in angles]
