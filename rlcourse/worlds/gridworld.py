"""Gridworld: walk over a slippery floor to a numbered cell, and leave with that reward.

A state is a cell (x, y), with (0, 0) at the bottom left. A move goes where it was meant to with
probability 1 - noise, and slips to either side otherwise. Walking into a wall goes nowhere.
In a numbered cell the only action is 'exit': it pays the number and ends the episode.
"""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from autograder.support.errors import UsageError
from rlcourse.classic.environment import Environment
from rlcourse.classic.mdp import MarkovDecisionProcess, State
from rlcourse.worlds.maps import LAYOUTS, find_map, read_map

Cell = str | float
WALL, START, EMPTY = "#", "S", " "
TERMINAL_STATE = "TERMINAL_STATE"

EXIT = "exit"
MOVES = {"north": (0, 1), "west": (-1, 0), "south": (0, -1), "east": (1, 0)}
DIRECTIONS = tuple(MOVES)
SLIPS = {
    "north": ("west", "east"),
    "south": ("west", "east"),
    "west": ("north", "south"),
    "east": ("north", "south"),
}

MAX_CELLS = 1_000_000


class Grid:
    """The cells, as grid[x][y]. Each is WALL, START, EMPTY or the reward for exiting there."""

    terminalState = TERMINAL_STATE

    def __init__(self, rows: Sequence[Sequence[Cell]]) -> None:
        self.width, self.height = len(rows[0]), len(rows)
        self.data = [list(column) for column in zip(*reversed(rows), strict=True)]

    def __getitem__(self, x: int) -> list[Cell]:
        return self.data[x]


def makeGrid(rows: Sequence[Sequence[Cell]]) -> Grid:
    """Make a grid from rows as they look on paper: the top one first."""
    return Grid(rows)


class Gridworld(MarkovDecisionProcess):
    """The rules of the world."""

    def __init__(self, grid: Grid | Sequence[Sequence[Cell]]) -> None:
        self.grid = grid if isinstance(grid, Grid) else Grid(grid)
        self.noise = 0.2
        self.livingReward = 0.0

    def setNoise(self, noise: float) -> None:
        """Set the probability that a move slips sideways."""
        self.noise = noise

    def setLivingReward(self, reward: float) -> None:
        """Set the reward for every step that is not an exit."""
        self.livingReward = reward

    def getStates(self) -> list[State]:
        cells = [(x, y) for x in range(self.grid.width) for y in range(self.grid.height)]
        return [TERMINAL_STATE, *(cell for cell in cells if self._is_open(*cell))]

    def getStartState(self) -> State:
        for x, column in enumerate(self.grid.data):
            if START in column:
                return x, column.index(START)
        raise ValueError(f"this grid has no start cell {START!r}")

    def isTerminal(self, state: State) -> bool:
        """A numbered cell is not terminal: its reward is only paid on the way out."""
        return bool(state == TERMINAL_STATE)

    def getPossibleActions(self, state: State) -> tuple[str, ...]:
        if state == TERMINAL_STATE:
            return ()
        x, y = state
        return DIRECTIONS if isinstance(self.grid.data[x][y], str) else (EXIT,)

    def getReward(self, state: State, action: str, nextState: State) -> float:
        """The reward depends only on the state that is left."""
        if state == TERMINAL_STATE:
            return 0.0
        x, y = state
        cell = self.grid.data[x][y]
        return self.livingReward if isinstance(cell, str) else cell

    def getTransitionStatesAndProbs(self, state: State, action: str) -> list[tuple[State, float]]:
        legal = self.getPossibleActions(state)
        if action not in legal:
            raise ValueError(f"{action!r} is not legal in {state}; the legal actions are {legal}")
        if action == EXIT:
            return [(TERMINAL_STATE, 1.0)]
        outcomes = {self._move(state, action): 1 - self.noise}
        for side in SLIPS[action]:
            cell = self._move(state, side)
            outcomes[cell] = outcomes.get(cell, 0.0) + self.noise / 2
        return list(outcomes.items())

    def _move(self, state: State, direction: str) -> State:
        dx, dy = MOVES[direction]
        x, y = state[0] + dx, state[1] + dy
        return (x, y) if self._is_open(x, y) else state

    def _is_open(self, x: int, y: int) -> bool:
        grid = self.grid
        return 0 <= x < grid.width and 0 <= y < grid.height and grid.data[x][y] != WALL


