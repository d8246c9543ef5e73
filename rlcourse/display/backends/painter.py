"""Pictures as pixels. matplotlib's Agg paints them, with no window."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray
from PIL import Image

from rlcourse.display.backends.outlines import PIXELS, Box, View, outlines
from rlcourse.display.palette import Colour, rgba
from rlcourse.display.scene import Picture
from rlcourse.display.shapes import Rect, Shape

Colours = NDArray[np.uint32]  # each has the bytes red, green, blue and 255

# Shapes hold lists, and perhaps numpy's numbers, so they are compared by what this makes of them.
_fingerprint = msgspec.msgpack.Encoder(enc_hook=lambda value: value.tolist()).encode


class Placed(NamedTuple):
    """A picture that is scaled to `width`, with its top left corner at (left, top)."""

    picture: Picture
    left: float
    top: float
    width: float


class Changes(NamedTuple):
    """The pixels that differ from the frame before."""

    places: NDArray[np.intp]  # counted row by row
    colours: Colours


class _Mark(NamedTuple):
    """An outline on the sheet, as Agg takes it."""

    path: Path
    transform: Affine2D
    fill: tuple[float, ...] | None
    pen: GraphicsContextBase
    area: tuple[slice, slice]  # the rows and columns that it can touch


_Key = tuple[bytes, View, Box]  # a shape in its place


class Painter:
    """A sheet of `width` by `height` points, measured from its top left, at `zoom` pixels each.

    Little changes from one frame of a film to the next, so it paints only where something has.
    """

    def __init__(self, width: float, height: float, zoom: float, theme: str, paper: Colour) -> None:
        self._width, self._height = max(1, round(width * zoom)), max(1, round(height * zoom))
        self._zoom, self._theme = zoom, theme
        self._paper = Rect(-1, -1, self._width + 2, self._height + 2, fill=paper)
        self._agg: Any = RendererAgg(self._width, self._height, dpi=72)  # type: ignore[no-untyped-call]
        self.pixels: Colours = np.zeros((self._height, self._width), np.uint32)
        self._order: list[_Key] = []  # what is on the sheet, later shapes on top
        self._marks: dict[_Key, list[_Mark]] = {}

    def paint(self, pictures: Iterable[Placed]) -> Changes:
        """Put these pictures on the sheet, in place of whatever was there."""
        order, marks = [], {}
        layers: list[tuple[Sequence[Shape], View, Box]] = [
            ([self._paper], PIXELS, (0, 0, self._width, self._height))
        ]
        layers += [(placed.picture.shapes, *self._frame(placed)) for placed in pictures]
        for shapes, view, clip in layers:
            for shape in shapes:
                key = _fingerprint(shape), view, clip
                order.append(key)
                marks[key] = self._marks.get(key) or self._make_marks(shape, view, clip)
        changed = self._changed(order, marks)
        self._order, self._marks = order, marks

        for key in order:
            for path, transform, fill, pen, area in marks[key]:
                if np.count_nonzero(changed[area]):
                    self._agg.draw_path(pen, path, transform, fill)
        # Elsewhere, Agg's pixels now lack the shapes that were left out.
        painted, sheet = np.frombuffer(self._agg.buffer_rgba(), np.uint32), self.pixels.ravel()
        places = np.flatnonzero(changed.ravel() & (painted != sheet))
        colours = sheet[places] = painted[places]
        return Changes(places, colours)

    def _changed(self, order: list[_Key], marks: dict[_Key, list[_Mark]]) -> NDArray[np.bool_]:
        """Return the pixels near shapes that come or go; all of them if any have changed places."""
        stay = [key for key in self._order if key in marks]
        if stay != [key for key in order if key in self._marks]:
            return np.ones(self.pixels.shape, bool)
        changed = np.zeros(self.pixels.shape, bool)
        for key in marks.keys() ^ self._marks.keys():
            for mark in marks[key] if key in marks else self._marks[key]:
                changed[mark.area] = True
        return changed

    def _frame(self, placed: Placed) -> tuple[View, Box]:
        picture, left, top, width = placed
        scale = width * self._zoom / picture.width
        height = picture.height * scale
        x, y = left * self._zoom, self._height - top * self._zoom - height
        corner = View(x, y + height, scale, -scale) if picture.y_down else View(x, y, scale, scale)
        origin = corner.pixel(-picture.origin[0], -picture.origin[1])
        return View(*origin, scale, corner.y_scale), (x, y, x + picture.width * scale, y + height)

    def _make_marks(self, shape: Shape, view: View, clip: Box) -> list[_Mark]:
        marks = []
        for outline in outlines(shape, view):
            left, bottom, right, top = outline.box()
            rows = _span(self._height - top, self._height - bottom, self._height)
            area = rows, _span(left, right, self._width)
            fill = rgba(outline.fill, self._theme) if outline.fill else None
            pen = _pen(clip, outline.stroke, outline.width, outline.dashed, self._theme)
            marks.append(_Mark(outline.path, _transform(outline.view), fill, pen, area))
        return marks


def as_image(pixels: Colours) -> Image.Image:
    """Make an image of rows of colours, or of a single row."""
    height, width = np.atleast_2d(pixels).shape
    return Image.frombytes("RGB", (width, height), pixels.data, "raw", "RGBX")


def _span(low: float, high: float, size: int) -> slice:
    """Return the pixels from low to high; as far as the edge, where one is not a number."""
    return slice(int(min(size, max(0, low))), int(max(0, min(size, high))) + 1)


@lru_cache(maxsize=256)
def _transform(view: View) -> Affine2D:
    x, y, scale, y_scale = view
    return Affine2D(np.array([(scale, 0.0, x), (0.0, y_scale, y), (0.0, 0.0, 1.0)]))


@lru_cache(maxsize=256)
def _pen(
    clip: Box, stroke: Colour | None, width: float, dashed: bool, theme: str
) -> GraphicsContextBase:
    pen = GraphicsContextBase()
    pen.set_clip_rectangle(Bbox.from_extents(*clip))
    pen.set_snap(False)
    pen.set_capstyle("round")
    pen.set_linewidth(width)
    if stroke:
        pen.set_foreground(rgba(stroke, theme))
    if dashed:
        pen.set_dashes(0, [3 * width, 3 * width])
    return pen
