"""Scenes as pixels, arranged like the page. matplotlib's Agg paints them, with no window."""

from collections.abc import Iterable
from functools import lru_cache
from textwrap import wrap

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray

from rlcourse.display.charts import chart_picture
from rlcourse.display.palette import Colour, rgba
from rlcourse.display.scene import Chart, Note, Panel, Picture, Scene, Table
from rlcourse.display.shapes import Cells, Circle, Line, Polygon, Rect, Shape, Solid, Sprite, Text

WIDTH = 960
_GAP, _HEADER, _TITLE, _LINE, _FONT = 14, 64, 26, 22, 14
_SIDE_WIDTH, _TALLEST_PICTURE, _TALLEST_PANEL = 330, 480, 230

Pixels = NDArray[np.uint8]

_HALF_CAP_HEIGHT = 0.36
_SHARE_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


def draw_scene(scene: Scene, zoom: float = 1.0, theme: str = "light") -> Pixels:
    """Return the scene as an image that is WIDTH times `zoom` pixels wide."""
    layout = _Layout()
    layout.add_header(scene)
    inner = WIDTH - 2 * _GAP
    if scene.panels and scene.aspect < (2.5 if len(scene.panels) < 3 else 1.5):
        left = WIDTH - _GAP - _SIDE_WIDTH
        heights = [_card_height(panel, _SIDE_WIDTH) for panel in scene.panels]
        needed = _HEADER + sum(heights) + _GAP * (len(heights) - 1)
        bottom = layout.add_main(scene, left - 2 * _GAP, at_least=needed)
        top: float = _HEADER
        heights[-1] += bottom - needed
        for panel, height in zip(scene.panels, heights, strict=True):
            layout.add_panel(panel, left, top, _SIDE_WIDTH, height)
            top += height + _GAP
    else:
        bottom = layout.add_main(scene, inner, at_least=0)
        if scene.panels:
            pitch = (inner + _GAP) / len(scene.panels)
            height = max(_card_height(panel, pitch - _GAP) for panel in scene.panels)
            for index, panel in enumerate(scene.panels):
                layout.add_panel(panel, _GAP + index * pitch, bottom + _GAP, pitch - _GAP, height)
            bottom += _GAP + height
    if scene.verdict:
        note = Note(scene.verdict.title, scene.verdict.text)
        height = _card_height(note, inner)
        layout.add_panel(note, _GAP, bottom + _GAP, inner, height)
        colour = {True: "blue", False: "red", None: "muted"}[scene.verdict.right]
        layout.backdrop.append(Rect(_GAP, bottom + _GAP, 5, height, 2, fill=colour))
        bottom += _GAP + height
    painter = Painter(WIDTH, bottom + _GAP, zoom, theme, "paper")
    painter.paint(Picture(layout.backdrop, WIDTH, bottom + _GAP, y_down=True), 0, 0, WIDTH)
    for picture, *place in layout.pictures:
        painter.paint(picture, *place)
    return painter.pixels()


