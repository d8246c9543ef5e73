"""Reading mazes, and the mazes that ship."""

import pytest

from autograder.support.errors import UsageError
from rlcourse.worlds.maps import LAYOUTS
from rlcourse.worlds.pacman import GameState, Layout, getLayout
from rlcourse.worlds.pacman.layout import MAX_SIDE, load_layout

LINES = ["%%%%%%", "%Po G%", "%. % %", "%%%%%%"]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("tinyGrid", (6, 5, 10, 2, 1, 0)),
        ("smallGrid", (7, 7, 18, 2, 1, 0)),
        ("mediumGrid", (8, 7, 27, 4, 1, 0)),
        ("smallClassic", (20, 7, 64, 55, 2, 2)),
        ("mediumClassic", (20, 11, 106, 97, 2, 2)),
    ],
)
def test_sizes(name, facts):
    layout = getLayout(name)
    contents = layout.walls.count(False), layout.food.count(), layout.getNumGhosts()
    assert (layout.width, layout.height, *contents, len(layout.capsules)) == facts


@pytest.mark.parametrize("path", sorted(LAYOUTS.glob("*.lay")), ids=lambda path: path.stem)
def test_every_open_cell_can_be_reached(path):
    layout = load_layout(str(path))
    maze, start = layout.maze, layout.pacmanStart.position
    for cell in layout.walls.asList(False):
        assert maze.distance(start, maze.cellSet([cell])) is not None


def test_the_origin_is_at_the_bottom_left():
    state = GameState.initial(Layout(LINES))
    assert state.getPacmanPosition() == (1, 2)
    assert state.hasFood(1, 1) and state.hasWall(3, 1) and not state.hasWall(3, 2)
    assert state.getCapsules() == [(2, 2)]


def test_digits_order_the_ghosts_and_max_ghosts_keeps_the_first():
    layout = Layout(["%%%%%%%", "%32P.1%", "%%%%%%%"])
    assert GameState.initial(layout, max_ghosts=2).getGhostPositions() == [(5, 1), (2, 1)]


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        "\n" + TEXT + "\n  \n",
        TEXT.replace("\n", "  \n"),
        TEXT.replace(" ", "\xa0"),
        TEXT.swapcase(),
        TEXT.rstrip() + "%",
        TEXT.replace("G%", "G%%%"),
    ],
)
def test_a_maze_loads_however_it_was_saved(tmp_path, text):
    (tmp_path / "mine.lay").write_bytes(text.encode())
    assert getLayout(str(tmp_path / "mine")).lines == LINES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\n" + TEXT.replace("%. % %", "%. %%"), "line 4 is 5 cells wide, but line 2 is 6"),
        (TEXT.replace("%. % %", "%.. % %"), "line 3 is 7 cells wide"),
        (TEXT.replace("%. % %", "%. % %.%"), "line 3 is 8 cells wide"),
        (TEXT.replace("P", " "), "no Pacman"),
        (TEXT.replace(".", "P"), "line 3 has a second Pacman"),
        (TEXT.replace("o", "#"), "line 2 has '#'"),
        (TEXT.replace("G%", "G."), "line 2 leaves a gap"),
        ("%" * (MAX_SIDE + 1), "at most 200 by 200"),
        ("%%%\n" * (MAX_SIDE + 1), "at most 200 by 200"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_maze_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "mine.lay").write_text(text)
    with pytest.raises(UsageError, match=rf"mine\.lay: .*{cause}"):
        getLayout(str(tmp_path / "mine.lay"))


def test_the_largest_maze_plays():
    inside = ["%" + "." * (MAX_SIDE - 2) + "%"] * (MAX_SIDE - 2)
    inside[0] = inside[0].replace(".", "P", 1)
    state = GameState.initial(Layout(["%" * MAX_SIDE, *inside, "%" * MAX_SIDE]))
    assert state.generatePacmanSuccessor("South").getNumFood() == (MAX_SIDE - 2) ** 2 - 2


def test_names_forgive_case_and_suffix_and_an_unknown_one_is_none():
    assert getLayout("SMALLGRID.lay").lines == getLayout("smallGrid").lines
    assert getLayout("nowhere") is None


def test_a_classic_maze_that_we_lack_can_be_brought_along(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=r"smallGrid.*have originalClassic\.lay, copy it"):
        load_layout("originalclassic")
    (tmp_path / "layouts").mkdir()
    (tmp_path / "layouts" / "originalClassic.lay").write_text(TEXT)
    assert load_layout("originalClassic").lines == LINES


def test_a_distance_goes_round_the_walls():
    state = GameState.initial(Layout(["%%%%%%%", "%P% %.%", "%   %%%", "%%%%%%%"]))
    assert state.getMazeDistance((1, 2), (3, 2)) == 4
    assert state.getMazeDistance((1, 2), (1.5, 1)) == 2
    assert state.getMazeDistance((1, 2), (5, 2)) is None
