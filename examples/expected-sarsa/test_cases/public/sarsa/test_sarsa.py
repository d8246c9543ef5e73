from statistics import fmean

import pytest

from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import ClassicAgents, check_current_settings
from rlcourse.checks.td import Target


def expected_value(update):
    values = update.ahead.values()
    return (1 - update.epsilon) * max(values) + update.epsilon * fmean(values)


def mistakes(update):
    values, epsilon = list(update.ahead.values()), update.epsilon
    best, mean = max(values), fmean(values)
    greedy, exploring = (1 - epsilon) * best, epsilon * mean
    return {
        "This is Q-learning's target, which ignores exploring.": best,
        "All actions count alike here, but the greedy one is more likely.": mean,
        "Epsilon is not divided among the actions.": greedy + epsilon * sum(values),
        "Epsilon and 1 - epsilon have changed places.": best + mean - greedy - exploring,
        "Each tied action gets the whole greedy share.": values.count(best) * greedy + exploring,
    }


EXPECTED_SARSA = Target(expected_value, mistakes)


@pytest.fixture
def agents(student):
    return ClassicAgents(student, "sarsaAgents", "ExpectedSarsaAgent")


def test_policy(agents, rng):
    """getPolicy gives a best action, and breaks ties at random."""
    choices.check_greedy(agents, rng)
    choices.check_ties(agents, rng)


def test_exploring(agents, rng):
    """getAction explores with probability epsilon."""
    choices.check_exploring(agents, rng)


def test_update_rule(agents, rng):
    """update moves Q(s, a) towards the reward plus the discounted expected next Q-value."""
    updates.check_updates(agents, rng, EXPECTED_SARSA)


@needs("update_rule")
def test_current_settings(agents, rng):
    """update uses the current alpha and discount, and leaves them as they are."""
    check_current_settings(agents, rng, EXPECTED_SARSA)
