"""The public rules again, on data drawn from the hidden seed and with another crowd."""

import pytest
from test_crowd_q1 import (
    test_many_agents,
    test_moving_obstacles,
    test_obstacle_rows,
    test_pair_row,
    test_pairs_within_reach,
    test_wall_rows,
)
from test_crowd_q2 import test_forces, test_nearest_velocities, test_pressures, test_weights
from test_crowd_q3 import (
    test_crowd_leaves,
    test_head_on,
    test_known_answers,
    test_large_step,
    test_no_contact_is_missed,
    test_packed_crowd,
    test_step_pressures,
)


@pytest.fixture
def lattice(rng):
    left, bottom = rng.uniform(0.6, 0.64), rng.uniform(0.25, 0.3)
    return [(left + 0.05 * i, bottom + 0.06 * j) for i in range(3) for j in range(8)]
