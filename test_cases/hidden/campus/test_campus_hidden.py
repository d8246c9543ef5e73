"""The public rules again, on data drawn from the hidden seed and on other streets."""

import pytest
from test_campus_q1 import test_encode_any_campus, test_relative_any_street, test_relative_state
from test_campus_q2_acting import (
    test_epsilon_falls_linearly,
    test_explores,
    test_follows_the_seed,
    test_greedy_action,
    test_ties_take_lowest,
    test_values_are_kept,
)
from test_campus_q2_learning import (
    test_arrival_has_no_future,
    test_campus_replay,
    test_returns_td_error,
    test_update_rule,
    test_values_of_any_size,
)
from test_campus_q3 import (
    rewards,
    test_reward_is_not_hacked,
    test_reward_shows_the_way,
    test_reward_stops_jitter,
)

from rlcourse.worlds.campus import Campus
from rlcourse.worlds.campus_map import CampusMap, Light, Place


@pytest.fixture
def lane():
    places = (Place("lab", 8, 0), Place("shop", 1, 2), Place("barn", 5, 2), Place("well", 0, 0))
    lights = (Light(2, 1, chance=0.5), Light(4, 1, chance=0.5), Light(7, 1, chance=0.5))
    return Campus(CampusMap(9, places, lights))


@pytest.fixture
def avenue():
    places = (Place("park", 3, 2), Place("tower", 50, 0), Place("pond", 22, 0))
    return Campus(CampusMap(52, places, (Light(44, 1, 5, 2, 2), Light(20, 1, chance=0.5))))


@pytest.fixture(scope="session")
def reward_campus():
    places = (Place("park", 0, 0), Place("pond", 24, 0), Place("inn", 9, 2), Place("mill", 25, 2))
    lights = (Light(3, 1, 16, 5, 2), Light(22, 1, 12, 1, 2), Light(12, 0, chance=0.8))
    return Campus(CampusMap(26, places, lights)), 0.03
