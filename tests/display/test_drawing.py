"""Scenes as pixels and as characters."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from PIL import Image, ImageChops

from rlcourse.classic.valueIterationAgents import ValueIterationAgent
from rlcourse.demos.gridworld.view import read_q_values
from rlcourse.display import files
from rlcourse.display.backends.image import WIDTH as SHEET_WIDTH
from rlcourse.display.backends.image import arrange
from rlcourse.display.backends.letters import text_outline
from rlcourse.display.backends.painter import Painter, Placed, as_image
from rlcourse.display.characters import plain_text
from rlcourse.display.charts import HEIGHT, WIDTH, Curve, chart_picture
from rlcourse.display.figures import figure
from rlcourse.display.gridworld_picture import gridworld_picture
from rlcourse.display.palette import THEMES, rgba
from rlcourse.display.readings import format_number
from rlcourse.display.scene import MAX_POINTS, Chart, Note, Picture, Scene, Series
from rlcourse.display.shapes import Cells, Circle, Line, Rect, Sprite, Text, arrow
from rlcourse.worlds.gridworld import Gridworld, getBookGrid


def rgb(name, theme="light"):
    return [round(255 * channel) for channel in rgba(name, theme)[:3]]


@pytest.mark.parametrize("y_down", [False, True])
def test_pixels_and_characters_agree_on_where_things_are(y_down):
    shapes = [
        Cells([[None, "wall"], ["floor", None]]),
        Sprite("agent", 2.5, 1.5, [Circle(0, 0, 0.4, fill="red")], glyph="@"),
        arrow(0.5, 0.5, 0, 1, 0.5),
    ]
    picture = Picture(shapes, 3, 2, y_down=y_down, chars=(1, 1))
    pixels = files.rgb_array(picture, 30)
    first, second = (5, 15) if y_down else (15, 5)
    assert (pixels.shape, pixels.dtype) == ((20, 30, 3), np.uint8)
    assert list(pixels[first, 15]) == rgb("wall")
    assert list(pixels[second, 5]) == rgb("floor")
    assert list(pixels[second, 25]) == rgb("red")
    assert plain_text(picture) == ("↓█\n  @" if y_down else "  @\n↑█")


def test_a_picture_shows_the_window_at_its_origin():
    picture = Picture([Rect(100, -5, fill="blue")], 2, 1, origin=(100, -5))
    pixels = files.rgb_array(picture, 20, "dark")
    assert [list(pixels[5, x]) for x in (5, 15)] == [rgb("blue", "dark"), rgb("card", "dark")]


@pytest.mark.parametrize("columns", range(16, 52, 4))
def test_a_terminal_shows_a_number_whole_or_not_at_all(columns):
    world = getBookGrid()
    q_values = {
        cell: dict.fromkeys(world.getPossibleActions(cell), -0.75) for cell in world.getStates()[1:]
    }
    text = plain_text(gridworld_picture(world, (2, 1), q_values), columns)
    assert text.count("5") == text.count(".") == text.count("-.75") + text.count("-0.75") > 0


def test_the_grid_shows_every_q_value_and_the_policy():
    world = getBookGrid()
    q_values = read_q_values(world, ValueIterationAgent(world))
    lines = plain_text(gridworld_picture(world, (0, 0), q_values)).splitlines()
    assert lines[2].split()[:3] == ["0.57", "→", "0.64"]
    assert lines[12].split()[:6] == ["0.45", "●", "0.41", "0.43", "←", "0.42"]


def test_a_large_grid_is_a_heat_map():
    world = Gridworld([["S"] + [" "] * 38 + [1]] * 40)
    pixels = files.rgb_array(gridworld_picture(world, values={(20, 20): -1.0}), 400)
    assert list(pixels[195, 205]) == rgb("loss")


def luminance(name, theme):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgba(name, theme)[:3]
    ]
    return np.dot(linear, [0.2126, 0.7152, 0.0722])


@pytest.mark.parametrize("theme", THEMES)
def test_text_meets_the_wcag_contrast_on_everything_it_is_written_on(theme):
    pairs = [("ink", behind) for behind in ("card", "floor", "gain", "loss")]
    for pair in [*pairs, ("muted", "card"), ("muted", "paper"), ("card", "blue")]:
        darker, lighter = sorted(luminance(name, theme) + 0.05 for name in pair)
        assert lighter / darker >= 4.5, pair


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.645, "0.65"),
        (-0.001, "0.00"),
        (9.999, "10.0"),
        (-100, "-100"),
        (3e7, "3e+07"),
        (math.nan, "nan"),
    ],
)
def test_numbers_stay_short(value, text):
    assert format_number(value) == text


def test_a_curve_of_any_length_keeps_its_shape_in_few_points():
    curve = Curve()
    for episode in range(1, 20_002):
        curve.add(episode)
    raw, _ = curve.series()
    assert MAX_POINTS / 2 <= len(raw.ys) <= MAX_POINTS
    starts = [0, *raw.xs[:-1]]
    assert raw.ys == [(start + 1 + end) / 2 for start, end in zip(starts, raw.xs, strict=True)]
    assert raw.xs[-1] == 20_001


def test_a_series_is_a_thinned_snapshot_that_keeps_its_end():
    values = np.arange(5000.0)
    series = Series("", values)
    values[:] = 0
    assert len(series.ys) <= MAX_POINTS
    assert (series.xs[-1], series.ys[-1]) == (5000, 4999)


@settings(max_examples=100)
@given(st.lists(st.floats(), max_size=6), st.floats())
def test_a_chart_of_any_numbers_stays_inside_its_frame(values, level):
    picture = chart_picture(Chart("", [Series("a", values)], levels={"b": level}))
    for line in (shape for shape in picture.shapes if isinstance(shape, Line)):
        assert all(0 <= x <= WIDTH and 0 <= y <= HEIGHT for x, y in line.points)


def test_text_is_never_taken_for_mathematics(tmp_path):
    text = r"$\broken{$ and \$ too"
    picture = Picture([Text(2, 0.5, text)], 4, 1)
    files.save_png(Scene(text, [picture], [Note(text, text)]), tmp_path / "a.png")
    assert files.rgb_array(picture).min() < 100


_AT, _SIZE = st.floats(-1, 5), st.floats(0, 2)
_COLOUR = st.sampled_from(["blue", "red@0.5", "ink"])
_POINTS = st.lists(st.tuples(_AT | st.just(float("nan")), _AT), min_size=2, max_size=4)
_WORDS = st.sampled_from(["Qj 1.5", "Å", " ", "1\u200b2", "\u200b"])
_PLAIN = st.one_of(
    st.builds(Circle, _AT, _AT, _SIZE, fill=_COLOUR, stroke=_COLOUR, stroke_width=_SIZE),
    st.builds(Line, _POINTS, _COLOUR, _SIZE),
    st.builds(Text, _AT, _AT, _WORDS, _SIZE, _COLOUR),
    st.builds(Cells, st.lists(st.lists(_COLOUR, max_size=3), max_size=3)),
)
_SHAPES = _PLAIN | st.builds(Sprite, st.just(""), _AT, _AT, st.lists(_PLAIN, max_size=2))


@settings(max_examples=40, deadline=None)
@given(
    st.lists(_SHAPES, min_size=5, max_size=5),
    st.lists(st.lists(st.integers(0, 4), max_size=6), min_size=2, max_size=4),
    st.booleans(),
)
def test_painting_only_what_changes_gives_the_same_pixels_as_a_new_sheet(shapes, frames, y_down):
    painter = Painter(60, 50, 1, "light", "paper")
    for chosen in frames:
        picture = Picture([shapes[index] for index in chosen], 4, 3, y_down=y_down)
        placed = [Placed(picture, 5, 5, 50)]
        new = Painter(60, 50, 1, "light", "paper")
        new.paint(placed)
        painter.paint(placed)
        assert (painter.pixels == new.pixels).all()


@pytest.mark.parametrize("text", ["-0.25", "Q((3, 0), east) = 1e+05", "exit +1", "AV 7. To"])
def test_text_that_is_set_in_pieces_lies_where_matplotlib_puts_it(text):
    whole = TextPath((0, 0), text, prop=FontProperties(family="DejaVu Sans", size=100))
    assert text_outline(text, False).vertices == pytest.approx(whole.vertices / 100, abs=0.005)


def test_a_gif_keeps_its_frames_their_order_and_their_colours(tmp_path):
    colours = ["blue", "orange", "green", "red", "purple", "sky", "yellow", "wall"]
    scenes = [Scene("", [Picture([Rect(0, 0, fill=colour)], 1, 1)]) for colour in colours]
    files.save_gif(scenes, tmp_path / "a.gif", delay=0.2, zoom=0.25)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (8, 200)
        for index, colour in enumerate(colours):
            gif.seek(index)
            middle = gif.convert("RGB").getpixel((gif.width // 2, gif.height // 2))
            assert middle == pytest.approx(rgb(colour), abs=6)


def test_a_gif_shows_each_scene_whole_and_a_repeated_one_for_longer(tmp_path):
    def scene(x):
        return Scene(f"At {x}", [Picture([Circle(x, 1, 0.5, fill="blue")], 6, 2)])

    files.save_gif([scene(x) for x in (1, 4, 4, 2)], tmp_path / "a.gif", delay=0.2, zoom=0.5)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["loop"]) == (3, 0)
        for index, (x, duration) in enumerate([(1, 200), (4, 400), (2, 2000)]):
            gif.seek(index)
            assert gif.info["duration"] == duration
            pictures, height = arrange(scene(x))
            painter = Painter(SHEET_WIDTH, height, 0.5, "light", "paper")
            painter.paint(pictures)
            gaps = ImageChops.difference(gif.convert("RGB"), as_image(painter.pixels))
            assert max(high for _, high in gaps.getextrema()) <= 12


def test_a_plain_figure_uses_the_palette(tmp_path):
    with figure(tmp_path / "a.png", 2, 2) as drawing:
        drawing.subplots().bar([0], [1])
    with Image.open(tmp_path / "a.png") as image:
        assert list(image.getpixel((180, 150))[:3]) == rgb("blue")
