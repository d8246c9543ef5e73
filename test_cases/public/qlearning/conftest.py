"""What the checks ask for by name: makers of agents, and the public grids and mazes."""

from dataclasses import replace

import pytest
from test_q1_values import workarounds

from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.linear import LinearAgents
from rlcourse.maps import LAYOUTS, read_map


@pytest.fixture
def tabular(student, passed):
    agents = ClassicAgents(student, "qlearningAgents", "QLearningAgent", **workarounds(passed))
    return replace(agents, update_works=passed("first_update"))


@pytest.fixture
def approximate(student, passed):
    agents = LinearAgents(student, "qlearningAgents", "ApproximateQAgent", **workarounds(passed))
    if not passed("first_weight_update"):
        agents = replace(agents, must_learn=True)
    if not passed("reads_through_getQValue"):
        agents = replace(agents, supply_to_update=True)
    elif not passed("approximate_choices"):
        agents = replace(agents, supply_to_update=True, lift_values=True, skip_negative=True)
    if not passed("approximate_no_legal_action"):
        agents = replace(agents, pad_terminals=True)
    return agents


@pytest.fixture
def grid():
    """A Gridworld, and the number of moves from its start to its best exit."""
    return [[" ", " ", " ", 4], [" ", "#", " ", 1], ["S", " ", " ", " "]], 5


@pytest.fixture
def tiny_maze():
    return read_map(LAYOUTS / "tinyGrid.lay")


@pytest.fixture
def open_maze():
    return read_map(LAYOUTS / "mediumGrid.lay")
