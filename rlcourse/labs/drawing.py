"""Drawing the labs' figures with matplotlib, from the descriptions in plots.py."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from math import lcm
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator

from rlcourse.display.figures import COLOURS, figure
from rlcourse.display.files import rgb_array
from rlcourse.display.palette import SERIES_COLOURS, rgba
from rlcourse.display.scene import Picture
from rlcourse.labs.floor_figure import draw_values
from rlcourse.labs.plots import Bars, Panel, Plot, Trace, ValueMap

_LEVEL_COLOURS = ("ink", "red", "green")
_LINES: dict[str, dict[str, Any]] = {
    "solid": {},
    "dashed": {"linestyle": "--"},
    "steps": {"drawstyle": "steps-post"},
    "none": {"linestyle": "none", "markersize": 7, "markeredgewidth": 1.5, "zorder": 3},
}
_NUMBER = "{x:,.6g}"
_PICTURE_PIXELS = 600
_LETTERS_PER_INCH = 14


def save_figure(
    path: Path, rows: Sequence[Sequence[Panel]], title: str, panel_size: tuple[float, float]
) -> None:
    """Draw the rows one below the other. The panels of a row share its width equally."""
    longest = max(map(len, rows), default=1)
    width, height = panel_size[0] * longest, panel_size[1] * max(1, len(rows))
    # Names come from users' maps, so a $ in a text is no formula.
    with rc_context({"text.parse_math": False}), figure(path, width, height) as drawing:
        for panel, axes in _placed(drawing, rows):
            axes.set_title(panel.title)
            match panel:
                case Plot():
                    _draw_plot(axes, panel)
                case Bars():
                    _draw_bars(axes, panel)
                case ValueMap():
                    draw_values(axes, panel)
                case Picture():
                    axes.imshow(rgb_array(panel, _PICTURE_PIXELS))
                    axes.set_axis_off()
        _add_legends(drawing)
        if title:
            drawing.suptitle(title)


def _placed(drawing: Figure, rows: Sequence[Sequence[Panel]]) -> Iterator[tuple[Panel, Axes]]:
    columns = lcm(*map(len, rows))
    grid = drawing.add_gridspec(max(1, len(rows)), columns)
    for y, row in enumerate(rows):
        span = columns // len(row)
        for x, panel in enumerate(row):
            yield panel, drawing.add_subplot(grid[y, x * span : (x + 1) * span])


def _draw_plot(axes: Axes, plot: Plot) -> None:
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    _set_scales(axes, plot)
    for series, default in zip(plot.series, cycle(SERIES_COLOURS)):
        look = _look(series) if isinstance(series, Trace) else {}
        colour = rgba(series.colour or default, "light")
        axes.plot(series.xs or (), series.ys, label=series.label, color=colour, **look)
    for band in plot.bands:
        colour = rgba(band.colour, "light")
        if plot.error_bars:
            axes.vlines(band.xs, band.lows, band.highs, color=colour, alpha=0.35, linewidth=3)
        else:
            axes.fill_between(band.xs, band.lows, band.highs, color=colour, alpha=0.2, linewidth=0)
    for (label, level), name in zip(plot.levels.items(), cycle(_LEVEL_COLOURS)):
        axes.axhline(level, color=COLOURS[name], linestyle="--", linewidth=1.2, label=label)

    if plot.y_range:
        axes.dataLim.intervaly = plot.y_range
    elif plot.y_scale == "linear":
        axes.update_datalim([(0, 0)], updatex=False)
    axes.autoscale_view()
    if plot.x_ticks:
        axes.set_xticks(plot.x_ticks)
        axes.set_xticks([], minor=True)


def _look(trace: Trace) -> dict[str, Any]:
    return {"marker": trace.marker, "markersize": 5, "linewidth": trace.width} | _LINES[trace.line]


def _set_scales(axes: Axes, plot: Plot) -> None:
    axes.set_xscale(plot.x_scale)
    axes.set_yscale(plot.y_scale, **({"linthresh": 10} if plot.y_scale == "symlog" else {}))
    xs = [x for series in plot.series for x in series.xs or ()]
    ys = [y for series in plot.series for y in series.ys]
    for axis, numbers, bins in ((axes.xaxis, xs, 6), (axes.yaxis, ys, 9)):
        axis.set_major_formatter(_NUMBER)
        if axis.get_scale() == "linear":
            are_whole = all(map(float.is_integer, map(float, numbers)))
            axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5], integer=are_whole))
        else:
            axis.set_minor_formatter(LogFormatter())  # it labels only an axis with few ticks


def _draw_bars(axes: Axes, bars: Bars) -> None:
    rows, ends = np.arange(len(bars.names)), np.zeros(len(bars.names))
    for trace, default in zip(bars.series, cycle(SERIES_COLOURS)):
        colour = rgba(trace.colour or default, "light")
        if trace.marker:
            axes.plot(trace.ys, rows, label=trace.label, color=colour, **_look(trace))
        else:
            axes.barh(rows, trace.ys, 0.65, ends, label=trace.label, color=colour)
            ends = ends + trace.ys
    axes.set_yticks(rows, bars.names)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(labelleft=axes is axes.figure.axes[0])


def _add_legends(drawing: Figure) -> None:
    """Put one legend below the figure if it can serve every panel, or else one below each."""
    keys = {axes: axes.get_legend_handles_labels() for axes in drawing.axes}
    keys = {axes: key for axes, key in keys.items() if key[1]}
    if not keys:
        return
    handles, labels = max(keys.values(), key=lambda key: len(key[1]))
    if all(set(own) <= set(labels) for _, own in keys.values()):
        columns = _legend_columns(labels, drawing.get_figwidth())
        drawing.legend(handles, labels, loc="outside lower center", ncols=columns)
        return
    for axes, (_, labels) in keys.items():
        columns = _legend_columns(labels, drawing.get_figwidth() * axes.get_position().width)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=3.6, ncols=columns)


def _legend_columns(labels: Sequence[str], inches: float) -> int:
    letters = max(len(line) for label in labels for line in label.splitlines())
    return max(1, int(inches * _LETTERS_PER_INCH / (letters + 8)))
