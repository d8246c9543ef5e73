"""The labs' figures, from their descriptions."""

from math import nan

import pytest
from matplotlib.figure import Figure

from rlcourse.labs.estimates import Estimate, Line, estimates_plot
from rlcourse.labs.output import Output
from rlcourse.labs.plots import Bars, Plot, Trace


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Return the figure that would be saved."""
    drawn = []
    monkeypatch.setattr(Figure, "savefig", lambda self, path: drawn.append(self))
    return lambda *rows: Output(tmp_path).figure("a", *rows) or drawn.pop()


def plot(*labels, **options):
    return Plot("", [Trace(label, [5, 6]) for label in labels], **options)


def test_panels_share_a_legend_only_if_one_serves_them_all(draw):
    def legends(figure):
        every = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
        return [[text.get_text() for text in legend.texts] for legend in every]

    assert legends(draw([plot("a"), plot("a", levels={"b": 1})])) == [["a", "b"]]
    assert legends(draw([plot("a")], [plot("b"), plot("")])) == [["a"], ["b"]]


def test_an_axis_includes_0_unless_it_is_fixed(draw):
    free, fixed = draw([plot("a"), plot("a", y_range=(4, 9))]).axes
    assert free.get_ylim() == pytest.approx((0, 6), abs=0.4)
    assert fixed.get_ylim() == pytest.approx((4, 9), abs=0.4)


def test_bars_lie_end_to_end(draw):
    (axes,) = draw([Bars("", ["x", "y"], [Trace("a", [1, 2]), Trace("b", [3, 4])])]).axes
    assert [bar.get_x() + bar.get_width() for bar in axes.patches] == [1, 2, 4, 6]


def test_unknown_estimates_and_dollar_signs_can_be_drawn(tmp_path):
    unknown = Line("$a^$", [1], [Estimate(nan, nan, nan)], "blue")
    Output(tmp_path).figure("a", [estimates_plot("$b^$", "", [unknown])], panel_size=(3, 3))
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
