"""A floor plan as a finite MDP: every step costs 1 until the goal, and a move may slip.

Its moves are those of the maze lab, whose download leaves this file out.
"""

import numpy as np
from numpy.typing import NDArray

from rlcourse.solvers.mdp import FiniteMDP
from rlcourse.worlds.floor import GOAL, MOVES, OPEN, START, WALL, Floor

# For each action: itself, and the two at right angles to it.
_OUTCOMES = [(action, (action + 1) % 4, (action - 1) % 4) for action in range(4)]


def floor_mdp(floor: Floor, slip: float, discount: float) -> FiniteMDP:
    """`slip` is the probability of each sideways move. Walls are states too, and are terminal."""
    terminal = (floor.mask(WALL) | floor.mask(GOAL)).ravel()
    next_states = successors(floor)[:, _OUTCOMES]
    next_states[terminal] = -1
    rewards = np.where(terminal, 0.0, -1.0)[:, None]
    return FiniteMDP.from_outcomes(next_states, (1 - 2 * slip, slip, slip), rewards, discount)


def successors(floor: Floor) -> NDArray[np.int32]:
    """Return the state that each action leads to, as states x 4. A blocked move stays put."""
    states = np.arange(floor.height * floor.width, dtype=np.int32).reshape(floor.height, -1)
    framed = np.pad(np.where(floor.mask(WALL), -1, states), 1, constant_values=-1)
    ahead = [np.roll(framed, (-down, -right), (0, 1))[1:-1, 1:-1] for down, right in MOVES]
    return np.stack([np.where(each < 0, states, each).ravel() for each in ahead], axis=1)


def open_floor(size: int) -> Floor:
    """Return a square without walls, with the start and the goal in opposite corners."""
    edge = OPEN * (size - 1)
    return Floor((START + edge, *[OPEN * size] * (size - 2), edge + GOAL), f"{size}x{size}")
