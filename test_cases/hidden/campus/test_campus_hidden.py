"""Other streets, on which the public checks run again."""

import pytest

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
