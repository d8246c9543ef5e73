"""A floor plan as a finite MDP: every step costs 1 until the goal, and a move may slip."""

import numpy as np

from rlcourse.solvers.mdp import FiniteMDP
from rlcourse.worlds.floor import GOAL, OPEN, START, WALL, Floor

# For each action: itself, and the two at right angles to it.
_OUTCOMES = [(action, (action + 1) % 4, (action - 1) % 4) for action in range(4)]


def floor_mdp(floor: Floor, slip: float, discount: float) -> FiniteMDP:
    """`slip` is the probability of each sideways move. Walls are states too, and are terminal."""
    terminal = (floor.mask(WALL) | floor.mask(GOAL)).ravel()
    next_states = floor.successors()[:, _OUTCOMES]
    next_states[terminal] = -1
    rewards = np.where(terminal, 0.0, -1.0)[:, None]
    return FiniteMDP.from_outcomes(next_states, (1 - 2 * slip, slip, slip), rewards, discount)


def open_floor(size: int) -> Floor:
    """Return a square without walls, with the start and the goal in opposite corners."""
    edge = OPEN * (size - 1)
    return Floor((START + edge, *[OPEN * size] * (size - 2), edge + GOAL), f"{size}x{size}")
