"""What the checks ask for by name: makers of agents, and the public grids and mazes."""

from dataclasses import replace

import pytest
from test_q1_values import workarounds

from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.linear import LinearAgents
from rlcourse.worlds.maps import LAYOUTS, read_map


@pytest.fixture
def own_tabular(student):
    """QLearningAgents as they were handed in."""
    return ClassicAgents(student, "qlearningAgents", "QLearningAgent")


@pytest.fixture
def own_approximate(student):
    """ApproximateQAgents as they were handed in."""
    return LinearAgents(student, "qlearningAgents", "ApproximateQAgent")


@pytest.fixture
def tabular(own_tabular, passed):
    """QLearningAgents in which the mistakes that have cost points do no more harm."""
    return replace(own_tabular, update_works=passed("first_update"), **workarounds(passed))


@pytest.fixture
def approximate(own_approximate, passed):
    """ApproximateQAgents in which the mistakes that have cost points do no more harm."""
    agents = replace(own_approximate, **workarounds(passed))
    if not passed("ties_break_randomly"):
        agents = replace(agents, share_equal_values=True)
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
