"""The animation in a terminal, and its keys, which are read without waiting for Enter."""

import atexit
import io
import os
import re
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from functools import lru_cache
from itertools import groupby
from time import monotonic, sleep

from rich import table as rich_table
from rich.color import Color
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import Segment, SegmentLines, Segments
from rich.style import Style
from rich.text import Text

from rlcourse.display.characters import RGB, Raster
from rlcourse.display.charts import finite_points
from rlcourse.display.controls import CLOSED, Control, Event, Slider, Toggle
from rlcourse.display.palette import THEMES
from rlcourse.display.readings import format_number
from rlcourse.display.scene import (
    FINISHED,
    Chart,
    Frame,
    Note,
    Panel,
    Picture,
    Scene,
    Table,
)

_NARROWEST_SIDE, _WIDEST_SIDE = 24, 48
_CHART_ROWS = 4
_HOLD_SECONDS = 0.5

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_ARROWS = {"H": "up", "P": "down", "M": "right", "K": "left"}
_CTRL_D = b"\x04"
_KEY = re.compile(r"\x1b[\[O][0-9;]*(.)|(.)", re.DOTALL)


class _HeldOutput(io.TextIOBase):
    """Replaces standard output. Each print means redrawing, so many are written at once."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._held: list[str] = []
        self._due = 0.0

    def write(self, text: str) -> int:
        self._held.append(text)
        if monotonic() > self._due and text.endswith("\n"):
            self.flush()
        return len(text)

    def flush(self) -> None:
        text, self._held = "".join(self._held), []
        if text:
            self._console.print(Segments([Segment(text.removesuffix("\n") + "\n")]), crop=False)
            self._due = monotonic() + _HOLD_SECONDS


class Terminal:
    """A screen that redraws in place. Whatever the program prints appears above it."""

    def __init__(self) -> None:
        self._console = Console(file=sys.stdout, markup=False, emoji=False, highlight=False)
        self._output = _HeldOutput(self._console)
        self._live = Live(
            console=self._console,
            auto_refresh=False,
            vertical_overflow="crop",
            redirect_stdout=False,
            redirect_stderr=sys.stderr.isatty(),
        )
        self._keyboard = Keyboard() if sys.stdin.isatty() else NoKeyboard()
        self._opened = ExitStack()
        self._opened.callback(self._keyboard.close)
        self._opened.enter_context(self._live)
        self._opened.enter_context(redirect_stdout(self._output))
        self._opened.callback(self._output.flush)
        atexit.register(self.close)  # a Gymnasium environment is not always closed

    def show(self, frame: Frame) -> None:
        self._output.flush()
        lines = self._console.render_lines(self._lay_out(frame), pad=False)
        self._live.update(SegmentLines(lines, new_lines=True), refresh=True)

    def poll(self, timeout: float) -> Event | None:
        key = self._keyboard.read(timeout)
        return Event(key) if key else None

    def close(self, run_goes_on: bool = False) -> None:
        self._opened.close()

    def _lay_out(self, frame: Frame) -> RenderableType:
        """Give the pictures the room they want, and the panels what is left."""
        scene, (columns, rows) = frame.scene, self._console.size
        stats = [f"{label} {value}" for label, value in scene.stats.items()]
        header = Text.assemble((scene.title, "bold"), "  ", self._flow(stats, len(scene.title) + 2))
        footer = [Text(scene.caption)] if scene.caption else []
        if frame.status != FINISHED:
            if scene.verdict and scene.verdict.right is False:  # all of it is printed at the end
                footer.append(Text(scene.verdict.title, "bold red"))
            hints = list(filter(None, map(_hint, (*frame.playback, *scene.controls))))
            status = f"{frame.status}  " if frame.status else ""
            footer.append(Text.assemble((status, "bold"), (self._flow(hints, len(status)), "dim")))
        rows -= self._height(Group(header, *footer), columns) + 1

        main = self._pictures(scene, columns, rows)
        width = self._console.measure(main).maximum
        rows_below = rows - self._height(main, columns)
        narrower = columns - _NARROWEST_SIDE - 2
        if scene.panels and rows_below <= _CHART_ROWS and 0.85 * width <= narrower < width:
            main, width = self._pictures(scene, narrower, rows), narrower
        if width <= narrower:
            side = self._stack(scene.panels, min(columns - width - 2, _WIDEST_SIDE), rows)
            return Group(header, _beside([main, side]), *footer)
        share = min(_WIDEST_SIDE, (columns + 2) // max(1, len(scene.panels)) - 2)
        below = [self._stack([panel], share, rows_below) for panel in scene.panels]
        return Group(header, main, _beside(below), *footer)

    def _pictures(self, scene: Scene, columns: int, rows: int) -> RenderableType:
        count = len(scene.pictures)
        if scene.stacked:
            return Group(*(self._picture(each, columns, rows // count) for each in scene.pictures))
        share = (columns + 2) // count - 2
        return _beside([self._picture(each, share, rows) for each in scene.pictures])

    def _flow(self, items: Sequence[str], used: int) -> str:
        """Join items, breaking lines only between them."""
        text = ""
        for item in items:
            if used + len(item) > self._console.width:
                text, used = text.rstrip() + "\n", 0
            text, used = f"{text}{item}  ", used + len(item) + 2
        return text.rstrip()

    def _stack(self, panels: Sequence[Panel], columns: int, rows: int) -> RenderableType:
        """Pile up the panels that fit."""
        parts = []
        for panel in panels:
            part = self._panel(panel, columns, rows)
            height = self._height(part, columns)
            if height <= rows:
                parts.append(part)
                rows -= height
        return Group(*parts)

    def _panel(self, panel: Panel, columns: int, rows: int) -> RenderableType:
        if isinstance(panel, Picture):
            return self._picture(panel, columns, max(rows, _CHART_ROWS + 2))
        title = Text(panel.title[:columns], "bold")
        if isinstance(panel, Note):
            text = Text(panel.in_terminal or panel.text)
            return Group(title, *text.wrap(self._console, columns))
        body = _chart(panel, columns) if isinstance(panel, Chart) else _table(panel, columns)
        return Group(title, body)

    def _picture(self, picture: Picture, columns: int, rows: int) -> Text:
        raster = Raster(picture, columns, rows - bool(picture.title))
        lines = [Text(picture.title[: raster.columns], "bold")] if picture.title else []
        if self._console.no_color or self._console.color_system is None:
            lines += map(Text, raster.plain())
        else:
            for row in raster.coloured():
                runs = groupby(row, key=lambda cell: cell[1:])
                parts = (("".join(cell[0] for cell in run), _style(*key)) for key, run in runs)
                lines.append(Text.assemble(*parts))
        return Text("\n", no_wrap=True, overflow="crop").join(lines)

    def _height(self, part: RenderableType, columns: int) -> int:
        return len(self._console.render_lines(part, self._console.options.update_width(columns)))


def _beside(parts: Sequence[RenderableType]) -> RenderableType:
    grid = rich_table.Table.grid(padding=(0, 2))
    grid.add_row(*parts)
    return grid


def _table(table: Table, columns: int) -> Text:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) + 1 for column in zip(*rows, strict=True)]
    first = max(1, min(widths[0], columns - sum(widths[1:])))
    styles = {0: "dim"} if table.marked is None else {0: "dim", table.marked + 1: "reverse"}
    lines = [
        row[0][:first].ljust(first) + "".join(map(str.rjust, row[1:], widths[1:])) for row in rows
    ]
    return Text("\n").join(Text(line, styles.get(index, "")) for index, line in enumerate(lines))


def _chart(chart: Chart, columns: int) -> Text:
    """Draw the first labelled series as bars."""
    series = sorted(chart.series, key=lambda series: not series.label)
    ys = [y for _, y in finite_points(series[0])] if series else []
    if not ys:
        return Text("\n" * (_CHART_ROWS - 1))
    low, high = min(0.0, *ys), max(0.0, *ys)
    count = max(1, min(len(ys), columns - 7))
    shown = [ys[(index + 1) * len(ys) // count - 1] for index in range(count)]
    eighths = [1 + round((y - low) / (high - low or 1) * (8 * _CHART_ROWS - 1)) for y in shown]
    labels = {_CHART_ROWS - 1: format_number(high), 0: format_number(low)}
    return Text("\n").join(
        Text.assemble(
            (f"{labels.get(row, ''):>6} ", "dim"),
            (
                "".join(" ▁▂▃▄▅▆▇█"[min(8, max(0, bar - 8 * row))] for bar in eighths),
                THEMES["light"]["sky"],
            ),
        )
        for row in reversed(range(_CHART_ROWS))
    )


def _hint(control: Control) -> str:
    if isinstance(control, Slider):
        hint = f"[{'/'.join(control.keys)}] {control.label} {control.value:g}{control.unit}"
        return hint if control.keys else ""
    tick = " ✓" if isinstance(control, Toggle) and control.value else ""
    return f"[{control.key.replace(' ', 'space')}] {control.label}{tick}" if control.key else ""


@lru_cache(maxsize=4096)
def _style(colour: RGB, behind: RGB) -> Style:
    return Style(color=Color.from_rgb(*colour), bgcolor=Color.from_rgb(*behind))


class NoKeyboard:
    """Used where the input is not a terminal."""

    def read(self, timeout: float) -> str | None:
        sleep(timeout)
        return None

    def close(self) -> None:
        pass


if sys.platform == "win32":
    import msvcrt

    class Keyboard(NoKeyboard):
        def read(self, timeout: float) -> str | None:
            deadline = monotonic() + timeout
            while not msvcrt.kbhit():
                if monotonic() >= deadline:
                    return None
                sleep(0.005)
            key = msvcrt.getwch()
            return _WINDOWS_ARROWS.get(msvcrt.getwch()) if key in "\x00\xe0" else key

else:
    import select
    import termios
    import tty

    class Keyboard(NoKeyboard):
        def __init__(self) -> None:
            self._input = sys.stdin.fileno()
            self._settings = termios.tcgetattr(self._input)
            self._typed: deque[str] = deque()
            tty.setcbreak(self._input, termios.TCSANOW)

        def read(self, timeout: float) -> str | None:
            if not self._typed and select.select([self._input], [], [], timeout)[0]:
                typed = os.read(self._input, 4096)
                if not typed or _CTRL_D in typed:
                    return CLOSED.name
                for code, key in _KEY.findall(typed.decode(errors="ignore")):
                    if key or code in _ARROWS:
                        self._typed.append(key or _ARROWS[code])
            return self._typed.popleft() if self._typed else None

        def close(self) -> None:
            termios.tcsetattr(self._input, termios.TCSAFLUSH, self._settings)
