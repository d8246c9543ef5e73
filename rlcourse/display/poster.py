"""Laying a whole scene out on one sheet, as the page does, for a PNG or a GIF."""

from collections.abc import Sequence
from textwrap import wrap

from rlcourse.display.charts import chart_picture
from rlcourse.display.painter import Painter, Pixels, text_width
from rlcourse.display.scene import Chart, Note, Panel, Picture, Scene, Table
from rlcourse.display.shapes import Rect, Shape, Text

WIDTH = 960
_GAP, _HEADER, _TITLE, _LINE, _FONT = 14, 64, 26, 22, 14
_SIDE_WIDTH, _TALLEST_PICTURE, _TALLEST_PANEL = 330, 480, 230


def draw_poster(scene: Scene, zoom: float = 1.0, theme: str = "light") -> Pixels:
    """Return the scene as an image that is WIDTH times `zoom` pixels wide."""
    poster = _Poster()
    poster.add_header(scene)
    inner = WIDTH - 2 * _GAP
    if scene.panels and not scene.wide:
        left = WIDTH - _GAP - _SIDE_WIDTH
        top: float = _HEADER
        for panel in scene.panels:
            top = poster.add_row([panel], left, top, _SIDE_WIDTH) + _GAP
        bottom = poster.add_main(scene, left - 2 * _GAP, at_least=top - _GAP)
    else:
        bottom = poster.add_main(scene, inner, at_least=0)
        if scene.panels:
            bottom = poster.add_row(scene.panels, _GAP, bottom + _GAP, inner)
    painter = Painter(WIDTH, bottom + _GAP, zoom, theme, "paper")
    painter.paint(Picture(poster.backdrop, WIDTH, bottom + _GAP, y_down=True), 0, 0, WIDTH)
    for picture, *place in poster.pictures:
        painter.paint(picture, *place)
    return painter.pixels()


class _Poster:
    """Collects the cards and headings, and where each picture goes. Adding returns the bottom."""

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
        for picture in scene.pictures:
            span = height * (scene.aspect if scene.stacked else picture.width / picture.height)
            self._add_heading(picture.title, left, top)
            self.pictures.append((picture, left, top + heading, span))
            if scene.stacked or picture is scene.pictures[-1]:
                top += heading + span * picture.height / picture.width + _GAP
            else:
                left += span + _GAP
        for index, line in enumerate(lines):
            size = min(_FONT + 1, room / (text_width(line) or 1))
            self.backdrop.append(Text(_GAP + width / 2, top + 6 + _LINE * index, line, size))
        return bottom

    def add_row(self, panels: Sequence[Panel], left: float, top: float, width: float) -> float:
        pitch = (width + _GAP) / len(panels)
        room = pitch - 3 * _GAP
        pictures = [_as_picture(panel, room) for panel in panels]
        heights = [room * picture.height / picture.width for picture in pictures]
        for index, panel in enumerate(panels):
            if isinstance(panel, Picture | Chart):
                heights[index] = min(heights[index], _TALLEST_PANEL)
        outer = max(heights) + _TITLE + 2 * _GAP
        for picture, height in zip(pictures, heights, strict=True):
            span = height * picture.width / picture.height
            self._add_card(left, top, pitch - _GAP, outer)
            self._add_heading(picture.title, left + _GAP, top + _GAP)
            self.pictures.append(
                (picture, left + _GAP + (room - span) / 2, top + _GAP + _TITLE, span)
            )
            left += pitch
        return top + outer

    def _add_card(self, left: float, top: float, width: float, height: float) -> None:
        self.backdrop.append(Rect(left, top, width, height, 10, fill="card"))

    def _add_heading(self, title: str, left: float, top: float) -> None:
        self.backdrop.append(Text(left, top + 8, title, _FONT - 1, "muted", "left", bold=True))


def _as_picture(panel: Panel, width: float) -> Picture:
    if isinstance(panel, Chart):
        return chart_picture(panel)
    if isinstance(panel, Table):
        return _table_picture(panel, width)
    if isinstance(panel, Note):
        letters = int(width / (0.55 * _FONT))
        lines = [line for part in panel.text.splitlines() for line in wrap(part, letters)] or [""]
        shapes = [Text(0, _LINE * (i + 0.5), t, _FONT, align="left") for i, t in enumerate(lines)]
        return Picture(shapes, width, _LINE * len(lines), panel.title, y_down=True)
    return panel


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
    return Picture(shapes, width, _LINE * len(rows), table.title, y_down=True)
