"""Question 5: Expected SARSA."""

import pytest
from test_q3_q_learning import INHERITED, inheriting

from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import ClassicAgents, change, check_current_settings
from rlcourse.checks.td import Target, bracketed

pytestmark = needs(after=INHERITED)


def terms(update):
    """Return the probability and the Q-value of each next action."""
    shares = choices.epsilon_greedy(update.ahead, update.epsilon, random_ties=True)
    return [(shares[action], q) for action, q in update.ahead.items()]


def mistakes(update):
    values, epsilon, right = list(update.ahead.values()), update.epsilon, update.future
    best, total, mean = max(values), sum(values), sum(values) / len(values)
    return {
        "This is Q-learning's target, which ignores exploring.": best,
        "All actions count alike here, but the greedy one is more likely.": mean,
        "Epsilon is not divided among the actions.": right + epsilon * (total - mean),
        "Epsilon and 1 - epsilon have changed places.": best + mean - right,
        "Each tied action gets the whole greedy share.": (
            right + (values.count(best) - 1) * (1 - epsilon) * best
        ),
        "The best action gets no share of the exploring.": right - epsilon * best / len(values),
    }


EXPECTED_SARSA = Target(
    value=lambda update: sum(p * q for p, q in terms(update)),
    mistakes=mistakes,
    working=lambda update: " + ".join(f"{p:.4g} * {bracketed(q)}" for p, q in terms(update)),
)


@pytest.fixture
def agents(student):
    return ClassicAgents(student, "controlLab", "ExpectedSarsaAgent")


def test_expected_sarsa_update(agents, rng, passed):
    """update moves Q(s, a) towards the reward plus the discounted expected next Q-value."""
    with inheriting(passed):
        updates.check_updates(agents, rng, EXPECTED_SARSA)


@needs("expected_sarsa_update")
def test_expected_sarsa_settings(agents, rng):
    """update uses the current alpha, discount and epsilon."""
    check_current_settings(agents, rng, EXPECTED_SARSA)
    learner = updates.check_example(agents, EXPECTED_SARSA)
    change(learner, "epsilon", rng.randint(60, 90) / 100, by_setter=True)
    learner.expect_updates(updates.random_steps(agents, rng, learner.legal, 20), EXPECTED_SARSA)
