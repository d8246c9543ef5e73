"""A picture as characters. Each holds two pixels, one above the other, or a letter."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import ceil, floor, hypot, isfinite

from rlcourse.display.palette import Colour, rgba
from rlcourse.display.scene import Picture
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

RGB = tuple[int, int, int]

_BACKDROPS = {"paper", "card", "floor", "rule", "gain", "loss"}  # blank where there is no colour
_THINNEST_LINE = 0.2  # in pixels
_UPSIDE_DOWN = str.maketrans("↑↓", "↓↑")


def plain_text(picture: Picture, columns: int = 120, rows: int = 60) -> str:
    """Return a picture as text without colours, in at most so many columns and rows."""
    return "\n".join(line.rstrip() for line in Raster(picture, columns, rows).plain())


class Raster:
    """A picture, drawn as large as it wants to be within `columns` and `rows`."""

    def __init__(self, picture: Picture, columns: int, rows: int) -> None:
        self._picture = picture
        across, down = max(1, columns) / picture.width, max(1, rows) / picture.height
        if picture.chars and min(across, down) >= 1:
            across, down = min(picture.chars[0], floor(across)), min(picture.chars[1], floor(down))
        else:
            across = min(across, 2 * down)
            down = across / 2
        self._across, self._down = across, 2 * down
        self.columns = max(1, round(picture.width * across))
        self.rows = max(1, round(picture.height * down))
        card = _blend("card", (0, 0, 0))
        self._colours = [[card] * self.columns for _ in range(2 * self.rows)]
        self._inked = [[False] * self.columns for _ in range(2 * self.rows)]
        self._letters: dict[tuple[int, int], tuple[str, Colour]] = {}
        self._words: dict[tuple[int, int], list[tuple[int, int]]] = {}
        self._draw(picture.shapes, 0.0, 0.0)

    def coloured(self) -> Iterator[list[tuple[str, RGB, RGB]]]:
        """Yield each row as (character, its colour, the colour behind it)."""
        for row in range(self.rows):
            line = []
            for column, (upper, lower) in enumerate(
                zip(*self._colours[2 * row : 2 * row + 2], strict=True)
            ):
                if (column, row) in self._letters:
                    letter, colour = self._letters[column, row]
                    line.append((letter, _blend(colour, lower), lower))
                else:
                    line.append((" " if upper == lower else "▀", upper, lower))
            yield line

    def plain(self) -> Iterator[str]:
        for row in range(self.rows):
            halves = zip(*self._inked[2 * row : 2 * row + 2], strict=True)
            blocks = (" ▀▄█"[upper + 2 * lower] for upper, lower in halves)
            yield "".join(self._letters.get((i, row), block)[0] for i, block in enumerate(blocks))

    def _draw(self, shapes: Iterable[Shape], dx: float, dy: float) -> None:
        for shape in shapes:
            points = [self._place(x + dx, y + dy) for x, y in _points(shape)]
            if shape.glyph == "" or not all(isfinite(x + y) for x, y in points):
                continue
            if isinstance(shape, Text):
                self._write(shape.glyph or shape.text, points[0], shape.colour, shape.align)
            elif shape.glyph:
                x, y = (round(min(axis) + max(axis)) / 2 for axis in zip(*points, strict=True))
                glyph = shape.glyph.translate(_UPSIDE_DOWN if self._picture.y_down else {})
                if isinstance(shape, Sprite):
                    self._stamp(glyph, (x, y), _colour(shape), shape.badge)
                else:
                    self._write(glyph, (x, y), _colour(shape))
            elif isinstance(shape, Sprite):
                self._draw(shape.shapes, dx + shape.x, dy + shape.y)
            elif isinstance(shape, Cells):
                self._fill_cells(shape, dx, dy)
            elif isinstance(shape, Line):
                self._stroke(points, shape.colour, shape.width)
            elif isinstance(shape, Solid) and shape.fill:
                if not self._fill(points, shape.fill) and isinstance(shape, Circle):
                    self._write("•", self._place(shape.x + dx, shape.y + dy), shape.fill)
            elif isinstance(shape, Solid) and shape.stroke:
                self._stroke([*points, points[0]], shape.stroke, shape.stroke_width)

    def _place(self, x: float, y: float) -> Point:
        picture = self._picture
        x, y = x - picture.origin[0], y - picture.origin[1]
        return x * self._across, (y if picture.y_down else picture.height - y) * self._down

    def _fill_cells(self, cells: Cells, dx: float, dy: float) -> None:
        left, top = self._place(dx, dy)
        down = self._down if self._picture.y_down else -self._down
        for row in range(2 * self.rows):
            y = floor((row + 0.5 - top) / down)
            colours = cells.colours[y] if 0 <= y < len(cells.colours) else ()
            for column in range(self.columns):
                x = floor((column + 0.5 - left) / self._across)
                if 0 <= x < len(colours) and (colour := colours[x]):
                    self._set(column, row, colour)

    def _fill(self, points: Sequence[Point], colour: Colour) -> bool:
        """Colour the pixels whose centres lie inside, and return whether there were any."""
        edges = list(pairwise([*points, points[0]]))
        heights = [y for _, y in points]
        filled = False
        for row in range(max(0, floor(min(heights))), min(2 * self.rows, ceil(max(heights)))):
            y = row + 0.5
            crossings = sorted(
                x0 + (x1 - x0) * (y - y0) / (y1 - y0)
                for (x0, y0), (x1, y1) in edges
                if (y0 <= y) != (y1 <= y)
            )
            for start, end in zip(crossings[::2], crossings[1::2], strict=True):
                for column in range(max(0, ceil(start - 0.5)), min(self.columns, ceil(end - 0.5))):
                    self._set(column, row, colour)
                    filled = True
        return filled

    def _stroke(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        wide, high = width * self._across, width * self._down
        if min(wide, high) < _THINNEST_LINE:
            return
        pixels = set()
        for (x0, y0), (x1, y1) in pairwise(points):
            steps = ceil(hypot(x1 - x0, y1 - y0)) + 1
            for step in range(steps + 1):
                x, y = x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps
                pixels |= {(column, row) for column in _span(x, wide) for row in _span(y, high)}
        for column, row in pixels:
            if 0 <= column < self.columns and 0 <= row < 2 * self.rows:
                self._set(column, row, colour)

    def _set(self, column: int, row: int, colour: Colour) -> None:
        self._colours[row][column] = _blend(colour, self._colours[row][column])
        if "@" not in colour:
            self._inked[row][column] = colour not in _BACKDROPS

    def _write(self, text: str, at: Point, colour: Colour, align: str = "center") -> None:
        """Write text only where it fits whole: half a number would mislead."""
        places = _places(text, at, align)
        if all(self._holds(*place) and place not in self._letters for place in places):
            self._letters |= {p: (c, colour) for p, c in zip(places, text, strict=True)}
            self._words |= dict.fromkeys(places, places)

    def _stamp(self, glyph: str, at: Point, colour: Colour, badge: bool) -> None:
        """Write a sprite's glyph, in place of all of any text that it touches."""
        places = _places(glyph, at, "center")
        for covered in [each for place in places for each in self._words.get(place, ())]:
            self._letters.pop(covered, None)
            self._words.pop(covered, None)
        for (column, row), letter in zip(places, glyph, strict=True):
            if badge and self._holds(column, row):
                self._set(column, 2 * row, colour)
                self._set(column, 2 * row + 1, colour)
            self._letters[column, row] = (letter, "paper" if badge else colour)

    def _holds(self, column: int, row: int) -> bool:
        return 0 <= column < self.columns and 0 <= row < self.rows


