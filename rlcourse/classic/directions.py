"""The five moves of the Pacman game, and their geometry. North is +y and east is +x."""

from collections.abc import Sequence
from typing import ClassVar

from rlcourse.classic.grid import Grid
from rlcourse.classic.util import nearestPoint

Cell = tuple[int, int]
Position = tuple[float, float]  # a scared ghost can be halfway between two cells


class Directions:
    """The names of the moves. `LEFT[heading]` is the heading after a left turn."""

    NORTH = "North"
    SOUTH = "South"
    EAST = "East"
    WEST = "West"
    STOP = "Stop"

    LEFT: ClassVar = {NORTH: WEST, WEST: SOUTH, SOUTH: EAST, EAST: NORTH, STOP: STOP}
    RIGHT: ClassVar = {NORTH: EAST, EAST: SOUTH, SOUTH: WEST, WEST: NORTH, STOP: STOP}
    REVERSE: ClassVar = {NORTH: SOUTH, SOUTH: NORTH, EAST: WEST, WEST: EAST, STOP: STOP}


# Legal actions are always listed in this order.
VECTORS = {
    Directions.WEST: (-1, 0),
    Directions.STOP: (0, 0),
    Directions.EAST: (1, 0),
    Directions.NORTH: (0, 1),
    Directions.SOUTH: (0, -1),
}


class Configuration:
    """Where Pacman or a ghost is, and which way it faces."""

    def __init__(self, pos: Position, direction: str) -> None:
        self.pos = pos
        self.direction = direction

    def getPosition(self) -> Position:
        return self.pos

    def getDirection(self) -> str:
        return self.direction

    def isInteger(self) -> bool:
        """Tell whether this is on a cell, not between two."""
        return self.pos == nearestPoint(self.pos)

    def generateSuccessor(self, vector: Sequence[float]) -> "Configuration":
        """Return the result of moving by `vector`. Standing still keeps the heading."""
        heading = Actions.vectorToDirection(vector) if any(vector) else self.direction
        return Configuration((self.pos[0] + vector[0], self.pos[1] + vector[1]), heading)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Configuration) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.pos, VECTORS[self.direction]))

    def __repr__(self) -> str:
        return f"Configuration({self.pos}, {self.direction!r})"


class Actions:
    """Converts between moves, vectors and positions."""

    @staticmethod
    def reverseDirection(action: str) -> str:
        return Directions.REVERSE.get(action, action)

    @staticmethod
    def directionToVector(direction: str, speed: float = 1.0) -> tuple[float, float]:
        dx, dy = VECTORS[direction]
        return dx * speed, dy * speed

    @staticmethod
    def vectorToDirection(vector: Sequence[float]) -> str:
        dx, dy = vector
        if dy:
            return Directions.NORTH if dy > 0 else Directions.SOUTH
        if dx:
            return Directions.EAST if dx > 0 else Directions.WEST
        return Directions.STOP

    @staticmethod
    def getSuccessor(position: Position, action: str) -> Position:
        """Return the position one move away, wall or not."""
        dx, dy = Actions.directionToVector(action)
        return position[0] + dx, position[1] + dy

    @staticmethod
    def getPossibleActions(config: Configuration, walls: Grid) -> list[str]:
        """Return the moves that no wall blocks. Between two cells the only way is straight on."""
        if not config.isInteger():
            return [config.direction]
        return list(_open_moves(config.pos, walls))

    @staticmethod
    def getLegalNeighbors(position: Position, walls: Grid) -> list[Cell]:
        """Return the open cells at most one move from the nearest cell, that one included."""
        return list(_open_moves(position, walls).values())


def _open_moves(position: Position, walls: Grid) -> dict[str, Cell]:
    x, y = nearestPoint(position)
    return {
        action: (x + dx, y + dy)
        for action, (dx, dy) in VECTORS.items()
        if 0 <= x + dx < walls.width and 0 <= y + dy < walls.height and not walls[x + dx][y + dy]
    }
