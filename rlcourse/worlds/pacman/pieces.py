"""How Pacman and the ghosts move.

A Piece is one of them at one instant. There are only so many places, headings and timers in a
maze, so each Piece is made once, works out its moves once, and is shared by every state that it
occurs in. Playing a move is then one dictionary look-up.
"""

from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from rlcourse.classic.directions import VECTORS, Cell, Directions, Position
from rlcourse.classic.maze import CellSet, Maze
from rlcourse.classic.util import nearestPoint

SCARED_TIME = 40  # how many of its own moves a ghost stays scared for
SCARED_SPEED = 0.5

Kind = TypeVar("Kind", bound="Piece")

_pieces: "WeakValueDictionary[tuple[Any, ...], Any]" = WeakValueDictionary()


class Piece:
    """Never changes. Get one with `at`, so that equal pieces are the same object."""

    def __init__(self, maze: Maze, position: Position, heading: str, timer: int) -> None:
        self.maze = maze
        self.position = position
        self.heading = heading
        self.timer = timer
        self.cell = maze.number(nearestPoint(position))
        # Made of numbers alone, because the hash of a string differs from run to run.
        self.fingerprint = hash((position, VECTORS[heading], timer))

    @classmethod
    def at(
        cls: type[Kind], maze: Maze, position: Position, heading: str = "Stop", timer: int = 0
    ) -> Kind:
        key = (cls, maze, position, heading, timer)
        piece: Kind | None = _pieces.get(key)
        if piece is None:
            piece = _pieces[key] = cls(maze, position, heading, timer)
        return piece

    def __reduce__(self) -> tuple[Any, ...]:
        return self.at, (self.maze, self.position, self.heading, self.timer)


class Pacman(Piece):
    @cached_property
    def moves(self) -> dict[str, "Pacman"]:
        """Map each legal action to its result. Pacman may always stop, and keeps his heading."""
        x, y = nearestPoint(self.position)
        return {action: self._after(x, y, action) for action in _exits(self.maze, (x, y))}

    def _after(self, x: int, y: int, action: str) -> "Pacman":
        dx, dy = VECTORS[action]
        heading = self.heading if action == Directions.STOP else action
        return Pacman.at(self.maze, (x + dx, y + dy), heading)


class Ghost(Piece):
    @cached_property
    def moves(self) -> dict[str, "Ghost"]:
        """Map each legal action to its result."""
        return {action: self._after(action) for action in self._legal_actions()}

    @cached_property
    def scared(self) -> "Ghost":
        """This ghost, once Pacman has eaten a capsule."""
        return Ghost.at(self.maze, self.position, self.heading, SCARED_TIME)

    @cached_property
    def touches(self) -> frozenset[int]:
        """The cells on which Pacman collides with this ghost: two, if it is between them."""
        x, y = self.position
        return frozenset(map(self.maze.number, [(floor(x), floor(y)), (ceil(x), ceil(y))]))

    def _legal_actions(self) -> list[str]:
        """A ghost turns only on a cell, reverses only in a dead end, and stops only if shut in."""
        cell = nearestPoint(self.position)
        if cell != self.position:
            return [self.heading]
        exits = [action for action in _exits(self.maze, cell) if action != Directions.STOP]
        onward = [action for action in exits if action != Directions.REVERSE[self.heading]]
        return onward or exits or [Directions.STOP]

    def _after(self, action: str) -> "Ghost":
        dx, dy = VECTORS[action]
        speed = SCARED_SPEED if self.timer else 1
        position: Position = (self.position[0] + dx * speed, self.position[1] + dy * speed)
        timer = max(self.timer - 1, 0)
        cell = nearestPoint(position)
        if timer == 0 or position == cell:  # at full speed a ghost goes from cell to cell
            position = cell
        return Ghost.at(self.maze, position, action, timer)


@lru_cache(maxsize=1024)
def _exits(maze: Maze, cell: Cell) -> tuple[str, ...]:
    """Return the moves from a cell that no wall blocks, Stop among them."""
    x, y = cell
    return tuple(
        action
        for action, (dx, dy) in VECTORS.items()
        if maze.contains(maze.openCells, (x + dx, y + dy))
    )


@lru_cache(maxsize=1024)
def forecast(ghost: Ghost, moves: int) -> tuple[CellSet, ...]:
    """Return the cells where a ghost could be, unscared, after 1, 2, ... `moves` moves."""
    threats = []
    futures = {ghost}
    for _ in range(moves):
        futures = {after for future in futures for after in future.moves.values()}
        threats.append(sum({1 << future.cell for future in futures if not future.timer}))
    return tuple(threats)
