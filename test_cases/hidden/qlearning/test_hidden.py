"""The public rules again, on data drawn from the hidden seed and on other grids and mazes."""

import pytest
from test_q1_update import (
    test_first_update,
    test_gridworld_replay,
    test_update_follows_settings,
    test_update_rule,
)
from test_q1_values import (
    test_any_state_or_action,
    test_negative_values,
    test_no_legal_action,
    test_policy_is_best_action,
    test_reads_through_getQValue,
    test_ties_break_randomly,
    test_unseen_actions_count,
    test_unseen_q_is_zero,
    test_value_is_best_q,
)
from test_q2 import (
    test_action_follows_epsilon,
    test_explores_with_probability_epsilon,
    test_greedy_at_epsilon_zero,
    test_learns_gridworld,
    test_no_action_to_take,
    test_uniform_at_epsilon_one,
)
from test_q3 import read_bridge_answer
from test_q4 import (
    test_approximate_choices,
    test_approximate_no_legal_action,
    test_first_weight_update,
    test_identity_acts_like_a_table,
    test_q_is_weighted_sum,
    test_weight_rule,
    test_weights_follow_settings,
    test_wins_with_identity_features,
    test_wins_with_simple_features,
)

from autograder.failures import Failure


@pytest.fixture
def grid(rng):
    return [
        [rng.randint(6, 9), " ", " ", "#"],
        [" ", "#", " ", " "],
        [" ", " ", "S", rng.randint(1, 2)],
    ]


@pytest.fixture
def tiny_maze():
    return [
        "%%%%%%",
        "%G  .%",
        "% %% %",
        "%  .P%",
        "%%%%%%",
    ]


@pytest.fixture
def open_maze():
    return [
        "%%%%%%%%%",
        "%.     G%",
        "%  %  . %",
        "%  %    %",
        "% .   % %",
        "%P     .%",
        "%%%%%%%%%",
    ]


def test_bridge_answer(student, settings):
    """No pair is reliable enough, as the sweep in the project's tests shows."""
    answer = read_bridge_answer(student, settings["bridge_answer"])
    if answer != "NOT POSSIBLE":
        raise Failure(
            expected="'NOT POSSIBLE'",
            actual=str(answer),
            cause="Fifty episodes are too few to find the far end reliably.",
        )
