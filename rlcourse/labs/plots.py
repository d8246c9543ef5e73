"""What a lab's figure can show. `Output.figure` takes rows of these panels, and has them drawn.

A chart is described as on the live page, by `Chart`, `Series` and `Band`. `Plot` and `Trace` add
what only a figure can show.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from rlcourse.display.scene import Chart, Picture, Series
from rlcourse.worlds.floor import Cell, Floor


class Trace(Series):
    """A series with a look of its own. `marker` is one of matplotlib's, such as "o" or "x"."""

    line: Literal["solid", "dashed", "steps", "none"] = "solid"
    marker: str = ""
    width: float = 2.0


class Plot(Chart, frozen=True):
    """A chart with more to say about its axes.

    "symlog" is a log scale that also has 0 and negative numbers. With `error_bars`, each band
    is drawn as a bar at each of its points, which shows on a lone point too.
    """

    y_label: str = ""
    x_scale: Literal["linear", "log"] = "linear"
    y_scale: Literal["linear", "log", "symlog"] = "linear"
    x_ticks: Sequence[float] = ()
    error_bars: bool = False


class Bars(NamedTuple):
    """A row for each name. The series lie end to end as bars, or are dots if they have a marker."""

    title: str
    names: Sequence[str]
    series: Sequence[Trace]


class ValueMap(NamedTuple):
    """A floor with a heat map of `values`, an arrow wherever `policy` is 0 or more, and a path."""

    title: str
    floor: Floor
    values: NDArray[Any]
    policy: NDArray[Any]
    path: Sequence[Cell] = ()


Panel = Plot | Bars | ValueMap | Picture


def in_rows(panels: Sequence[Panel], length: int) -> list[Sequence[Panel]]:
    return [panels[first : first + length] for first in range(0, len(panels), length)]
