"""A floor plan: the grid that the maze, Bellman and evacuation labs walk on.

    S..#      S  a start      #  a wall
    .#..      G  a goal       .  open floor
    ...G

A cell is (row, column), with (0, 0) at the top left. As a state it is width * row + column.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from rlcourse.worlds.maps import find_map, read_map

Cell = tuple[int, int]

OPEN, WALL, START, GOAL = ".#SG"
SUFFIX = ".floor"
MAX_CELLS = 4_000_000

ACTIONS = ("up", "right", "down", "left")
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # what each action adds to (row, column)

_SEPARATORS = ' \N{NO-BREAK SPACE}\t,;"'


@dataclass(frozen=True)
class Floor:
    """Rows of equal length, the top one first. `parse_floor` makes one from unchecked text."""

    rows: tuple[str, ...]
    name: str = "the map"

    @cached_property
    def height(self) -> int:
        return len(self.rows)

    @cached_property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def walls(self) -> frozenset[Cell]:
        return frozenset(self.find(WALL))

    @cached_property
    def starts(self) -> tuple[Cell, ...]:
        return self.find(START)

    @cached_property
    def goals(self) -> tuple[Cell, ...]:
        return self.find(GOAL)

    def find(self, symbol: str) -> tuple[Cell, ...]:
        """Return the cells that hold `symbol`, in reading order."""
        return tuple((row, column) for row, column in np.argwhere(self.mask(symbol)).tolist())

    def mask(self, symbol: str) -> NDArray[np.bool_]:
        """Return a height x width array that is true where `symbol` stands."""
        codes = np.frombuffer("".join(self.rows).encode(), np.uint8)
        found: NDArray[np.bool_] = codes == ord(symbol)
        return found.reshape(self.height, self.width)

    def state(self, cell: Cell) -> int:
        return self.width * cell[0] + cell[1]

    def cell(self, state: int) -> Cell:
        return divmod(state, self.width)

    def is_open(self, cell: Cell) -> bool:
        """Return whether `cell` is on the map and is no wall."""
        row, column = cell
        return (
            0 <= row < self.height and 0 <= column < self.width and self.rows[row][column] != WALL
        )

    def neighbours(self, cell: Cell) -> list[Cell]:
        """Return the open cells beside `cell`, in the order of the actions."""
        around = ((cell[0] + down, cell[1] + right) for down, right in MOVES)
        return [other for other in around if self.is_open(other)]

    def connected(self) -> NDArray[np.bool_]:
        """Return a height x width array that is true where some way leads to a goal."""
        # Walls after each row and below the last fence the map in: a negative index lands there.
        stride = self.width + 1
        unseen = bytearray(np.pad(~self.mask(WALL), (0, 1)).tobytes())
        frontier = [row * stride + column for row, column in self.goals]
        while frontier:
            if unseen[place := frontier.pop()]:
                unseen[place] = False
                frontier += (place - stride, place + stride, place - 1, place + 1)
        cut_off = np.frombuffer(unseen, bool).reshape(-1, stride)[:-1, :-1]
        has_way: NDArray[np.bool_] = ~(cut_off | self.mask(WALL))
        return has_way


def load_floor(name: str) -> Floor:
    """Load a floor plan by its name in layouts/, or by its path."""
    path = find_map("map", name, SUFFIX)
    return parse_floor(read_map(path), path.name)


def parse_floor(lines: Iterable[str], name: str = "the map") -> Floor:
    """Read a row per line. Cells may be in either case, and may have separators between them."""
    rows: list[str] = []
    for number, line in enumerate(lines, start=1):
        if not (row := _read_row(line, f"{name}, line {number}")):
            continue
        if rows and len(row) != len(rows[0]):
            raise UsageError(
                f"{name}, line {number} has {len(row)} cells, but the first row has {len(rows[0])}"
            )
        rows.append(row)
        if len(rows) * len(row) > MAX_CELLS:
            raise UsageError(f"{name} has more than {MAX_CELLS:,} cells")
    if not rows:
        raise UsageError(f"{name} is empty")
    if not any(GOAL in row for row in rows):
        raise UsageError(f"{name} has no goal; mark one with G")
    return Floor(tuple(rows), name)


def require_route(floor: Floor) -> Floor:
    """Return `floor` if it suits a lone walker: one start, one goal, and a way between them."""
    for what, symbol in (("start", START), ("goal", GOAL)):
        if (count := int(floor.mask(symbol).sum())) != 1:
            raise UsageError(f"{floor.name} needs exactly one {what} {symbol}, and it has {count}")
    if not floor.connected()[floor.starts[0]]:
        raise UsageError(
            f"{floor.name}: the goal at {floor.goals[0]} is unreachable, since walls cut it off"
            f" from the start at {floor.starts[0]}"
        )
    return floor


def _read_row(line: str, where: str) -> str:
    if stranger := re.search(f"[^.#SGsg{_SEPARATORS}]", line):
        raise UsageError(f"{where}: {stranger[0]!r} is not a cell; a map has only . # S and G")
    words = re.findall(f"[^{_SEPARATORS}]+", line)
    row = "".join(words).upper()
    if 1 < len(words) < len(row) or re.search(r"[,;\t] *[,;\t]", line.strip(_SEPARATORS)):
        raise UsageError(f"{where} has a gap between its cells; write . for open floor")
    return row
