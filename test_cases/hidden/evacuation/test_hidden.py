"""The public rules again, on data drawn from the hidden seed and in rooms of another size."""

import pytest
from test_q1_field import (
    test_long_way,
    test_nearest_exit,
    test_no_way_out,
    test_open_room,
    test_way_round_walls,
)
from test_q2_priority import (
    test_avoids_taken_cells,
    test_cut_off_go_last,
    test_nearest_first,
    test_order_of_directions,
    test_stays_on_the_grid,
    test_steps_nearer,
    test_ties_by_id,
    test_waits_otherwise,
)
from test_q3_crowd import (
    test_exit_times,
    test_no_shared_cell,
    test_one_at_the_exit,
    test_one_move_each,
    test_priorities_in_a_crowd,
    test_queue_moves_together,
)


@pytest.fixture
def room_size():
    return 9, 6
