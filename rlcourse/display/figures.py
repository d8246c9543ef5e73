"""The same look for ordinary matplotlib figures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from rlcourse.display.palette import SERIES_COLOURS, THEMES

COLOURS = THEMES["light"]

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[COLOURS[name] for name in SERIES_COLOURS]),
    "axes.axisbelow": True,
    "axes.edgecolor": COLOURS["muted"],
    "axes.grid": True,
    "axes.labelcolor": COLOURS["ink"],
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 12,
    "axes.titleweight": "bold",
    "font.size": 11,
    "grid.color": COLOURS["floor"],
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "text.color": COLOURS["ink"],
    "xtick.color": COLOURS["muted"],
    "ytick.color": COLOURS["muted"],
}


@contextmanager
def figure(path: Path, width: float = 8.0, height: float = 4.5) -> Iterator[Figure]:
    """Yield an empty figure, sized in inches, and save it to `path` afterwards."""
    with rc_context(_STYLE):
        drawing = Figure(figsize=(width, height), dpi=150, layout="constrained")
        yield drawing
        drawing.savefig(path)
