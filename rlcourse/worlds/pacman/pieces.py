"""How Pacman and the ghosts move.

A Piece is Pacman or a ghost at one instant. A maze has only a few places and headings, so each
Piece is made once, finds its moves once, and is shared by every state that it occurs in. Playing a
move is then one dictionary look-up.
"""

from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any, TypeVar

from rlcourse.classic.game import VECTORS, Cell, Directions, Position
from rlcourse.classic.util import nearestPoint
from rlcourse.worlds.pacman.maze import CellSet, Maze

SCARED_TIME = 40  # how many of its own moves a ghost stays scared for
SCARED_SPEED = 0.5

Kind = TypeVar("Kind", bound="Piece")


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
