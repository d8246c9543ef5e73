"""Question 3: the agent that the later ones extend."""

import pytest

from autograder.failures import relying_on
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import ClassicAgents

INHERITED = ["q_learning_update", "q_learning_explores"]


def inheriting(passed):
    """Let a failure in the block wait for QLearningAgent, if that has a mistake."""
    return relying_on(passed, *INHERITED)


@pytest.fixture
def agents(student):
    return ClassicAgents(student, "qlearningAgents", "QLearningAgent")


def test_q_learning_update(agents, rng):
    """update follows the Q-learning formula."""
    updates.check_updates(agents, rng)


@needs(after=["q_learning_update"])
def test_q_learning_explores(agents, rng, passed):
    """getAction explores with probability epsilon, and otherwise takes a best action."""
    with relying_on(passed, "q_learning_update"):
        choices.check_greedy(agents, rng)
        choices.check_exploring(agents, rng)


@needs(after=["q_learning_update"])
def test_q_learning_ties(agents, rng, passed):
    """Ties for the best action are broken at random."""
    with relying_on(passed, "q_learning_update"):
        choices.check_ties(agents, rng)