def _places(text: str, at: Point, align: str) -> list[tuple[int, int]]:
    shift = {"left": 0, "center": len(text) / 2, "right": len(text)}[align]
    start = floor(at[0] - shift + 0.5 + 1e-6)
    return [(start + index, floor(at[1] / 2)) for index in range(len(text))]


def _span(centre: float, thickness: float) -> range:
    count = max(1, ceil(thickness - 0.05))
    start = floor(centre - count / 2 + 0.5 + 1e-6)
    return range(start, start + count)


_ROUND = [1j ** (step / 4) for step in range(16)]


def _points(shape: Shape) -> Sequence[Point]:
    if isinstance(shape, Rect):
        right, top = shape.x + shape.width, shape.y + shape.height
        return [(shape.x, shape.y), (right, shape.y), (right, top), (shape.x, top)]
    if isinstance(shape, Circle):
        return [(shape.x + shape.radius * z.real, shape.y + shape.radius * z.imag) for z in _ROUND]
    if isinstance(shape, Polygon | Line):
        return shape.points
    return [(shape.x, shape.y)] if isinstance(shape, Text | Sprite) else [(0.0, 0.0)]


def _colour(shape: Shape) -> Colour:
    if isinstance(shape, Sprite) and shape.shapes:
        return _colour(shape.shapes[0])
    if isinstance(shape, Solid):
        return shape.fill or shape.stroke or "ink"
    return shape.colour if isinstance(shape, Line | Text) else "ink"


@lru_cache(maxsize=4096)
def _blend(colour: Colour, behind: RGB) -> RGB:
    *channels, opacity = rgba(colour, "dark")
    red, green, blue = (
        round(255 * front * opacity + back * (1 - opacity))
        for front, back in zip(channels, behind, strict=True)
    )
    return red, green, blue
