"""What the checks ask for by name: makers of agents, and the public grids and mazes.

A small fault costs points once. The `lenient` makers work round it in every later check.
"""

from dataclasses import replace

import pytest
from learners import Learners

from rlcourse.maps import LAYOUTS, read_map


@pytest.fixture
def tabular(student, passed):
    return Learners(student, "QLearningAgent", update_works=passed("first_update"))


@pytest.fixture
def lenient_tabular(tabular, passed):
    return replace(
        tabular,
        pad_terminals=not passed("no_legal_action"),
        lift_values=not passed("negative_values"),
    )


@pytest.fixture
def approximate(lenient_tabular, passed):
    return replace(
        lenient_tabular, name="ApproximateQAgent", update_works=passed("first_weight_update")
    )


@pytest.fixture
def lenient_approximate(approximate, passed):
    return replace(
        approximate,
        pad_terminals=approximate.pad_terminals or not passed("approximate_no_legal_action"),
        lift_values=approximate.lift_values or not passed("approximate_choices"),
    )


@pytest.fixture
def grid():
    return [
        [" ", " ", " ", 4],
        [" ", "#", " ", 1],
        ["S", " ", " ", " "],
    ]


@pytest.fixture
def tiny_maze():
    return read_map(LAYOUTS / "tinyGrid.lay")


@pytest.fixture
def open_maze():
    return read_map(LAYOUTS / "mediumGrid.lay")
