"""Feature extractors: ways to describe a state and an action by a few named numbers.

To write your own, extend FeatureExtractor in a file of yours, and run it with
`-a extractor=yourFile.py:YourClass`. Keep each feature between about -1 and 1: larger ones make
the weights overshoot and diverge.
"""

from functools import lru_cache
from typing import Any

from rlcourse.classic import util
from rlcourse.classic.directions import VECTORS, Actions, Cell, Directions
from rlcourse.classic.grid import Grid
from rlcourse.classic.maze import CellSet, Maze

__all__ = [
    "Actions",
    "CoordinateExtractor",
    "Directions",
    "FeatureExtractor",
    "IdentityExtractor",
    "LookaheadExtractor",
    "SimpleExtractor",
    "closestFood",
    "util",
]

GameState = Any  # a pacman.GameState

HORIZON = 10  # how many moves LookaheadExtractor looks ahead

# An agent asks about the same state and action several times within a move or two.
_remember_recent = lru_cache(maxsize=32)


class FeatureExtractor:
    def getFeatures(self, state: Any, action: Any) -> util.Counter:
        """Return a new Counter from each feature's name to its value. A missing feature is 0."""
        raise NotImplementedError(f"{type(self).__name__}.getFeatures")


class IdentityExtractor(FeatureExtractor):
    """One feature for each pair of a state and an action, which makes the weights a Q-table."""

    def getFeatures(self, state: Any, action: Any) -> util.Counter:
        features = util.Counter()
        features[state, action] = 1.0
        return features


class CoordinateExtractor(FeatureExtractor):
    """For Gridworld: one feature each for the cell, its column, its row and the action."""

    def getFeatures(self, state: Any, action: Any) -> util.Counter:
        names = (state, f"x={state[0]}", f"y={state[1]}", f"action={action}")
        return util.Counter(dict.fromkeys(names, 1.0))


class SimpleExtractor(FeatureExtractor):
    """For Pacman: what the cell that he steps into is like. Every value is divided by 10.

    bias                      always 1
    #-of-ghosts-1-step-away   how many ghosts, scared or not, are on that cell or next to it
    eats-food                 1 if it holds a pellet and there is no such ghost
    closest-food              the moves from there to a pellet, over the maze's area
    """

    def getFeatures(self, state: GameState, action: str) -> util.Counter:
        return util.Counter(_simple_features(state, action))


@_remember_recent
def _simple_features(state: GameState, action: str) -> dict[str, float]:
    maze: Maze = state.maze
    step = _cell_after(state, action)
    nearby = maze.spread(step & maze.openCells)  # no ghost can step into a wall
    ghosts = len([ghost for ghost in state.getGhostCells() if ghost & nearby])

    features = {"bias": 1 / 10, "#-of-ghosts-1-step-away": ghosts / 10}
    distance = maze.distance(step, state.foodCells)
    if distance == 0 and not ghosts:
        features["eats-food"] = 1 / 10
    if distance is not None:
        features["closest-food"] = distance / (maze.width * maze.height) / 10
    return features


class LookaheadExtractor(FeatureExtractor):
    """For Pacman: sees a trap before it closes, and hunts scared ghosts. Also divided by 10.

    bias         always 1
    ghost-next   1 if a dangerous ghost is on the cell that he steps into, or can step there
    trapped      above 0 if the ghosts could cut off every way out; the sooner, the nearer to 1
    near-food    1 / (1 + the moves from that cell to a pellet)
    near-prey    the same for a scared ghost that he has time to catch

    Distances go through the maze. The last two are left out of a move into a trap, so that no
    bait can outweigh it.
    """

    def getFeatures(self, state: GameState, action: str) -> util.Counter:
        return util.Counter(_lookahead_features(state, action))


@_remember_recent
def _lookahead_features(state: GameState, action: str) -> dict[str, float]:
    maze: Maze = state.maze
    step = _cell_after(state, action)
    safe_moves = _safe_moves(state.generatePacmanSuccessor(action), step)

    features = {"bias": 1.0}
    if safe_moves < HORIZON:
        features["ghost-next"] = 1.0 if safe_moves == 0 else 0.0
        features["trapped"] = 1 - safe_moves / HORIZON
    else:
        to_food = maze.distance(step, state.foodCells)
        if to_food is not None:
            features["near-food"] = 1 / (1 + to_food)
        if to_prey := _moves_to_prey(state, step):
            features["near-prey"] = 1 / (1 + min(to_prey))
    return {name: value / 10 for name, value in features.items()}


def _moves_to_prey(state: GameState, pacman: CellSet) -> list[int]:
    """Return the distance to each ghost that would still be scared if it fled at half speed."""
    maze: Maze = state.maze
    distances = []
    for ghost, timer in zip(state.getGhostCells(), state.getScaredTimers(), strict=True):
        if timer:
            distance = maze.distance(pacman, ghost)
            if distance is not None and 2 * distance < timer:
                distances.append(distance)
    return distances


def _safe_moves(state: GameState, pacman: CellSet) -> int:
    """Return how many of the ghosts' moves Pacman can be sure to outlive, up to HORIZON.

    It is a race. His possible cells spread by a step each turn, and lose those that a ghost
    could have reached. Ghosts cannot turn back, so the way behind one is safe.
    """
    if state.isOver():
        return HORIZON if state.isWin() else 0
    maze: Maze = state.maze
    for moves, threatened in enumerate(state.getThreats(HORIZON)):
        pacman &= ~threatened
        if not pacman:
            return moves
        pacman = maze.spread(pacman) & ~threatened
        if pacman & state.capsuleCells:
            break
    return HORIZON


def _cell_after(state: GameState, action: str) -> CellSet:
    """Return the cell that Pacman steps into, as a set of one."""
    x, y = state.getPacmanPosition()
    dx, dy = VECTORS[action]
    maze: Maze = state.maze
    return 1 << maze.number((x + dx, y + dy))


def closestFood(pos: Cell, food: Grid, walls: Grid) -> int | None:
    """Return the fewest moves from `pos` to a pellet, or None if none can be reached."""
    layer = {util.nearestPoint(pos)}
    seen = set(layer)
    moves = 0
    while layer:
        if any(food[x][y] for x, y in layer):
            return moves
        layer = {near for cell in layer for near in Actions.getLegalNeighbors(cell, walls)} - seen
        seen |= layer
        moves += 1
    return None
