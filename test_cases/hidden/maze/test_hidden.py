"""The public rules again, on data drawn from the hidden seed and on other maps."""

import pytest
from test_q1_environment import (
    test_edges_block,
    test_goal_ends_the_episode,
    test_moves,
    test_step_reward,
    test_time_limit,
    test_walls_block,
)
from test_q2_agent import (
    knowing,
    test_epsilon_decays,
    test_exploring,
    test_greedy_action,
    test_nothing_follows_the_end,
    test_table_starts_at_zero,
    test_ties_take_the_lowest,
    test_update_rule,
    test_values_of_any_size,
)
from test_q3_loop import (
    rehearse,
    test_decays_after_each_episode,
    test_learns_a_maze,
    test_learns_from_every_step,
    test_plays_to_the_end,
    test_plays_whole_episodes,
    test_reports_each_episode,
    test_truncation_is_not_the_end,
)


@pytest.fixture
def mazes(rng):
    """A wide map and a tall one, with the goal and two walls anywhere inside."""
    maps = []
    for height, width in ((3, rng.randint(9, 10)), (rng.randint(9, 10), 3)):
        cells = [["."] * width for _ in range(height)]
        inner = [(row, column) for row in range(1, height - 1) for column in range(1, width - 1)]
        for (row, column), symbol in zip(rng.sample(inner, 3), "G##", strict=True):
            cells[row][column] = symbol
        maps.append(["".join(row) for row in cells])
    return maps


@pytest.fixture
def maze_to_learn():
    return ["G#..", "...#", ".#.S"], 5
