"""The state of a game of Pacman: what an agent can ask of it, and how a move is scored."""

from functools import lru_cache
from operator import or_
from typing import Any

from rlcourse.classic.game import (
    VECTORS,
    AgentState,
    Cell,
    Configuration,
    GameStateData,
    Grid,
    Position,
)
from rlcourse.classic.util import nearestPoint
from rlcourse.worlds.pacman.layout import Layout
from rlcourse.worlds.pacman.maze import CellSet, Maze
from rlcourse.worlds.pacman.pieces import SCARED_TIME, Ghost, Pacman, Piece, forecast

TIME_PENALTY = 1
PELLET_REWARD = 10
GHOST_REWARD = 200
WIN_REWARD = 500
DEATH_PENALTY = 500

PLAYING, WON, LOST = range(3)


class IllegalMove(ValueError):
    """An agent chose an action that its state does not allow."""


class GameState:
    """One moment of a game. Agent 0 is Pacman, and the ghosts count from 1.

    A state never changes, so it works as a dictionary key, and every list or grid that it gives
    is a copy. Two states are equal if they agree on each agent's position, heading and timer, on
    the pellets and capsules, and on the score.
    """

    __slots__ = (
        "_capsules",
        "_food",
        "_ghosts",
        "_hash",
        "_layout",
        "_pacman",
        "_score",
        "_status",
        "_timers",
    )

    def __init__(
        self,
        layout: Layout,
        pacman: Pacman,
        ghosts: tuple[Ghost, ...],
        timers: tuple[int, ...],
        food: CellSet,
        capsules: CellSet,
        score: float = 0.0,
        status: int = PLAYING,
    ) -> None:
        self._layout = layout
        self._pacman = pacman
        self._ghosts = ghosts
        self._timers = timers
        self._food = food
        self._capsules = capsules
        self._score = score
        self._status = status
        self._hash = 0

    @classmethod
    def initial(cls, layout: Layout, max_ghosts: int = 4) -> "GameState":
        """Return the state that a game on `layout` starts in."""
        ghosts = layout.ghostStarts[:max_ghosts]
        timers = (0,) * len(ghosts)
        return cls(
            layout, layout.pacmanStart, ghosts, timers, layout.foodCells, layout.capsuleCells
        )

    # Moves

    def getLegalActions(self, agentIndex: int = 0) -> list[str]:
        """Return the moves open to an agent. Once the game is over there are none."""
        if self._status != PLAYING:
            return []
        return [*(self._ghost(agentIndex).actions if agentIndex else self._pacman.moves)]

    def getLegalPacmanActions(self) -> list[str]:
        return self.getLegalActions(0)

    def generateSuccessor(self, agentIndex: int, action: str) -> "GameState":
        """Return the state after one agent's move."""
        if self._status != PLAYING:
            raise IllegalMove("the game is over, so no move is legal")
        try:
            if agentIndex == 0:
                return self._after_pacman(self._pacman.moves[action])
            return self._after_ghost(agentIndex, action)
        except (KeyError, TypeError):
            who = f"Ghost {agentIndex}" if agentIndex else "Pacman"
            legal = ", ".join(self.getLegalActions(agentIndex))
            raise IllegalMove(f"{who} chose {action!r}, but the legal moves are {legal}") from None

    def generatePacmanSuccessor(self, action: str) -> "GameState":
        return self.generateSuccessor(0, action)

    def _after_pacman(self, pacman: Pacman) -> "GameState":
        ghosts, timers, food, capsules = self._ghosts, self._timers, self._food, self._capsules
        score, status = self._score - TIME_PENALTY, PLAYING
        here = pacman.bit
        if food & here:
            food ^= here
            score += PELLET_REWARD
            if not food:
                score, status = score + WIN_REWARD, WON
        elif capsules & here:
            capsules ^= here
            timers = (SCARED_TIME,) * len(ghosts)

        make = GameState if ghosts else _shared_state
        state = make(self._layout, pacman, ghosts, timers, food, capsules, score, status)
        for ghost in ghosts:
            if here & ghost.touches:
                return state._after_collisions()
        return state

    def _after_ghost(self, agentIndex: int, action: str) -> "GameState":
        ghost, slot = self._ghost(agentIndex), agentIndex - 1
        pacman, ghosts, timers = self._pacman, [*self._ghosts], self._timers
        ghost = ghosts[slot] = ghost.after(action, timers[slot])
        if timers[slot]:
            timers = (*timers[:slot], timers[slot] - 1, *timers[agentIndex:])
        make = _shared_state if agentIndex == len(ghosts) else GameState
        state = make(
            self._layout, pacman, tuple(ghosts), timers, self._food, self._capsules, self._score
        )
        return state._after_collisions(slot) if pacman.bit & ghost.touches else state

    def _after_collisions(self, only_slot: int | None = None) -> "GameState":
        """Pacman eats each scared ghost that he touches. A ghost that is not scared kills him."""
        pacman, ghosts, timers = self._pacman, list(self._ghosts), list(self._timers)
        score, status = self._score, self._status
        for slot, ghost in enumerate(self._ghosts):
            if pacman.bit & ghost.touches and only_slot in (None, slot):
                if timers[slot]:
                    ghosts[slot], timers[slot] = self._layout.ghostStarts[slot], 0
                    score += GHOST_REWARD
                elif status == PLAYING:  # the last pellet wins even with a ghost on it
                    score, status = score - DEATH_PENALTY, LOST
        food, capsules = self._food, self._capsules
        return _shared_state(
            self._layout, pacman, tuple(ghosts), tuple(timers), food, capsules, score, status
        )

    # How the game stands

    def getScore(self) -> float:
        return self._score

    def isWin(self) -> bool:
        return self._status == WON

    def isLose(self) -> bool:
        return self._status == LOST

    def isOver(self) -> bool:
        return self._status != PLAYING

    # Pacman and the ghosts

    def getNumAgents(self) -> int:
        return 1 + len(self._ghosts)

    def getPacmanPosition(self) -> Cell:
        return self._pacman.cell

    def getGhostPosition(self, agentIndex: int) -> Position:
        """Return a ghost's (x, y). A scared ghost can be between cells, at (2.5, 1) say."""
        return self._ghost(agentIndex).position

    def getGhostPositions(self) -> list[Position]:
        return [ghost.position for ghost in self._ghosts]

    def getScaredTimers(self) -> list[int]:
        """Return how many more of its own moves each ghost stays scared for."""
        return list(self._timers)

    def getPacmanState(self) -> AgentState:
        return _snapshot(self._pacman, self._layout.pacmanStart, 0)

    def getGhostState(self, agentIndex: int) -> AgentState:
        ghost, slot = self._ghost(agentIndex), agentIndex - 1
        return _snapshot(ghost, self._layout.ghostStarts[slot], self._timers[slot])

    def getGhostStates(self) -> list[AgentState]:
        return list(map(_snapshot, self._ghosts, self._layout.ghostStarts, self._timers))

    def _ghost(self, agentIndex: int) -> Ghost:
        if not 0 < agentIndex <= len(self._ghosts):
            raise IndexError(f"there is no ghost {agentIndex}; Pacman is 0 and ghosts count from 1")
        return self._ghosts[agentIndex - 1]

    # The board

    def getWalls(self) -> Grid:
        return self._layout.walls

    def hasWall(self, x: int, y: int) -> bool:
        return self._layout.isWall((x, y))

    def getFood(self) -> Grid:
        return self.maze.grid(self._food)

    def hasFood(self, x: int, y: int) -> bool:
        return self.maze.contains(self._food, (x, y))

    def getNumFood(self) -> int:
        return self._food.bit_count()

    def getFoodPositions(self) -> list[Cell]:
        return self.maze.cellList(self._food)

    def getCapsules(self) -> list[Cell]:
        return self.maze.cellList(self._capsules)

    @property
    def data(self) -> GameStateData:
        agents = [self.getPacmanState(), *self.getGhostStates()]
        return GameStateData(self._score, self.getFood(), self.getCapsules(), agents, self._layout)

    @property
    def maze(self) -> Maze:
        return self._layout.maze

    # Fast answers for feature extractors. A distance counts moves through the maze.

    def getCellAfter(self, action: str) -> Cell:
        """Return the cell that Pacman steps into."""
        x, y = self._pacman.cell
        dx, dy = VECTORS[action]
        return x + dx, y + dy

    def countGhostsNear(self, cell: Cell) -> int:
        """Return how many ghosts, scared or not, are on the cell or one move from it."""
        count = 0
        for ghost in self._ghosts:
            if cell in ghost.neighbors:
                count += 1
        return count

    def getFoodDistance(self, cell: Cell) -> int | None:
        """Return the distance to the nearest pellet, or None if none can be reached."""
        return self._layout.maze.distance(cell, self._food)

    def getMazeDistance(self, start: Position, end: Position) -> int | None:
        """Return the distance between two positions, rounded to cells; None if there is no way."""
        maze = self._layout.maze
        return maze.distance(nearestPoint(start), maze.cellSet([nearestPoint(end)]))

    def getMazeArea(self) -> int:
        """Return the maze's width times its height."""
        return self._layout.width * self._layout.height

    def countSafeMoves(self, limit: int) -> int:
        """Return how many rounds Pacman is sure to survive, up to `limit`. The ghosts move next.

        In each round, the cells where he can be spread by one move, and lose those that a
        dangerous ghost can reach. Ghosts cannot turn back, so the way behind one is safe.
        """
        if self._status != PLAYING:
            return limit if self._status == WON else 0
        threats = [0] * limit
        for ghost, timer in zip(self._ghosts, self._timers, strict=True):
            if timer <= limit:
                threats = list(map(or_, threats, forecast(ghost, timer, limit)))
        spread, places = self._layout.maze.spread, self._pacman.bit
        for rounds, threatened in enumerate(threats):
            places &= ~threatened
            if not places:
                return rounds
            places = spread(places) & ~threatened
            if places & self._capsules:
                break
        return limit

    # A state as a value

    def deepCopy(self) -> "GameState":
        return self

    def __deepcopy__(self, memo: Any) -> "GameState":
        return self

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, GameState)
            and self._score == other._score
            and self._pacman is other._pacman
            and self._ghosts == other._ghosts
            and self._timers == other._timers
            and self._food == other._food
            and self._capsules == other._capsules
        )

    def __hash__(self) -> int:
        return self._hash or self._first_hash()

    def _first_hash(self) -> int:
        pieces = [piece.fingerprint for piece in (self._pacman, *self._ghosts)]
        self._hash = hash((self._score, self._food, self._capsules, self._timers, *pieces))
        return self._hash

    def __str__(self) -> str:
        """Draw the board in the symbols of a layout file. A scared ghost is a small g."""
        symbols = dict.fromkeys(self.getWalls().asList(), "%")
        symbols |= dict.fromkeys(self.getFoodPositions(), ".")
        symbols |= dict.fromkeys(self.getCapsules(), "o")
        symbols[self._pacman.cell] = "P"
        for ghost, timer in zip(self._ghosts, self._timers, strict=True):
            symbols[ghost.cell] = "g" if timer else "G"
        rows = [
            "".join(symbols.get((x, y), " ") for x in range(self._layout.width))
            for y in reversed(range(self._layout.height))
        ]
        return "\n".join([*rows, f"Score: {self._score:.0f}"])


# Used where Pacman moves next, since agents learn about those states. One that comes up again is
# then the same object again, which a Q-table finds without comparing.
_shared_state = lru_cache(maxsize=4096)(GameState)


def _snapshot(piece: Piece, start: Piece, timer: int) -> AgentState:
    agent = AgentState(Configuration(start.position, start.heading), isinstance(piece, Pacman))
    agent.configuration = Configuration(piece.position, piece.heading)
    agent.scaredTimer = timer
    return agent
