"""Feature extractors: ways to describe a state and an action by a few named numbers.

To write your own, extend FeatureExtractor in a file of yours, and run it with
`-a extractor=yourFile.py:YourClass`. Keep each feature between about -1 and 1: larger ones make
the weights overshoot and diverge.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from rlcourse.classic import util
from rlcourse.classic.game import Actions, Cell, Directions, Grid

__all__ = [
    "Actions",
    "CoordinateExtractor",
    "Directions",
    "FeatureExtractor",
    "IdentityExtractor",
    "LookaheadExtractor",
    "SimpleExtractor",
    "cached",
    "closestFood",
    "util",
]

GameState = Any  # see rlcourse/worlds/pacman/state.py for all that you can ask of one
GetFeatures = Callable[[Any, GameState, str], util.Counter]

HORIZON = 10  # how many moves LookaheadExtractor looks ahead


def cached(getFeatures: GetFeatures) -> GetFeatures:
    """Reuse recent answers, since an agent asks the same question several times in a row.

    This only saves time. Your own extractor works without it.
    """
    recent: dict[tuple[int, int, str], tuple[util.Counter, Any, GameState]] = {}

    @wraps(getFeatures)
    def copy_of_features(self: Any, state: GameState, action: str) -> util.Counter:
        question = id(self), id(state), action
        entry = recent.get(question)
        if entry is None:
            if len(recent) >= 64:
                recent.clear()
            # The entry keeps the extractor and the state, so no other object can get their ids.
            entry = recent[question] = getFeatures(self, state, action), self, state
        return util.Counter(entry[0])

    return copy_of_features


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
    closest-food              the moves from there to a pellet, divided by the maze's area
    """

    @cached
    def getFeatures(self, state: "GameState", action: str) -> util.Counter:
        cell = state.getCellAfter(action)
        ghosts = state.countGhostsNear(cell)
        distance = state.getFoodDistance(cell)

        features = util.Counter()
        features["bias"] = 1 / 10
        features["#-of-ghosts-1-step-away"] = ghosts / 10
        if distance == 0 and ghosts == 0:
            features["eats-food"] = 1 / 10
        if distance is not None:
            features["closest-food"] = distance / state.getMazeArea() / 10
        return features


class LookaheadExtractor(FeatureExtractor):
    """For Pacman: sees a trap before it closes, and hunts scared ghosts. Also divided by 10.

    bias         always 1
    ghost-next   1 if a dangerous ghost is on the cell that he steps into, or can step there
    trapped      above 0 if the ghosts could cut off every way out; the sooner, the nearer to 1
    near-food    1 / (1 + the moves from that cell to a pellet)
    near-prey    the same for a scared ghost that he has time to catch

    Distances go through the maze. A move into a trap does not get the last two features, so that
    food never makes a trap look good.
    """

    @cached
    def getFeatures(self, state: "GameState", action: str) -> util.Counter:
        cell = state.getCellAfter(action)
        safe_moves = state.generatePacmanSuccessor(action).countSafeMoves(HORIZON)

        features = util.Counter()
        features["bias"] = 1 / 10
        if safe_moves < HORIZON:
            features["ghost-next"] = 1 / 10 if safe_moves == 0 else 0.0
            features["trapped"] = (1 - safe_moves / HORIZON) / 10
        else:
            to_food = state.getFoodDistance(cell)
            if to_food is not None:
                features["near-food"] = 1 / (1 + to_food) / 10
            to_prey = _closest_prey(state, cell)
            if to_prey is not None:
                features["near-prey"] = 1 / (1 + to_prey) / 10
        return features


def _closest_prey(state: GameState, cell: Cell) -> int | None:
    """Return the distance to the nearest ghost that Pacman can reach while it is still scared."""
    distances = []
    for position, timer in zip(state.getGhostPositions(), state.getScaredTimers(), strict=True):
        if timer > 0:
            distance = state.getMazeDistance(cell, position)
            if distance is not None and 2 * distance < timer:  # it runs away at half speed
                distances.append(distance)
    return min(distances, default=None)


def closestFood(pos: Cell, food: Grid, walls: Grid) -> int | None:
    """Return the fewest moves from `pos` to a pellet, or None if none can be reached.

    This is a breadth-first search. `state.getFoodDistance(pos)` gives the same answer faster.
    """
    start = util.nearestPoint(pos)
    distances = {start: 0}
    queue = util.Queue()
    queue.push(start)
    while not queue.isEmpty():
        x, y = cell = queue.pop()
        if food[x][y]:
            return distances[cell]
        for neighbor in Actions.getLegalNeighbors(cell, walls):
            if neighbor not in distances:
                distances[neighbor] = distances[cell] + 1
                queue.push(neighbor)
    return None
