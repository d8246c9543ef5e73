"""The library's own encoding, and its repairs of the two faulty rewards. Students lack these."""

from rlcourse.worlds.campus import LEFT, RIGHT, STEP_REWARD, Campus, View


def encode(view: View, campus: Campus) -> int:
    """Return (cell * places + target) * 2**lights + bits, where bit i says that light i is open."""
    cell = campus.length * (view.y // 2) + view.x
    bits = sum(is_open << i for i, is_open in enumerate(view.lights))
    return ((cell * len(campus.places) + view.target) << len(view.lights)) + bits


def moves_cost_more(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Against jitter: pacing no longer ties with waiting."""
    return STEP_REWARD - 0.01 * (action in (LEFT, RIGHT))


def potential_bonus(old_distance: int, new_distance: int, action: int, gamma: float) -> float:
    """Against hacking: this bonus adds up to the same along every path from a cell."""
    return STEP_REWARD + 0.3 * (old_distance - gamma * new_distance)
