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
    ghosts = 0
    for position in state.getGhostPositions():
        if step & maze.spread(maze.cellSet([util.nearestPoint(position)])):
            ghosts += 1

    features = {"bias": 1.0, "#-of-ghosts-1-step-away": ghosts}
    if step & state.foodCells and not ghosts:
        features["eats-food"] = 1.0
    distance = maze.distance(step, state.foodCells)
    if distance is not None:
        features["closest-food"] = distance / (maze.width * maze.height)
    return {name: value / 10 for name, value in features.items()}


class LookaheadExtractor(FeatureExtractor):
    """For Pacman: sees traps before they close, and hunts scared ghosts."""

    def getFeatures(self, state: GameState, action: str) -> util.Counter:
        return util.Counter()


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
