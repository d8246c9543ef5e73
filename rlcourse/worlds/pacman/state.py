"""The state of a game of Pacman: what an agent can ask of it, and how a move is scored."""

from functools import lru_cache
from operator import or_
from typing import Any

from rlcourse.classic.directions import Cell, Configuration, Position
from rlcourse.classic.grid import Grid
from rlcourse.classic.maze import CellSet, Maze
from rlcourse.classic.snapshots import AgentState, GameStateData
from rlcourse.worlds.pacman.layout import Layout
from rlcourse.worlds.pacman.pieces import Ghost, Pacman, Piece, forecast
from rlcourse.worlds.pacman.text import draw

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
    )

    def __init__(
        self,
        layout: Layout,
        pacman: Pacman,
        ghosts: tuple[Ghost, ...],
        food: CellSet,
        capsules: CellSet,
        score: float = 0.0,
        status: int = PLAYING,
    ) -> None:
        self._layout = layout
        self._pacman = pacman
        self._ghosts = ghosts
        self._food = food
        self._capsules = capsules
        self._score = score
        self._status = status
        self._hash = 0

    @classmethod
    def initial(cls, layout: Layout, max_ghosts: int = 4) -> "GameState":
        """Return the state that a game on `layout` starts in."""
        ghosts = layout.ghostStarts[:max_ghosts]
        return cls(layout, layout.pacmanStart, ghosts, layout.foodCells, layout.capsuleCells)

    # Moves

    def getLegalActions(self, agentIndex: int = 0) -> list[str]:
        """Return the moves open to an agent. Once the game is over there are none."""
        if self._status != PLAYING:
            return []
        return [*(self._ghost(agentIndex) if agentIndex else self._pacman).moves]

    def getLegalPacmanActions(self) -> list[str]:
        return self.getLegalActions(0)

    def generateSuccessor(self, agentIndex: int, action: str) -> "GameState":
        """Return the state after one agent's move."""
        if self._status != PLAYING:
            raise IllegalMove("the game is over, so no move is legal")
        try:
            if agentIndex == 0:
                return self._after_pacman(self._pacman.moves[action])
            return self._after_ghost(agentIndex - 1, self._ghost(agentIndex).moves[action])
        except (KeyError, TypeError):
            who = f"Ghost {agentIndex}" if agentIndex else "Pacman"
            legal = ", ".join(self.getLegalActions(agentIndex))
            raise IllegalMove(f"{who} chose {action!r}, but the legal moves are {legal}") from None

    def generatePacmanSuccessor(self, action: str) -> "GameState":
        return self.generateSuccessor(0, action)

    def _after_pacman(self, pacman: Pacman) -> "GameState":
        ghosts, food, capsules = self._ghosts, self._food, self._capsules
        score, status = self._score - TIME_PENALTY, PLAYING
        here = 1 << pacman.cell
        if food & here:
            food ^= here
            score += PELLET_REWARD
            if not food:
                score, status = score + WIN_REWARD, WON
        elif capsules & here:
            capsules ^= here
            ghosts = tuple(ghost.scared for ghost in ghosts)

        state = _shared_state(self._layout, pacman, ghosts, food, capsules, score, status)
        for slot, ghost in enumerate(ghosts):
            if pacman.cell in ghost.touches:
                state = state._after_collision(slot)
        return state

    def _after_ghost(self, slot: int, ghost: Ghost) -> "GameState":
        state = self._with_ghost(slot, ghost, self._score, PLAYING)
        return state._after_collision(slot) if self._pacman.cell in ghost.touches else state

    def _after_collision(self, slot: int) -> "GameState":
        ghost, home = self._ghosts[slot], self._layout.ghostStarts[slot]
        if ghost.timer:
            return self._with_ghost(slot, home, self._score + GHOST_REWARD, self._status)
        if self._status == PLAYING:
            return self._with_ghost(slot, ghost, self._score - DEATH_PENALTY, LOST)
        return self  # the last pellet wins even with a ghost on it, and Pacman dies only once

    def _with_ghost(self, slot: int, ghost: Ghost, score: float, status: int) -> "GameState":
        ghosts = list(self._ghosts)
        ghosts[slot] = ghost
        return _shared_state(
            self._layout, self._pacman, tuple(ghosts), self._food, self._capsules, score, status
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
        return divmod(self._pacman.cell, self._pacman.maze.height)

    def getGhostPosition(self, agentIndex: int) -> Position:
        """Return a ghost's (x, y). A scared ghost can be between cells, at (2.5, 1) say."""
        return self._ghost(agentIndex).position

    def getGhostPositions(self) -> list[Position]:
        return [ghost.position for ghost in self._ghosts]

    def getScaredTimers(self) -> list[int]:
        """Return how many more of its own moves each ghost stays scared for."""
        return [ghost.timer for ghost in self._ghosts]

    def getPacmanState(self) -> AgentState:
        return _snapshot(self._pacman, self._layout.pacmanStart)

    def getGhostState(self, agentIndex: int) -> AgentState:
        return _snapshot(self._ghost(agentIndex), self._layout.ghostStarts[agentIndex - 1])

    def getGhostStates(self) -> list[AgentState]:
        return list(map(_snapshot, self._ghosts, self._layout.ghostStarts))

    def _ghost(self, agentIndex: int) -> Ghost:
        if not 1 <= agentIndex <= len(self._ghosts):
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

    def getCapsules(self) -> list[Cell]:
        return self.maze.cellList(self._capsules)

    @property
    def data(self) -> GameStateData:
        agents = [self.getPacmanState(), *self.getGhostStates()]
        return GameStateData(self._score, self.getFood(), self.getCapsules(), agents, self._layout)

    # The board again, as the sets of cells in maze.py. Fast feature extractors use these.

    @property
    def maze(self) -> Maze:
        return self._pacman.maze

    @property
    def foodCells(self) -> CellSet:
        return self._food

    @property
    def capsuleCells(self) -> CellSet:
        return self._capsules

    def getGhostCells(self) -> list[CellSet]:
        """Return the cell nearest to each ghost, as a set of one."""
        return [1 << ghost.cell for ghost in self._ghosts]

    def getThreats(self, moves: int) -> list[CellSet]:
        """Return where a dangerous ghost could be after each ghost's next 1, 2, ... moves."""
        threats = [0] * moves
        for ghost in self._ghosts:
            if ghost.timer <= moves:
                threats = list(map(or_, threats, forecast(ghost, moves)))
        return threats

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
            and self._food == other._food
            and self._capsules == other._capsules
        )

    def __hash__(self) -> int:
        if not self._hash:
            pieces = [piece.fingerprint for piece in (self._pacman, *self._ghosts)]
            self._hash = hash((self._score, self._food, self._capsules, *pieces))
        return self._hash

    def __str__(self) -> str:
        return draw(self.data)


# A state that comes up again is the same object again, which a Q-table finds without comparing.
_shared_state = lru_cache(maxsize=8192)(GameState)


def _snapshot(piece: Piece, start: Piece) -> AgentState:
    agent = AgentState(Configuration(start.position, start.heading), isinstance(piece, Pacman))
    agent.configuration = Configuration(piece.position, piece.heading)
    agent.scaredTimer = piece.timer
    return agent
