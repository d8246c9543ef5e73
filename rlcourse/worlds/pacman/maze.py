"""Fast distances in a maze.

A set of cells is kept as one integer, with a bit for each cell. Union is then `|`, intersection
is `&`, and moving every cell of a set one step at once is a shift. A whole layer of a
breadth-first search takes a few operations, however many cells it holds.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from rlcourse.classic.game import Cell, Grid

CellSet = int

_mazes: "WeakValueDictionary[Grid, Maze]" = WeakValueDictionary()


class Maze:
    """The shape of a maze that has a wall all round. It never changes.

    Get one with `of`, so that equal mazes are the same object.
    """

    def __init__(self, walls: Grid) -> None:
        self.width = walls.width
        self.height = walls.height
        self.openCells = self.cellSet(walls.asList(False))
        self.pieces: dict[tuple[Any, ...], Any] = {}  # each Piece that has been made

    @classmethod
    def of(cls, walls: Grid) -> "Maze":
        return _mazes.setdefault(walls.copy(), cls(walls))

    def __reduce__(self) -> tuple[Any, ...]:
        every_cell = (1 << self.width * self.height) - 1
        return Maze.of, (self.grid(every_cell ^ self.openCells),)

    def cellSet(self, cells: Iterable[Cell]) -> CellSet:
        members = 0
        for x, y in cells:
            members |= 1 << x * self.height + y
        return members

    def cellList(self, members: CellSet) -> list[Cell]:
        """Undo `cellSet`."""
        bits = reversed(f"{members:b}")
        return [divmod(number, self.height) for number, bit in enumerate(bits) if bit == "1"]

    def grid(self, members: CellSet) -> Grid:
        """Return a new Grid that is True at the members."""
        return _shared_grid(self, members).copy()

    def contains(self, members: CellSet, cell: Cell) -> bool:
        x, y = int(cell[0]), int(cell[1])  # numpy's integers are too small for the shift
        return x >= 0 and 0 <= y < self.height and members >> x * self.height + y & 1 == 1

    def spread(self, members: CellSet) -> CellSet:
        """Return the open cells that are at most one move from a member."""
        north_or_south = members << 1 | members >> 1
        east_or_west = members << self.height | members >> self.height
        return (members | north_or_south | east_or_west) & self.openCells

    def distance(self, start: Cell, targets: CellSet) -> int | None:
        """Return the fewest moves from `start` to any target, or None if there is no way."""
        x, y = start
        moves, reached = 0, 1 << int(x * self.height + y)
        while not reached & targets:
            further = self.spread(reached)
            if further == reached:
                return None
            moves, reached = moves + 1, further
        return moves


@lru_cache(maxsize=8)
def _shared_grid(maze: Maze, members: CellSet) -> Grid:
    grid = Grid(maze.width, maze.height)
    for x, y in maze.cellList(members):
        grid[x][y] = True
    return grid
