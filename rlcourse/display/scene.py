"""A scene: everything that is shown at one moment, on the page, in the terminal or in a file."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from rlcourse.display.controls import Control
from rlcourse.display.palette import Colour
from rlcourse.display.shapes import Point, Shape

MAX_POINTS = 500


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


class Chart(Struct, frozen=True):
    """Lines over a shared axis. `levels` are labelled dashed lines to compare them with."""

    title: str
    series: Sequence[Series]
    x_label: str = ""
    levels: Mapping[str, float] = {}


class Table(Struct, tag=True, frozen=True):
    """Rows of text under a header. The row with the index `marked` stands out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int | None = None


class Note(Struct, tag=True, frozen=True):
    """A few lines of text."""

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

    @property
    def stacked(self) -> bool:
        """Whether the pictures are too wide to stand side by side."""
        return all(picture.width > 2.5 * picture.height for picture in self.pictures)

    @property
    def aspect(self) -> float:
        """The width of all the pictures together, over their height."""
        aspects = [picture.width / picture.height for picture in self.pictures]
        return 1 / sum(1 / aspect for aspect in aspects) if self.stacked else sum(aspects)


def format_number(value: float, digits: int = 2) -> str:
    """Write a number in few characters, with fewer decimals as it grows."""
    if not abs(value) < 1e5:
        return f"{value:.0e}"
    digits = max(0, digits - (abs(value) >= 9.995) - (abs(value) >= 99.95))
    return f"{round(value, digits) + 0.0:.{digits}f}"  # adding 0.0 turns -0.0 into 0.0
