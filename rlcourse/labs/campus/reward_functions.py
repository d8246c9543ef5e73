"""Rewards for the campus: the plain one, two that get hacked, and any of them as a table."""

from functools import cache

import numpy as np

from rlcourse.worlds.campus import ACTIONS, STEP_REWARD, Campus, Floats, Reward

GAMMA = 0.95


def plain(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Every step costs the same."""
    return STEP_REWARD


def small_tip(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Pays for getting nearer, and asks nothing back for going away: the walker paces."""
    return STEP_REWARD + 0.1 * (new_distance < old_distance)


def big_tip(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Pays so much for getting nearer that the walker never arrives."""
    return STEP_REWARD + 0.3 * (new_distance < old_distance)


def reward_table(campus: Campus, reward: Reward, gamma: float = GAMMA) -> Floats:
    """Return [cell, target, action, whether the walker moved] -> reward.

    `reward` is asked once about each step that can happen, and about no other.
    """
    ask = cache(reward)
    distances = campus.distances.tolist()
    table = np.zeros((*campus.distances.shape, len(ACTIONS), 2))
    for cell, moves in enumerate(campus.moves):
        for action in ACTIONS:
            for new_cell in set(moves[:, action].tolist()):
                table[cell, :, action, int(new_cell != cell)] = [
                    ask(old, new, action, gamma) if old else 0.0
                    for old, new in zip(distances[cell], distances[new_cell], strict=True)
                ]
    return table
