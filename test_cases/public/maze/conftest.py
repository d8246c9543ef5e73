import pytest


@pytest.fixture
def lab(student):
    return student.load("mazeLab")


@pytest.fixture
def mazes():
    """Maps with a wall, and a start that `walks.py` moves about. The first is the smallest."""
    return [
        ["S.#.", "...G"],
        ["S..", ".G.", ".#.", "...", "#.."],
    ]


@pytest.fixture
def maze_to_learn():
    """A map, and the number of steps on its shortest path."""
    return ["S.#.", "....", ".#.G"], 5
