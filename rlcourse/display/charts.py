"""Learning curves, and how a chart becomes shapes."""

from collections.abc import Sequence
from itertools import accumulate, cycle
from math import ceil, floor, log10

from rlcourse.display.palette import SERIES_COLOURS, Colour, tint
from rlcourse.display.scene import MAX_POINTS, Chart, Picture, Series
from rlcourse.display.shapes import Circle, Line, Point, Polygon, Shape, Text

WIDTH, HEIGHT = 380, 220
_FONT = 13
_LARGEST = 1e300  # an axis around a larger number would overflow


class Curve:
    """A value per episode, in constant memory: as it grows, neighbours merge into their mean."""

    def __init__(self) -> None:
        self.count = 0
        self._sums: list[float] = []
        self._span = 1

    def add(self, value: float) -> None:
        if self.count % self._span:
            self._sums[-1] += value
        else:
            if len(self._sums) == MAX_POINTS - 2:
                self._sums = [a + b for a, b in zip(self._sums[::2], self._sums[1::2], strict=True)]
                self._span *= 2
            self._sums.append(value)
        self.count += 1

    def series(self, label: str = "running mean", colour: Colour = "blue") -> list[Series]:
        """Return the values as a faint line, and their running mean as a strong one."""
        ends = [min(self.count, self._span * i) for i in range(len(self._sums) + 1)]
        totals = [0.0, *accumulate(self._sums)]

        def means(window: int) -> list[float]:
            starts = [0] * window + list(range(1, len(ends)))
            spans = zip(starts, range(1, len(ends)), strict=False)
            return [(totals[b] - totals[a]) / (ends[b] - ends[a]) for a, b in spans]

        return [
            Series("", means(1), ends[1:], tint(colour, 0.25)),
            Series(label, means(max(5, len(ends) // 15)), ends[1:], colour),
        ]


def finite_points(series: Series) -> list[Point]:
    points = zip(series.xs or (), series.ys, strict=True)
    return [(x, y) for x, y in points if abs(x) + abs(y) < _LARGEST]


def chart_picture(chart: Chart, width: float = WIDTH, height: float = HEIGHT) -> Picture:
    """Draw a chart: grid lines, bands, levels, series and a legend."""
    left, right, bottom, top = 46, width - 16, 42, height - 28
    lines = [finite_points(series) for series in chart.series]
    levels = {label: level for label, level in chart.levels.items() if abs(level) < _LARGEST}
    xs = [0.0, *(x for line in lines for x, _ in line)]
    xs += [float(x) for band in chart.bands for x in band.xs]
    # Both axes include 0, or a line that levels off would seem to reach it.
    ys = [0.0, *levels.values(), *(y for line in lines for _, y in line)]
    ys += [y for band in chart.bands for y in (*band.lows, *band.highs)]
    x_low, x_high = min(xs), max(xs) if max(xs) > min(xs) else 1.0
    y_ticks = _ticks(*(chart.y_range or (min(ys), max(ys))), min(5, max(2, (top - bottom) / 26)))
    y_low, y_high = y_ticks[0], y_ticks[-1]

    def across(x: float) -> float:
        return round(left + (x - x_low) / (x_high - x_low) * (right - left), 1)

    def up(y: float) -> float:
        y = y_low if y < y_low else y_high if y > y_high else y
        return round(bottom + (y - y_low) / (y_high - y_low) * (top - bottom), 1)

    shapes: list[Shape] = [Text((left + right) / 2, 9, chart.x_label, _FONT, "muted")]
    for y in y_ticks:
        shapes.append(Line([(left, up(y)), (right, up(y))], "rule", 1))
        shapes.append(Text(left - 6, up(y), _tick_label(y), _FONT, "muted", "right"))
    whole = all(x.is_integer() for x in xs)
    for x in _ticks(x_low, x_high, 5):
        if x_low <= x <= x_high and (x.is_integer() or not whole):
            shapes.append(Text(across(x), bottom - 14, _tick_label(x), _FONT, "muted"))

    for band in chart.bands:
        there, back = zip(band.xs, band.lows, strict=True), zip(band.xs, band.highs, strict=True)
        outline = [(across(x), up(y)) for x, y in (*there, *reversed(list(back)))]
        shapes.append(Polygon(outline, fill=tint(band.colour, 0.2), glyph=""))

    legend = []
    for series, line, default in zip(chart.series, lines, cycle(SERIES_COLOURS)):
        colour, points = series.colour or default, [(across(x), up(y)) for x, y in line]
        strong = bool(series.label) or len(lines) == 1
        shapes.append(Line(points, colour, 2.4 if strong else 1.2))
        if strong and points:
            shapes.append(Circle(*points[-1], 3.5, fill=colour))
        if series.label:
            legend.append((series.label, colour, False))
    for (label, level), colour in zip(levels.items(), cycle(("ink", "red", "green"))):
        shapes.append(Line([(left, up(level)), (right, up(level))], colour, 1.4, dashed=True))
        legend.append((label, colour, True))
    return Picture(shapes + _legend(legend, width, height - 9), width, height, chart.title)


def _legend(entries: Sequence[tuple[str, Colour, bool]], width: float, y: float) -> list[Shape]:
    letters = sum(len(label) for label, _, _ in entries)
    size = min(_FONT, (width - 32 * len(entries)) / (0.6 * letters or 1))
    shapes: list[Shape] = []
    x = 4.0
    for label, colour, dashed in entries:
        shapes.append(Line([(x, y), (x + 16, y)], colour, 1.4 if dashed else 2.4, dashed))
        shapes.append(Text(x + 22, y, label, size, "muted", "left"))
        x += 32 + 0.6 * size * len(label)
    return shapes


def _ticks(low: float, high: float, steps: float) -> list[float]:
    """Return a few round numbers that enclose low and high."""
    if high - low <= 1e-9 * max(1.0, abs(high)):
        low, high = min(0.0, low), max(1.0, high)
    rough = high / steps - low / steps
    power = 10.0 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough)
    return [step * index for index in range(floor(low / step), ceil(high / step) + 1)]


def _tick_label(value: float) -> str:
    for unit, suffix in ((1e6, "M"), (1e3, "k")):
        if unit <= abs(value) < unit * 1000:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:.4g}"
