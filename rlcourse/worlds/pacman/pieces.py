"""How Pacman and the ghosts move.

A Piece is one of them at one instant. There are only so many places, headings and timers in a
maze, so each Piece is made once, works out its moves once, and is shared by every state that it
occurs in. Playing a move is then one dictionary look-up.
"""

from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any, NamedTuple, TypeVar

from rlcourse.classic.game import VECTORS, Cell, Directions, Position
from rlcourse.classic.util import nearestPoint
from rlcourse.worlds.pacman.maze import CellSet, Maze

SCARED_TIME = 40  # how many of its own moves a ghost stays scared for
SCARED_SPEED = 0.5

Kind = TypeVar("Kind", bound="Piece")


class Piece:
    """Never changes. Get one with `at`, so that equal pieces are the same object."""

    def __init__(self, maze: Maze, position: Position, heading: str, timer: int) -> None:
        self.maze = maze
        self.position = position
        self.heading = heading
        self.timer = timer
        self.cell, self.bit, self.touches, self.neighbors = _surroundings(maze, position)
        # Made of numbers alone, because the hash of a string differs from run to run.
        self.fingerprint = hash((position, VECTORS[heading], timer))

    @classmethod
    def at(
        cls: type[Kind], maze: Maze, position: Position, heading: str = "Stop", timer: int = 0
    ) -> Kind:
        key = (cls, position, heading, timer)
        piece: Kind | None = maze.pieces.get(key)
        if piece is None:
            piece = maze.pieces[key] = cls(maze, position, heading, timer)
        return piece

    def __reduce__(self) -> tuple[Any, ...]:
        return self.at, (self.maze, self.position, self.heading, self.timer)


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
    def moves(self) -> dict[str, "Ghost"]:
        """Map each legal action to its result."""
        speed = SCARED_SPEED if self.timer else 1
        timer = self.timer - 1 if self.timer else 0
        moves = {}
        for action, position in _ghost_steps(self.maze, self.position, self.heading, speed):
            # A ghost that is not scared goes from cell to cell.
            place = position if timer else nearestPoint(position)
            moves[action] = Ghost.at(self.maze, place, action, timer)
        return moves

    @cached_property
    def scared(self) -> "Ghost":
        """This ghost, once Pacman has eaten a capsule."""
        return Ghost.at(self.maze, self.position, self.heading, SCARED_TIME)


class _Surroundings(NamedTuple):
    cell: Cell  # the nearest one
    bit: CellSet  # that cell, as a set of one
    touches: CellSet  # where another piece would collide with this one: two cells, if between them
    neighbors: frozenset[Cell]  # the open cells at most one move from the nearest one


@lru_cache(maxsize=1024)
def _surroundings(maze: Maze, position: Position) -> _Surroundings:
    cell, (x, y) = nearestPoint(position), position
    touches = maze.cellSet([(floor(x), floor(y)), (ceil(x), ceil(y))])
    neighbors = frozenset(_exits(maze, cell).values())
    return _Surroundings(cell, maze.cellSet([cell]), touches, neighbors)


@lru_cache(maxsize=2048)
def _ghost_steps(
    maze: Maze, position: Position, heading: str, speed: float
) -> list[tuple[str, Position]]:
    """Return a ghost's legal actions, each with the position that it leads to.

    A ghost turns only on a cell, reverses only in a dead end, and stops only if it is shut in.
    """
    actions = [heading]
    cell = nearestPoint(position)
    if cell == position:
        exits = [action for action in _exits(maze, cell) if action != Directions.STOP]
        onward = [action for action in exits if action != Directions.REVERSE[heading]]
        actions = onward or exits or [Directions.STOP]
    steps = []
    for action in actions:
        dx, dy = VECTORS[action]
        after = (position[0] + dx * speed, position[1] + dy * speed)
        cell = nearestPoint(after)
        steps.append((action, cell if cell == after else after))  # whole numbers stay integers
    return steps


@lru_cache(maxsize=1024)
def _exits(maze: Maze, cell: Cell) -> dict[str, Cell]:
    """Map each move that no wall blocks, Stop among them, to the cell that it leads to."""
    cells = {action: (cell[0] + dx, cell[1] + dy) for action, (dx, dy) in VECTORS.items()}
    return {action: cell for action, cell in cells.items() if maze.contains(maze.openCells, cell)}


@lru_cache(maxsize=1024)
def forecast(ghost: Ghost, moves: int) -> tuple[CellSet, ...]:
    """Return the cells where a ghost could be, unscared, after 1, 2, ... `moves` moves."""
    threats = []
    futures = {ghost}
    for _ in range(moves):
        futures = {after for future in futures for after in future.moves.values()}
        threats.append(sum({future.bit for future in futures if not future.timer}))
    return tuple(threats)
