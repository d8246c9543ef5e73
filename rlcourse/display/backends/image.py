"""A scene arranged on a sheet, as it is on the page."""

from textwrap import wrap
from typing import NamedTuple

from rlcourse.display import charts
from rlcourse.display.backends.letters import text_width
from rlcourse.display.backends.painter import Placed
from rlcourse.display.scene import Chart, Note, Panel, Picture, Scene, Table
from rlcourse.display.shapes import Rect, Shape, Text

WIDTH = 960
_GAP, _HEADER, _TITLE, _LINE, _FONT = 14, 64, 26, 22, 14
_SIDE_WIDTH, _TALLEST_PICTURE, _TALLEST_PANEL = 330, 480, 230


class Sheet(NamedTuple):
    """Pictures, later ones on top, on a sheet of WIDTH by `height` points."""

    pictures: list[Placed]
    height: float


def arrange(scene: Scene) -> Sheet:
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
    backdrop = Picture(layout.backdrop, WIDTH, bottom + _GAP, y_down=True)
    return Sheet([Placed(backdrop, 0, 0, WIDTH), *layout.pictures], backdrop.height)


class _Layout:
    """Collects the cards and headings, and where each picture goes."""

    def __init__(self) -> None:
        self.backdrop: list[Shape] = []
        self.pictures: list[Placed] = []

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
            self.pictures.append(Placed(picture, left, top + heading, span))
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
        if isinstance(panel, Chart):  # it can take any shape
            scale = max(1.0, charts.WIDTH / (width - 2 * _GAP))
            picture = charts.chart_picture(panel, (width - 2 * _GAP) * scale, room * scale)
        else:
            picture = _as_picture(panel, width - 2 * _GAP)
        span = min(width - 2 * _GAP, room * picture.width / picture.height)
        spare = room - span * picture.height / picture.width
        self._add_card(left, top, width, height)
        self._add_heading(panel.title, left + _GAP, top + _GAP)
        top += _GAP + _TITLE + (spare / 2 if isinstance(panel, Picture | Chart) else 0)
        self.pictures.append(Placed(picture, left + (width - span) / 2, top, span))

    def _add_card(self, left: float, top: float, width: float, height: float) -> None:
        self.backdrop.append(Rect(left, top, width, height, 10, fill="card"))

    def _add_heading(self, title: str, left: float, top: float) -> None:
        self.backdrop.append(Text(left, top + 8, title, _FONT - 1, "muted", "left", bold=True))


def _card_height(panel: Panel, width: float) -> float:
    width -= 2 * _GAP
    if isinstance(panel, Chart):
        height = width * charts.HEIGHT / charts.WIDTH
    else:
        picture = _as_picture(panel, width)
        height = width * picture.height / picture.width
    tallest = _TALLEST_PANEL if isinstance(panel, Picture | Chart) else height
    return min(height, tallest) + _TITLE + 2 * _GAP


def _as_picture(panel: Picture | Table | Note, width: float) -> Picture:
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
