"""Question 5: Expected SARSA."""

from dataclasses import replace

import learners
import pytest
from learners import INHERITED, MEMORY, Agents, inheriting

from autograder.failures import Cause, relying_on
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import change, check_current_settings
from rlcourse.diagnosis.td import Target, bracketed

pytestmark = needs(after=INHERITED)

Q_LEARNING_TARGET = Cause(
    "q-learning-target", "This is Q-learning's target, which ignores exploring."
)
ACTIONS_COUNT_ALIKE = Cause(
    "actions-count-alike", "All actions count alike here, but the greedy one is more likely."
)
EPSILON_NOT_DIVIDED = Cause("epsilon-not-divided", "Epsilon is not divided among the actions.")
EPSILON_REVERSED = Cause("epsilon-reversed", "Epsilon and 1 - epsilon have changed places.")
GREEDY_SHARE_NOT_DIVIDED = Cause(
    "greedy-share-not-divided", "Each tied action gets the whole greedy share."
)
BEST_LACKS_EXPLORING_SHARE = Cause(
    "best-lacks-exploring-share", "The best action gets no share of the exploring."
)


def terms(update):
    """Return the probability and the Q-value of each next action."""
    shares = choices.epsilon_greedy(update.ahead, update.epsilon, random_ties=True)
    return [(shares[action], q) for action, q in update.ahead.items()]


def mistakes(update):
    values, epsilon, right = list(update.ahead.values()), update.epsilon, update.future
    best, total, mean = max(values), sum(values), sum(values) / len(values)
    return {
        Q_LEARNING_TARGET: best,
        ACTIONS_COUNT_ALIKE: mean,
        EPSILON_NOT_DIVIDED: right + epsilon * (total - mean),
        EPSILON_REVERSED: best + mean - right,
        GREEDY_SHARE_NOT_DIVIDED: (right + (values.count(best) - 1) * (1 - epsilon) * best),
        BEST_LACKS_EXPLORING_SHARE: right - epsilon * best / len(values),
    }


EXPECTED_SARSA = Target(
    value=lambda update: sum(p * q for p, q in terms(update)),
    mistakes=mistakes,
    working=lambda update: " + ".join(f"{p:.4g} * {bracketed(q)}" for p, q in terms(update)),
)


@pytest.fixture
def agents(student):
    return Agents(student, "controlLab", "ExpectedSarsaAgent")


def test_expected_sarsa_update(agents, rng, passed):
    """update moves Q(s, a) towards the reward plus the discounted expected next Q-value."""
    agents = replace(agents.apart(passed), ordinary=True)
    with inheriting(passed):
        updates.check_updates(agents, rng, EXPECTED_SARSA, endings=0)


@needs(after=["expected_sarsa_update"])
def test_expected_sarsa_last_step(agents, passed):
    """A step into a terminal state learns from its reward alone."""
    with inheriting(passed), relying_on(passed, "expected_sarsa_update"):
        learners.check_last_step(agents.apart(passed), EXPECTED_SARSA)


@needs("expected_sarsa_update")
def test_expected_sarsa_edge_cases(agents, passed):
    """The expectation is right with ties, with negative Q-values, and with any kind of action."""
    agents = agents.apart(passed)
    with inheriting(passed):
        updates.check_example(agents, EXPECTED_SARSA)
        learners.expect_step_into(agents, "B", agents.row([4.0] * 3), EXPECTED_SARSA)
        learners.check_negative_values(agents, EXPECTED_SARSA)
        learners.check_zeros(agents, EXPECTED_SARSA)
        learners.check_tuples(agents, EXPECTED_SARSA)


@needs("expected_sarsa_update", after=["q_learning_ties"])
def test_expected_sarsa_settings(agents, rng, passed):
    """update uses the current alpha, discount and epsilon, and getAction explores."""
    learners.check_still_explores(agents, passed)
    agents = replace(agents.apart(passed), ordinary=True)
    check_current_settings(agents, rng, EXPECTED_SARSA)
    learner = updates.check_example(agents, EXPECTED_SARSA)
    change(learner, "epsilon", rng.randint(60, 90) / 100, by_setter=True)
    learner.expect_updates(updates.random_steps(agents, rng, learner.legal, 20), EXPECTED_SARSA)


@needs(after=[MEMORY, "expected_sarsa_update"])
def test_expected_sarsa_memory(agents, passed):
    """An agent has its Q-values to itself, and keeps them from one episode to the next."""
    with inheriting(passed), relying_on(passed, "expected_sarsa_update"):
        learners.check_memory(agents, passed)
