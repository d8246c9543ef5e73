"""The tables of a .solution file: one word for each cell of the grid."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.expect import show
from autograder.failures import StudentError
from rlcourse.classic.mdp import State
from rlcourse.classic_tests.files import ClassicFile, is_numeral
from rlcourse.worlds.gridworld import EXIT, MOVES, WALL, Grid

Table = dict[State, str]  # it leaves out the walls

WALL_WORD = "_" * 10
NOTHING = "illegal"  # for None, and for an action that a cell does not offer
ACTIONS = (*MOVES, EXIT)
VALUES, POLICY = "values", "policy"  # the tables of the last checkpoint
TOLERANCE = 0.01


def number_word(value: Any, call: object) -> str:
    """Write what `call` gave as a table does."""
    if value is None:
        return NOTHING
    with suppress(TypeError, ValueError, OverflowError):
        return f"{float(value):.4f}"
    raise StudentError(f"{call} returned {show(value)}, which is not a number.")


def agree(expected: str, actual: str) -> bool:
    """Compare two words. In the classic grader NaN agrees with every number; here, with none."""
    if is_numeral(expected) and is_numeral(actual):
        return abs(float(expected) - float(actual)) <= TOLERANCE
    return expected == actual


def read_table(solution: ClassicFile, key: str, grid: Grid) -> Table:
    words = solution.text(key).split()
    cells = [cell for row in _cells(grid) for cell in row]
    if [word == WALL_WORD for word in words] != [grid[x][y] == WALL for x, y in cells]:
        raise solution.mistake(key, "does not have the size and the walls of the test's grid")
    for word in set(words) - {WALL_WORD, NOTHING}:
        if not (word in ACTIONS if key == POLICY else is_numeral(word)):
            raise solution.mistake(key, f"holds {word[:20]!r}, which no right answer can be")
    return {cell: word for cell, word in zip(cells, words, strict=True) if word != WALL_WORD}


def rows_of(table: Table, grid: Grid, wall: str = WALL) -> list[list[str]]:
    return [[table.get(cell, wall) for cell in row] for row in _cells(grid)]


def laid_out(rows: list[list[str]]) -> str:
    return "\n".join(" ".join(f"{word:>12}" for word in row) for row in rows)


def _cells(grid: Grid) -> Iterator[list[State]]:
    for y in reversed(range(grid.height)):
        yield [(x, y) for x in range(grid.width)]
