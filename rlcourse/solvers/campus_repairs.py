"""The repairs of the campus's two faulty rewards."""

from rlcourse.worlds.campus import LEFT, RIGHT, STEP_REWARD


def moves_cost_more(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Against jitter: pacing no longer ties with waiting."""
    return STEP_REWARD - 0.01 * (action in (LEFT, RIGHT))


def potential_bonus(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Against hacking: this bonus adds up to the same along every path from a cell."""
    return STEP_REWARD + 0.3 * (old_distance - gamma * new_distance)
