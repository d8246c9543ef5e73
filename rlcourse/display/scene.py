"""A scene: everything that is shown at one moment, on the page, in the terminal or in a file."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from rlcourse.display.controls import Control, Event
from rlcourse.display.palette import Colour
from rlcourse.display.shapes import Point, Shape

MAX_POINTS = 500
FINISHED = "Finished"  # the status of a last frame


class Picture(Struct, tag=True, frozen=True):
    """Shapes, later ones on top, in a window that runs from `origin` over `width` and `height`.

    y points up unless `y_down`. `chars` is how many columns and rows a unit should get in a
    terminal, if there is room; without it the picture fills the terminal.
    """

    shapes: Sequence[Shape]
    width: float
    height: float
    title: str = ""
    origin: Point = (0.0, 0.0)
    y_down: bool = False
    chars: tuple[int, int] | None = None


class Series(Struct):
    """A line on a chart, over xs or else 1, 2, 3... It keeps its own, thinned copy of the data."""

    label: str
    ys: Sequence[float]
    xs: Sequence[float] | None = None
    colour: Colour | None = None

    def __post_init__(self) -> None:
        count = len(self.ys)
        kept = range(count - 1, -1, -(count // MAX_POINTS + 1))[::-1]
        self.xs = [float(i + 1 if self.xs is None else self.xs[i]) for i in kept]
        self.ys = [float(self.ys[i]) for i in kept]


class Band(Struct, frozen=True):
    """A shaded strip on a chart, such as the range in which a line is expected."""

    xs: Sequence[float]
    lows: Sequence[float]
    highs: Sequence[float]
    colour: Colour


class Chart(Struct, frozen=True):
    """Lines over a shared axis. `levels` are labelled dashed lines to compare them with.

    With a `y_range`, the axis is fixed, and whatever lies beyond it is drawn on its edge.
    """

    title: str
    series: Sequence[Series]
    x_label: str = ""
    levels: Mapping[str, float] = {}
    bands: Sequence[Band] = ()
    y_range: tuple[float, float] | None = None


class Table(Struct, tag=True, frozen=True):
    """Rows of text under a header. The row with the index `marked` stands out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int | None = None


class Note(Struct, tag=True, frozen=True):
    """A few lines of text. A key to a picture has other words `in_terminal`, for its glyphs."""

    title: str
    text: str
    in_terminal: str | None = None


class Verdict(Struct, frozen=True):
    """Whether the student's code has been right so far, and the reasons."""

    right: bool | None  # None if it could not be checked
    title: str
    text: str


Panel = Picture | Chart | Table | Note


class Scene(Struct, frozen=True):
    """The main pictures, with a caption under them, smaller panels beside them and figures above.

    A scene is a snapshot: a GIF draws it long after it was made.
    """

    title: str
    pictures: Sequence[Picture]
    panels: Sequence[Panel] = ()
    stats: Mapping[str, str] = {}
    caption: str = ""
    controls: Sequence[Control] = ()
    verdict: Verdict | None = None

    @property
    def stacked(self) -> bool:
        """Whether the pictures are too wide to stand side by side."""
        aspects = (picture.width / picture.height for picture in self.pictures)
        return min(aspects, default=1.0) > 2.5

    @property
    def aspect(self) -> float:
        """The width of all the pictures together, over their height."""
        aspects = [picture.width / picture.height for picture in self.pictures]
        return 1 / sum(1 / aspect for aspect in aspects) if self.stacked else sum(aspects)


class Frame(NamedTuple):
    """A scene, with how it is being played."""

    scene: Scene
    playback: Sequence[Control]
    status: str
    seconds: float  # until the next frame is due
    steering: bool = False  # whether the arrow keys do anything
    error: str = ""


class Screen(Protocol):
    def show(self, frame: Frame) -> None: ...

    def poll(self, timeout: float) -> Event | None:
        """Return what the viewer does next, or None if they do nothing within `timeout` seconds."""

    def close(self, run_goes_on: bool = False) -> None: ...


Draw = Callable[[], Scene]


def make_scene(draw: Draw) -> Scene:
    """Make a scene without disturbing the run: asking an agent may draw random numbers."""
    state = random.getstate()
    try:
        return draw()
    finally:
        random.setstate(state)
