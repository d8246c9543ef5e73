"""What an agent is, and how the game of Pacman is described to it.

    Agent                       anything that chooses actions
    Directions, Actions         the five moves. North is +y and east is +x
    Grid                        the walls or the food of a maze
    Configuration, AgentState   where Pacman or a ghost is
    GameStateData               all parts of a state at once
    Game                        when each method of an agent is called

The state that your agent is given is a `GameState`, in rlcourse/worlds/pacman/state.py.
"""

import traceback  # noqa: F401
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

# As in the classic project, `from game import *` also gives `traceback` and everything in util.
from rlcourse.classic.util import *  # noqa: F403
from rlcourse.classic.util import nearestPoint

Cell = tuple[int, int]
Position = tuple[float, float]  # a scared ghost can be halfway between two cells

# Called after each move with the agent's index, its action and the state that this led to.
MoveListener = Callable[[int, str, Any], object]

MAX_MOVES = 10_000
_CELLS_PER_WORD = 30


class Agent:
    """Anything that picks actions. In Pacman, index 0 is Pacman and the rest are ghosts."""

    index = 0

    def __init__(self, index: int = 0) -> None:
        self.index = index

    def getAction(self, state: Any) -> Any:
        """Return the action to take in `state`."""
        raise NotImplementedError(f"{type(self).__name__}.getAction")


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
    def getPossibleActions(config: "Configuration", walls: "Grid") -> list[str]:
        """Return the moves that no wall blocks. Between two cells the only way is straight on."""
        if not config.isInteger():
            return [config.direction]
        return list(_open_moves(config.pos, walls))

    @staticmethod
    def getLegalNeighbors(position: Position, walls: "Grid") -> list[Cell]:
        """Return the open cells at most one move from the nearest cell, that one included."""
        return list(_open_moves(position, walls).values())


def _open_moves(position: Position, walls: "Grid") -> dict[str, Cell]:
    x, y = nearestPoint(position)
    moves = {}
    for action, (dx, dy) in VECTORS.items():
        if 0 <= x + dx < walls.width and 0 <= y + dy < walls.height and not walls[x + dx][y + dy]:
            moves[action] = (x + dx, y + dy)
    return moves


class Grid:
    """A rectangle of values. Use it as grid[x][y], with (0, 0) at the bottom left."""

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


class AgentState:
    """Pacman or a ghost. A ghost is scared for `scaredTimer` more of its own moves.

    This is a copy, so changing it has no effect on the game.
    """

    def __init__(self, startConfiguration: Configuration, isPacman: bool) -> None:
        self.start = startConfiguration
        self.configuration = startConfiguration
        self.isPacman = isPacman
        self.scaredTimer = 0

    def getPosition(self) -> Position:
        return self.configuration.pos

    def getDirection(self) -> str:
        return self.configuration.direction

    def copy(self) -> "AgentState":
        twin = AgentState(self.start, self.isPacman)
        twin.configuration, twin.scaredTimer = self.configuration, self.scaredTimer
        return twin

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, AgentState)
            and self.configuration == other.configuration
            and self.scaredTimer == other.scaredTimer
        )

    def __hash__(self) -> int:
        return hash((self.configuration, self.scaredTimer))

    def __repr__(self) -> str:
        name = "Pacman" if self.isPacman else "Ghost"
        return f"<{name} at {self.getPosition()}, heading {self.getDirection()}>"


class GameStateData:
    """All parts of a state at once, as `state.data` gives them. They are copies."""

    def __init__(
        self, score: float, food: Grid, capsules: list[Cell], agents: list[AgentState], layout: Any
    ) -> None:
        self.score = score
        self.food = food
        self.capsules = capsules
        self.agentStates = agents
        self.layout = layout

    def _parts(self) -> tuple[Any, ...]:
        return self.score, self.food, *self.capsules, *self.agentStates

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GameStateData) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash(self._parts())


class Game:
    """One game. Pacman, agent 0, moves first and then each ghost, round after round.

    An agent needs only `getAction(state)`. If it has these methods, they are called too:

        registerInitialState(state)   once, before the first move
        observationFunction(state)    before each of its moves; returns the state to act on
        final(state)                  once, with the last state
    """

    def __init__(self, start: Any, agents: Sequence[Any]) -> None:
        if len(agents) != start.getNumAgents():
            raise ValueError(f"this game needs {start.getNumAgents()} agents, not {len(agents)}")
        self.state = start
        self.agents = agents

    def run(self, max_moves: int = MAX_MOVES, on_move: MoveListener | None = None) -> None:
        """Play until the game is won or lost, or Pacman has had `max_moves` turns."""
        self._announce("registerInitialState")
        self.state = self._take_turns(max_moves, on_move)
        self._announce("final")

    def _announce(self, hook: str) -> None:
        for agent in self.agents:
            if hasattr(agent, hook):
                getattr(agent, hook)(self.state)

    def _take_turns(self, max_moves: int, on_move: MoveListener | None) -> Any:
        turns = [
            (index, getattr(agent, "observationFunction", None), agent.getAction)
            for index, agent in enumerate(self.agents)
        ]
        state = self.state
        # Only whole rounds are played. In a game that is cut short, `final` therefore gets the
        # state that Pacman would have seen next, and a learner's last update is an ordinary one.
        for _ in range(max_moves):
            for index, observe, choose in turns:
                if state.isOver():
                    return state
                action = choose(observe(state) if observe else state)
                state = state.generateSuccessor(index, action)
                if on_move:
                    on_move(index, action, state)
        return state
