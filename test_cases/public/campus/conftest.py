"""What the checks ask for by name: your file, and the public maps."""

import pytest

from rlcourse.worlds.campus import Campus, load_campus
from rlcourse.worlds.campus_map import CampusMap, Light, Place
from rlcourse.worlds.maps import LAYOUTS


@pytest.fixture
def lab(student):
    return student.load("campusLab")


@pytest.fixture(scope="session")
def university():
    return load_campus(str(LAYOUTS / "university.campus"))


@pytest.fixture
def reward_campus(university):
    """The map on which a reward is tried, and the share by which trips there may be too slow."""
    return university, 0.01


@pytest.fixture
def lane():
    """A small street with two crossings and a side street."""
    places = (Place("gate", 0, 2), Place("hall", 3, 0), Place("gym", 7, 0), Place("pool", 4, 2))
    lights = (Light(1, 1, chance=0.5), Light(5, 1, chance=0.5), Light(2, 2, chance=0.5))
    return Campus(CampusMap(8, places, lights))


@pytest.fixture
def avenue():
    """A longer one, with fewer places, and its lights in another order."""
    places = (Place("dock", 39, 2), Place("mill", 2, 0))
    lights = (Light(9, 0, chance=0.5), Light(30, 1, chance=0.5), Light(11, 1, 4, 0, 1))
    return Campus(CampusMap(40, places, lights))
