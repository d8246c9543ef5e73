"""Painting pictures into pixels, with matplotlib's Agg renderer: no window, no pyplot."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray

from rlcourse.display.palette import Colour, rgba
from rlcourse.display.scene import Picture
from rlcourse.display.shapes import Cells, Circle, Line, Polygon, Rect, Shape, Solid, Sprite, Text

Pixels = NDArray[np.uint8]

_HALF_CAP_HEIGHT = 0.36
_SHARE_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


class Painter:
    """A sheet of `width` by `height` points, measured from its top left, at `zoom` pixels each."""

    def __init__(self, width: float, height: float, zoom: float, theme: str, paper: Colour) -> None:
        self._width, self._height = max(1, round(width * zoom)), max(1, round(height * zoom))
        self._zoom, self._theme = zoom, theme
        self._agg = RendererAgg(self._width, self._height, dpi=72)  # type: ignore[no-untyped-call]
        self._clip = Bbox.from_bounds(0, 0, self._width, self._height)
        self._paint([Rect(-1, -1, self._width + 2, self._height + 2, fill=paper)], Affine2D())

    def pixels(self) -> Pixels:
        """Return the sheet as rows of (red, green, blue)."""
        return np.asarray(self._agg.buffer_rgba())[..., :3].copy()  # type: ignore[no-untyped-call]

    def paint(self, picture: Picture, left: float, top: float, width: float) -> None:
        """Paint a picture, scaled to `width`, with its top left corner at (left, top)."""
        scale = width * self._zoom / picture.width
        x, y = left * self._zoom, self._height - top * self._zoom - picture.height * scale
        self._clip = Bbox.from_bounds(x, y, picture.width * scale, picture.height * scale)
        view = Affine2D().translate(-picture.origin[0], -picture.origin[1])
        if picture.y_down:
            view.scale(1, -1).translate(0, picture.height)
        self._paint(picture.shapes, view.scale(scale).translate(x, y))

    def _paint(self, shapes: Iterable[Shape], view: Affine2D) -> None:
        for shape in shapes:
            if isinstance(shape, Sprite):
                moved = Affine2D().translate(shape.x, shape.y) + view
                self._paint(shape.shapes, Affine2D(moved.get_matrix()))
            elif isinstance(shape, Solid):
                self._draw(_outline(shape), view, shape.fill, shape.stroke, shape.stroke_width)
            elif isinstance(shape, Line) and len(shape.points) > 1:
                self._draw(Path(shape.points), view, None, shape.colour, shape.width, shape.dashed)
            elif isinstance(shape, Text) and shape.text.strip():
                self._write(shape, view)
            elif isinstance(shape, Cells):
                self._fill_cells(shape, view)

    def _write(self, text: Text, view: Affine2D) -> None:
        shift = text_width(text.text, text.bold) * _SHARE_LEFT_OF_ANCHOR[text.align]
        place = Affine2D().translate(-shift, -_HALF_CAP_HEIGHT)
        place.scale(text.size * view.get_matrix()[0, 0]).translate(
            *view.transform((text.x, text.y))
        )
        self._draw(_letters(text.text, text.bold), place, text.colour)

    def _fill_cells(self, cells: Cells, view: Affine2D) -> None:
        corners: dict[Colour, list[tuple[int, int]]] = {}
        for y, row in enumerate(cells.colours):
            for x, colour in enumerate(row):
                if colour:
                    corners.setdefault(colour, []).append((x, y))
        for colour, places in corners.items():
            squares = np.array(places)[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]
            # On whole pixels, neighbours leave no seam between them.
            pixels = view.transform(squares.reshape(-1, 2)).round().reshape(-1, 4, 2)
            self._draw(Path.make_compound_path_from_polys(pixels), Affine2D(), colour)

    def _draw(
        self,
        path: Path,
        view: Affine2D,
        fill: Colour | None,
        stroke: Colour | None = None,
        width: float = 0.0,
        dashed: bool = False,
    ) -> None:
        width = width * view.get_matrix()[0, 0] if stroke else 0.0
        pen = self._agg.new_gc()
        pen.set_clip_rectangle(self._clip)
        pen.set_snap(False)
        pen.set_capstyle("round")
        pen.set_linewidth(width)
        if stroke:
            pen.set_foreground(rgba(stroke, self._theme))
        if dashed:
            pen.set_dashes(0, [3 * width, 3 * width])
        face = rgba(fill, self._theme) if fill else None
        self._agg.draw_path(pen, path, view, face)  # type: ignore[no-untyped-call]


def _outline(shape: Solid) -> Path:
    if isinstance(shape, Circle):
        return Path.circle((shape.x, shape.y), shape.radius)
    if isinstance(shape, Rect):
        style = BoxStyle.Round(pad=0, rounding_size=shape.radius)
        return style(shape.x, shape.y, shape.width, shape.height, 1)
    assert isinstance(shape, Polygon)
    return Path([*shape.points, shape.points[0]], closed=True)


def _font(bold: bool) -> FontProperties:
    return FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal", size=100)


@lru_cache(maxsize=4096)
def _letters(text: str, bold: bool) -> Path:
    outline = TextPath((0, 0), text.replace("$", r"\$"), prop=_font(bold))
    return Path(np.asarray(outline.vertices) / 100, outline.codes)


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    """Return the width of a line of text whose size is 1."""
    return text_to_path.get_text_width_height_descent(text, _font(bold), ismath=False)[0] / 100
