"""What the scenes' captions, keys and charts say is what they draw."""

import numpy as np
import pytest
from support.commands import ROOT
from support.scenes import show

from rlcourse.display.characters import plain_text
from rlcourse.display.charts import chart_picture
from rlcourse.display.floor_picture import floor_picture
from rlcourse.display.scene import Chart, Series
from rlcourse.display.shapes import Circle, Line, Text
from rlcourse.worlds.floor import Floor

SOLUTIONS = ROOT / "solutions"


def texts(picture):
    return [shape for shape in picture.shapes if isinstance(shape, Text)]


@pytest.mark.parametrize(
    ("discount", "ending"), [(0.5, "reached the goal in"), (0.1, "has no arrow to follow")]
)
def test_the_walker_follows_only_arrows_that_are_there(discount, ending, capsys):
    shown = show(f"lab bellman --watch --map rooms --discount {discount}", SOLUTIONS)
    assert ending in shown.last.caption
    assert shown.last.caption in capsys.readouterr().out
    assert any("follows the arrows" in s.caption for s in shown.scenes) == (discount == 0.5)


def test_maze_training_shows_its_total():
    shown = show("lab maze --watch --episodes 30", SOLUTIONS, most=1)
    assert shown.scenes[0].stats["Episode"] == "1 of 30"


def test_the_evacuation_key_names_what_each_place_draws():
    scene = show("lab evacuation --watch --pushers 2 --blockers 1", SOLUTIONS, most=1).scenes[0]
    key, letters = scene.panels[-1], plain_text(scene.pictures[0])
    assert "distance to the exit" in key.text
    assert not {"P", "B", "(P)", "(B)", "(x)"} & set(key.text.split())
    assert "number" not in key.in_terminal
    for letter in "oPB":
        assert f"{letter} " in key.in_terminal
        assert letter in letters


def test_only_pressure_is_orange_in_a_crowd():
    scene = show("lab crowd --watch --scenario door --time-limit 0.02", SOLUTIONS).scenes[0]
    fills = {shape.fill for shape in scene.pictures[0].shapes if isinstance(shape, Circle)}
    assert not fills & {"orange", "red"}
    assert "striped obstacle moves" in scene.caption


def test_a_line_that_levels_off_does_not_seem_to_reach_zero():
    picture = chart_picture(Chart("", [Series("", [100, 90, 80, 80, 80])]))
    heights = {text.text: text.y for text in texts(picture) if text.align == "right"}
    *_, line = (shape for shape in picture.shapes if isinstance(shape, Line))
    assert line.points[-1][1] == pytest.approx(0.2 * heights["0"] + 0.8 * heights["100"], abs=0.2)


def test_a_trail_runs_through_no_number():
    floor = Floor(("S..", "...", "..G"), "square")
    trail = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 2), (1, 2), (2, 2)]
    picture = floor_picture(floor, trail, np.full((9, 4), -1.25))
    lines = [s.points for s in picture.shapes if isinstance(s, Line) and s.colour == "orange"]
    assert len(lines) == 6
    for number in (text for text in texts(picture) if text.text == "-1.25"):
        for (x0, y0), (x1, y1) in lines:
            beside = x1 < number.x - 0.4 or x0 > number.x + 0.4
            assert beside or y1 < number.y - 0.17 or y0 > number.y + 0.17


def test_gridworld_numbers_its_columns_and_rows():
    lines = plain_text(show("gridworld -a value -k 0").last.pictures[0]).splitlines()
    assert lines[-1].split() == ["0", "1", "2", "3"]
    assert [line[:3].strip() for line in lines if line[:3].strip()] == ["2", "1", "0"]


def test_a_comparison_that_cannot_be_made_says_so():
    scene = show("gridworld -a q -d 1 -r 0.1 --compare", SOLUTIONS).last
    assert len(scene.pictures) == 1
    assert "value iteration does not settle" in scene.caption
