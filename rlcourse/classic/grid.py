"""A rectangle of values, such as the walls or the food of a maze."""

from collections.abc import Iterator, Sequence
from typing import Any

_CELLS_PER_WORD = 30


class Grid:
    """Read and written as grid[x][y], with (0, 0) at the bottom left."""

    def __init__(self, width: int, height: int, initialValue: Any = False) -> None:
        self.width = width
        self.height = height
        self.data: list[list[Any]] = [[initialValue] * height for _ in range(width)]

    def __getitem__(self, x: int) -> list[Any]:
        return self.data[x]

    def __setitem__(self, x: int, column: list[Any]) -> None:
        self.data[x] = column

    def __iter__(self) -> Iterator[list[Any]]:
        return iter(self.data)

    def count(self, item: Any = True) -> int:
        return sum(column.count(item) for column in self.data)

    def asList(self, key: Any = True) -> list[tuple[int, int]]:
        """Return the (x, y) of every cell that holds `key`."""
        return [
            (x, y)
            for x, column in enumerate(self.data)
            for y, value in enumerate(column)
            if value == key
        ]

    def copy(self) -> "Grid":
        twin = self.shallowCopy()
        twin.data = list(map(list.copy, self.data))
        return twin

    deepCopy = copy

    def shallowCopy(self) -> "Grid":
        """Return a grid that shares its cells with this one."""
        twin = Grid(0, self.height)
        twin.width, twin.data = self.width, self.data
        return twin

    def packBits(self) -> tuple[int, ...]:
        """Return a grid of truth values as a few integers, which `reconstituteGrid` reads."""
        words = [0] * (self.width * self.height // _CELLS_PER_WORD + 1)
        for x, y in self.asList():
            word, bit = divmod(x * self.height + y, _CELLS_PER_WORD)
            words[word] |= 1 << bit
        return (self.width, self.height, *words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self.data == other.data

    def __hash__(self) -> int:
        return hash(tuple(map(tuple, self.data)))

    def __str__(self) -> str:
        """Show the first letter of each value, with north at the top."""
        rows = ("".join(str(column[y])[0] for column in self.data) for y in range(self.height))
        return "\n".join(reversed(list(rows)))


def reconstituteGrid(bitRep: Sequence[int] | Grid) -> Grid:
    """Undo `Grid.packBits`."""
    if isinstance(bitRep, Grid):
        return bitRep
    width, height, *words = bitRep
    grid = Grid(width, height)
    for cell in range(width * height):
        word, bit = divmod(cell, _CELLS_PER_WORD)
        grid[cell // height][cell % height] = bool(words[word] >> bit & 1)
    return grid