class _Layout:
    """Collects the cards and headings, and where each picture goes."""

    def __init__(self) -> None:
        self.backdrop: list[Shape] = []
        self.pictures: list[tuple[Picture, float, float, float]] = []

    def add_header(self, scene: Scene) -> None:
        right: float = WIDTH - _GAP - 4
        for label, value in reversed(list(scene.stats.items())):
            self.backdrop.append(Text(right, 20, label, 12, "muted", "right"))
            self.backdrop.append(Text(right, 41, value, 18, "ink", "right", bold=True))
            right -= max(12 * text_width(label), 18 * text_width(value, True), 48) + 24
        size = min(22, (right - _GAP) / (text_width(scene.title, True) or 1))
        self.backdrop.append(Text(_GAP + 4, 33, scene.title, size, "ink", "left", bold=True))

    def add_main(self, scene: Scene, width: float, at_least: float) -> float:
        """Add the pictures and their caption, and return where their card ends."""
        count = len(scene.pictures)
        room = width - _GAP * (2 if scene.stacked else count + 1)
        height = min(_TALLEST_PICTURE, room / scene.aspect)
        heading = _TITLE * any(picture.title for picture in scene.pictures)
        lines = scene.caption.splitlines()
        needed = height + (heading + _GAP) * (count if scene.stacked else 1)
        bottom = max(at_least, _HEADER + _GAP + needed + _LINE * len(lines))
        self._add_card(_GAP, _HEADER, width, bottom - _HEADER)

        left = 2 * _GAP + (room - height * scene.aspect) / 2
        top = (_HEADER + _GAP + bottom - needed - _LINE * len(lines)) / 2
        for number, picture in enumerate(scene.pictures, start=1):
            span = height * (scene.aspect if scene.stacked else picture.width / picture.height)
            self._add_heading(picture.title, left, top)
            self.pictures.append((picture, left, top + heading, span))
            if scene.stacked or number == count:
                top += heading + span * picture.height / picture.width + _GAP
            else:
                left += span + _GAP
        for index, line in enumerate(lines):
            size = min(_FONT + 1, room / (text_width(line) or 1))
            self.backdrop.append(Text(_GAP + width / 2, top + 6 + _LINE * index, line, size))
        return bottom

    def add_panel(self, panel: Panel, left: float, top: float, width: float, height: float) -> None:
        room = height - _TITLE - 2 * _GAP
        picture = _as_picture(panel, width - 2 * _GAP)
        if isinstance(panel, Chart):  # it can take any shape
            scale = max(1.0, picture.width / (width - 2 * _GAP))
            picture = chart_picture(panel, (width - 2 * _GAP) * scale, room * scale)
        span = min(width - 2 * _GAP, room * picture.width / picture.height)
        spare = room - span * picture.height / picture.width
        self._add_card(left, top, width, height)
        self._add_heading(panel.title, left + _GAP, top + _GAP)
        top += _GAP + _TITLE + (spare / 2 if isinstance(panel, Picture | Chart) else 0)
        self.pictures.append((picture, left + (width - span) / 2, top, span))

    def _add_card(self, left: float, top: float, width: float, height: float) -> None:
        self.backdrop.append(Rect(left, top, width, height, 10, fill="card"))

    def _add_heading(self, title: str, left: float, top: float) -> None:
        self.backdrop.append(Text(left, top + 8, title, _FONT - 1, "muted", "left", bold=True))


def _card_height(panel: Panel, width: float) -> float:
    picture = _as_picture(panel, width - 2 * _GAP)
    height = (width - 2 * _GAP) * picture.height / picture.width
    tallest = _TALLEST_PANEL if isinstance(panel, Picture | Chart) else height
    return min(height, tallest) + _TITLE + 2 * _GAP


def _as_picture(panel: Panel, width: float) -> Picture:
    if isinstance(panel, Chart):
        return chart_picture(panel)
    if isinstance(panel, Table):
        return _table_picture(panel, width)
    return _note_picture(panel, width) if isinstance(panel, Note) else panel


def _note_picture(note: Note, width: float) -> Picture:
    """A line that is a little too long is set smaller; only a longer one is broken."""
    letters = int(width / (0.5 * _FONT)) + 8
    lines = [line for part in note.text.splitlines() for line in wrap(part, letters)] or [""]
    size = min(_FONT, width / (max(map(text_width, lines)) + 0.2))
    shapes = [Text(0, _LINE * (i + 0.5), line, size, align="left") for i, line in enumerate(lines)]
    return Picture(shapes, width, _LINE * len(lines), y_down=True)


def _table_picture(table: Table, width: float) -> Picture:
    rows = [table.header, *table.rows]
    columns = [max(map(text_width, column)) + 1 for column in zip(*rows, strict=True)]
    size = min(_FONT, width / sum(columns))
    spare = width - size * sum(columns)
    shapes: list[Shape] = []
    if table.marked is not None:
        shapes.append(Rect(0, _LINE * (table.marked + 1), width, _LINE, 5, fill="gain@0.35"))
    for index, row in enumerate(rows):
        y, colour = _LINE * (index + 0.5), "ink" if index else "muted"
        shapes.append(Text(size / 2, y, row[0], size, colour, "left"))
        for column in range(1, len(row)):
            right = size * (sum(columns[: column + 1]) - 0.5) + spare * column / (len(row) - 1)
            shapes.append(Text(right, y, row[column], size, colour, "right"))
    return Picture(shapes, width, _LINE * len(rows), y_down=True)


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
