"""Other maps, on which the public checks run again."""

import pytest


@pytest.fixture
def mazes(rng):
    """A wide map and a tall one, with the goal and two walls anywhere inside."""
    maps = []
    for height, width in ((3, rng.randint(9, 10)), (rng.randint(9, 10), 3)):
        cells = [["."] * width for _ in range(height)]
        inner = [(row, column) for row in range(1, height - 1) for column in range(1, width - 1)]
        for (row, column), symbol in zip(rng.sample(inner, 3), "G##", strict=True):
            cells[row][column] = symbol
        maps.append(["".join(row) for row in cells])
    return maps


@pytest.fixture
def maze_to_learn():
    return ["G#..", "...#", ".#.S"], 5
