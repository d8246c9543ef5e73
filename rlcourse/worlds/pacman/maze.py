"""Fast distances and moves in a maze.

A set of cells is kept as one integer, with a bit for each cell. Union is then `|`, intersection
is `&`, and moving every cell of a set one step at once is a shift. A whole layer of a
breadth-first search takes a few operations, however many cells it holds.

A Piece is Pacman or a ghost at one instant. A maze has only a few places and headings, so each
Piece is made once, finds its moves once, and is shared by every state that it occurs in. Playing a
move is then one dictionary look-up.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from rlcourse.classic.game import VECTORS, Cell, Directions, Grid, Position
from rlcourse.classic.util import nearestPoint

CellSet = int

_mazes: "WeakValueDictionary[Grid, Maze]" = WeakValueDictionary()

SCARED_TIME = 40  # how many of its own moves a ghost stays scared for
SCARED_SPEED = 0.5

Kind = TypeVar("Kind", bound="Piece")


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


class Piece:
    """Never changes. Get one with `at`, so that equal pieces are the same object."""

    def __init__(self, maze: Maze, position: Position, heading: str) -> None:
        x, y = position
        self.maze = maze
        self.position = position
        self.heading = heading
        self.cell = nearestPoint(position)
        self.bit = maze.cellSet([self.cell])
        # Where another piece collides with this one: on two cells, if this one is between them.
        self.touches = maze.cellSet([(floor(x), floor(y)), (ceil(x), ceil(y))])
        self.neighbors = frozenset(_exits(maze, self.cell).values())
        # Made of numbers alone, because the hash of a string differs from run to run.
        self.fingerprint = hash((position, VECTORS[heading]))

    @classmethod
    def at(cls: type[Kind], maze: Maze, position: Position, heading: str = "Stop") -> Kind:
        key = (cls, position, heading)
        piece: Kind | None = maze.pieces.get(key)
        if piece is None:
            piece = maze.pieces[key] = cls(maze, position, heading)
        return piece

    def __reduce__(self) -> tuple[Any, ...]:
        return self.at, (self.maze, self.position, self.heading)


class Pacman(Piece):
    @cached_property
    def moves(self) -> dict[str, "Pacman"]:
        """Map each legal action to its result. Pacman may always stop, and keeps his heading."""
        return {
            action: Pacman.at(self.maze, cell, self.heading if cell == self.cell else action)
            for action, cell in _exits(self.maze, self.cell).items()
        }


class Ghost(Piece):
    @cached_property
    def actions(self) -> list[str]:
        """A ghost turns only on a cell, reverses only in a dead end, and stops only if shut in."""
        if self.position != self.cell:
            return [self.heading]
        exits = [action for action in _exits(self.maze, self.cell) if action != Directions.STOP]
        onward = [action for action in exits if action != Directions.REVERSE[self.heading]]
        return onward or exits or [Directions.STOP]

    def after(self, action: str, timer: int) -> "Ghost":
        """Return the result of a move by this ghost, which is scared for `timer` more moves."""
        if timer == 0:
            return self._moves[action]
        ghost = self._scared_moves[action]
        return ghost if timer > 1 else Ghost.at(self.maze, ghost.cell, ghost.heading)

    @cached_property
    def _moves(self) -> dict[str, "Ghost"]:
        return {action: self._step(action, 1) for action in self.actions}

    @cached_property
    def _scared_moves(self) -> dict[str, "Ghost"]:
        return {action: self._step(action, SCARED_SPEED) for action in self.actions}

    def _step(self, action: str, speed: float) -> "Ghost":
        dx, dy = VECTORS[action]
        position = (self.position[0] + dx * speed, self.position[1] + dy * speed)
        cell = nearestPoint(position)
        return Ghost.at(self.maze, cell if cell == position else position, action)  # keep integers


@lru_cache(maxsize=1024)
def _exits(maze: Maze, cell: Cell) -> dict[str, Cell]:
    """Map each move that no wall blocks, Stop among them, to the cell that it leads to."""
    cells = {action: (cell[0] + dx, cell[1] + dy) for action, (dx, dy) in VECTORS.items()}
    return {action: cell for action, cell in cells.items() if maze.contains(maze.openCells, cell)}


@lru_cache(maxsize=1024)
def forecast(ghost: Ghost, timer: int, moves: int) -> tuple[CellSet, ...]:
    """Return the cells where a ghost could be, and not scared, after 1, 2, ... `moves` moves."""
    threats = []
    futures = {ghost}
    for _ in range(moves):
        futures = {future.after(action, timer) for future in futures for action in future.actions}
        timer = max(timer - 1, 0)
        threats.append(0 if timer else sum({future.bit for future in futures}))
    return tuple(threats)
