import random

import pytest

from autograder.support.errors import UsageError
from rlcourse.solvers.floor_mdp import successors
from rlcourse.worlds import floor as floors
from rlcourse.worlds.floor import MOVES, Floor, load_floor, parse_floor, require_route


@pytest.mark.parametrize(
    "text",
    [
        "S.#\n..G",
        "\ufeffS.#\r\n..G\r\n",
        "\n  s.#  \n\n  ..g\n\n",
        "S . #\n. . G\n",
        "S,.,#,\n,,,\n.,.,G,\n",
        '"S";".";"#"\n".";".";"G"\n',
        "S\t.\t#\n.\t.\tG\n",
        "S\u00a0.\u00a0#\n.\u00a0.\u00a0G\n",
    ],
)
def test_a_map_reads_the_same_however_it_was_typed(tmp_path, text):
    path = tmp_path / "mine.txt"
    path.write_bytes(text.encode())
    assert load_floor(str(path)).rows == ("S.#", "..G")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is empty"),
        ("My maze\nS.G", "line 1: 'M' is not a cell"),
        ("S..\n\n.G", "line 3 has 2 cells, but the first row has 3"),
        ("#S #\n# G#", "line 1 has a gap"),
        ("S,,#\n.,,G", "line 1 has a gap"),
        ("S..", "has no goal"),
        ("..G", "exactly one start S, and it has 0"),
        ("SGG", "exactly one goal G, and it has 2"),
        ("S#\n#G", r"goal at \(1, 1\) is unreachable"),
    ],
)
def test_a_bad_map_is_told_its_fault(text, says):
    with pytest.raises(UsageError, match=says):
        require_route(parse_floor(text.splitlines()))


def test_a_map_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(floors, "MAX_CELLS", 5)
    with pytest.raises(UsageError, match="more than 5 cells"):
        parse_floor(["S..", "..G"])


def test_successors_agree_with_walking_cell_by_cell():
    rng = random.Random(0)
    for _ in range(30):
        height, width = rng.randint(1, 6), rng.randint(1, 6)
        floor = Floor(tuple("".join(rng.choices("..#", k=width)) for _ in range(height)))
        for state, row_of_states in enumerate(successors(floor).tolist()):
            row, column = here = floor.cell(state)
            ahead = [(row + down, column + right) for down, right in MOVES]
            expected = [cell if cell in floor.neighbours(here) else here for cell in ahead]
            assert list(map(floor.cell, row_of_states)) == expected
