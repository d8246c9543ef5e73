"""Q-values laid out as grids, for the HTML report."""

from collections.abc import Mapping

from learners import Learner, Pair

from autograder.results import Grids
from rlcourse.worlds.gridworld import Gridworld

ARROWS = {"north": "↑", "west": "←", "south": "↓", "east": "→", "exit": "exit"}


def q_grids(world: Gridworld, learner: Learner, corrections: Mapping[Pair, float]) -> Grids:
    """Draw the agent's Q-values as they should be, given the corrections, and as they are."""
    pairs = [(state, a) for state in world.getStates() for a in world.getPossibleActions(state)]
    actual = dict(zip(pairs, learner.q_values(pairs), strict=True))
    return Grids(_draw(world, {**actual, **corrections}), _draw(world, actual))


def _draw(world: Gridworld, values: Mapping[Pair, float]) -> list[list[str]]:
    def cell(x: int, y: int) -> str:
        actions = [action for action in ARROWS if ((x, y), action) in values]
        return "\n".join(f"{ARROWS[action]} {values[(x, y), action]:.5g}" for action in actions)

    width, height = world.grid.width, world.grid.height
    return [[cell(x, y) for x in range(width)] for y in reversed(range(height))]