class RandomSource(Protocol):
    """The `random` module, a `random.Random` or a numpy generator."""

    def random(self) -> float: ...


class GridworldEnvironment(Environment):
    """A walk through a Gridworld: the rules stay hidden, and `rng` decides when a move slips."""

    def __init__(self, gridWorld: Gridworld, rng: RandomSource | None = None) -> None:
        self.gridWorld = gridWorld
        self.rng: RandomSource = rng or random
        self.reset()

    def reset(self) -> None:
        self.state = self.gridWorld.getStartState()

    def getCurrentState(self) -> State:
        return self.state

    def getPossibleActions(self, state: State) -> tuple[str, ...]:
        return self.gridWorld.getPossibleActions(state)

    def doAction(self, action: str) -> tuple[State, float]:
        self.state, reward = self.getRandomNextState(self.state, action)
        return self.state, reward

    def getRandomNextState(
        self, state: State, action: str, randObj: RandomSource | None = None
    ) -> tuple[State, float]:
        """Draw one outcome of `action` in any state, as (nextState, reward), without moving."""
        draw = (randObj or self.rng).random()
        for nextState, probability in self.gridWorld.getTransitionStatesAndProbs(state, action):  # noqa: B007
            draw -= probability
            if draw < 0:
                break
        return nextState, self.gridWorld.getReward(state, action, nextState)


def load_grid(name: str) -> Gridworld:
    """Load a grid by its name, such as BookGrid, or by the path of a .grid file."""
    return read_grid(find_map("grid", name, ".grid"))


def read_grid(path: Path) -> Gridworld:
    """Read a row per line, top first: `.` is floor, `#` a wall, `S` the start, a number an exit."""
    rows: list[list[Cell]] = []
    for number, line in enumerate(read_map(path), start=1):
        where = f"{path.name}, line {number}"
        words = line.replace("\N{MINUS SIGN}", "-").split()
        if not words:
            continue
        if (len(rows) + 1) * len(words) > MAX_CELLS:
            raise UsageError(f"{path.name} has more than {MAX_CELLS:,} cells")
        rows.append([_read_cell(word, where) for word in words])
        if len(words) != len(rows[0]):
            raise UsageError(
                f"{where} has {len(words)} cells, but the first row has {len(rows[0])}"
            )
    starts = sum(row.count(START) for row in rows)
    if starts != 1:
        raise UsageError(f"{path.name} needs exactly one start cell S, and it has {starts}")
    return Gridworld(rows)


def _read_cell(word: str, where: str) -> Cell:
    symbols = {".": EMPTY, "_": EMPTY, "#": WALL, "S": START, "s": START}
    if word in symbols:
        return symbols[word]
    if not re.fullmatch(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)", word):
        raise UsageError(
            f"{where}: {word[:20]!r} is not a cell; write . # S or a number, with spaces between"
        )
    return float(word) if "." in word else int(word)


def getBookGrid() -> Gridworld:
    """The 4x3 example of Russell and Norvig's textbook."""
    return read_grid(LAYOUTS / "BookGrid.grid")


def getBridgeGrid() -> Gridworld:
    """A small reward next door, and a large one across a narrow bridge."""
    return read_grid(LAYOUTS / "BridgeGrid.grid")


def getCliffGrid() -> Gridworld:
    """A short way along a cliff, and a longer, safer one."""
    return read_grid(LAYOUTS / "CliffGrid.grid")


def getCliffGrid2() -> Gridworld:
    """The cliff again, with a slightly smaller reward right beside the start."""
    return read_grid(LAYOUTS / "CliffGrid2.grid")


def getDiscountGrid() -> Gridworld:
    """A near exit and a far one, each with a risky way and a safe way to it."""
    return read_grid(LAYOUTS / "DiscountGrid.grid")


def getMazeGrid() -> Gridworld:
    """One reward at the end of a winding corridor."""
    return read_grid(LAYOUTS / "MazeGrid.grid")
