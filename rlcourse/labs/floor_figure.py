"""Values and a policy on a floor plan, as a matplotlib figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from rlcourse.display.figures import COLOURS
from rlcourse.display.floor_picture import MOST_WITH_ARROWS, MOST_WITH_NUMBERS, trail_parts
from rlcourse.display.readings import format_number
from rlcourse.labs.plots import ValueMap
from rlcourse.worlds.floor import GOAL, MOVES, WALL

_HEAT = LinearSegmentedColormap.from_list("heat", [COLOURS["card"], COLOURS["gain"]]).with_extremes(
    bad=COLOURS["wall"]
)


def draw_values(axes: Axes, value_map: ValueMap) -> None:
    _, floor, values, policy, path = value_map
    side = max(floor.height, floor.width)
    walked = ~(floor.mask(WALL) | floor.mask(GOAL))
    grid = np.where(walked, values.reshape(walked.shape), np.nan)
    image = axes.imshow(grid, cmap=_HEAT, interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, shrink=0.8, label="value")
    axes.grid(False)
    axes.set(xlabel="column", ylabel="row", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    axes.locator_params(integer=True)
    axes.spines[:].set_visible(True)
    numbered = side <= MOST_WITH_NUMBERS
    steps = [np.array(part) - 0.5 for part in trail_parts(path, numbered)]
    look: dict[str, Any] = {"linewidths": 40 / side + 1, "capstyle": "round", "zorder": 2}
    axes.add_collection(LineCollection(steps, colors=COLOURS["orange"], **look))

    size = min(12, 80 / side)
    for row, column in floor.goals:
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=COLOURS["green"]))
        axes.text(
            column, row, "G", ha="center", va="center", size=max(9, 1.6 * size), weight="bold"
        )
    for row, column in floor.starts:
        axes.text(column - 0.43, row - 0.42, "S", va="top", size=max(7, size), weight="bold")
    for row, column in np.argwhere(walked) if numbered else ():
        text = format_number(grid[row, column])
        axes.text(column, row + 0.29, text, ha="center", va="center", size=size)
    if side <= MOST_WITH_ARROWS:
        _draw_arrows(axes, np.where(walked, policy.reshape(walked.shape), -1), 0.12 * numbered)


def _draw_arrows(axes: Axes, actions: NDArray[Any], lift: float) -> None:
    rows, columns = np.nonzero(actions >= 0)
    down, right = np.array(MOVES)[actions[rows, columns]].T
    look: dict[str, Any] = {"width": 0.05, "headwidth": 4, "headlength": 4, "headaxislength": 3.6}
    look |= {"angles": "xy", "units": "xy", "scale": 2.3, "pivot": "middle", "zorder": 3}
    if len(rows):
        axes.quiver(columns, rows - lift, right, down, color=COLOURS["ink"], **look)
