"""Question 4: Q-learning."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pytest
from problems import numbers, tangle, with_optimum, worst

from autograder.expect import expect_close, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.judge.proxy import Remote, Student
from autograder.prerequisites import needs
from rlcourse.checks import choices, tables, updates
from rlcourse.checks.training import ATTEMPTS, best_of_several

RATES = [0.92, 0.52, 0.27, 0.13, 0.73, 0.63, 0.38, 0.83, 0.43]  # by the count of visits, from 0
OWN_RATE = "The grader replaced learning_rate, so that it returns the alpha below."

RATE_EXPONENT_SIGN = Cause("rate-exponent-sign", "The exponent is negative: the rate falls.")
RATE_EXPONENT_SIZE = Cause("rate-exponent-size", "The exponent is -0.7, not -1.")
VISIT_COUNTED_TWICE = Cause("visit-counted-twice", "`visits` already counts this visit.")
VISIT_COUNTED_LATE = Cause("visit-counted-late", "Count the visit before you call learning_rate.")
VISITS_BY_STATE = Cause(
    "visits-by-state", "Count visits for each state and action, not for each state."
)
VISITS_ALL_TOGETHER = Cause(
    "visits-all-together", "Count visits for each state and action, not all together."
)


@dataclass
class Learners(tables.ArrayAgents):
    """Your QLearner, with a learning_rate that always returns the grader's alpha."""

    student: Student
    lab: Remote
    seed: int

    def make(self, legal, settings):
        agent = self.lab.QLearner(*self.shape(legal), settings.gamma, settings.epsilon, self.seed)
        agent.learning_rate = self.student.harness.Rates([settings.alpha])
        return agent


@pytest.fixture
def learners(student, lab, rng):
    return Learners(student, lab, rng.getrandbits(32))


def test_learning_rate_falls(lab, draw):
    """The learning rate is the number of visits to the power of -0.7."""
    learner = lab.QLearner(1, 1, 0.5, 0.3, 0)
    for visits in (1, 2, *draw.integers(3, 10_000, 3).tolist(), 10**6):
        expected = 1 / visits**0.7
        mistakes = {
            RATE_EXPONENT_SIGN: 1 / expected,
            RATE_EXPONENT_SIZE: 1 / visits,
            VISIT_COUNTED_TWICE: 1 / (visits + 1) ** 0.7,
        }
        what = f"learning_rate({visits})"
        expect_close(learner.learning_rate(visits), expected, what, mistakes=mistakes, scale=1e-3)


def expect_rates_by_visits(learner, steps):
    """Fail unless each update takes the rate for the number of visits to its state and action."""
    learner.agent.learning_rate.rates = RATES
    pairs, states = Counter(), Counter()
    for total, seen in enumerate(learner.observe(steps), start=1):
        state, action = seen.step[:2]
        pairs[state, action] += 1
        states[state] += 1
        visits = pairs[state, action]
        seen.settings = seen.settings._replace(alpha=RATES[visits])
        wrong_counts = {
            VISIT_COUNTED_LATE: visits - 1,
            VISITS_BY_STATE: states[state],
        }
        if total != states[state]:
            wrong_counts[VISITS_ALL_TOGETHER] = total
        update = seen.update()
        mistakes = {cause: replace(update, alpha=RATES[n]).new for cause, n in wrong_counts.items()}
        with situation(f"This is visit {visits} to this state and action.\n{seen}"):
            learner.expect_update(seen, update, mistakes)


def test_update_rule(learners, rng):
    """update counts the pair's visit, and moves its Q-value at that visit's rate."""
    learner, steps = tables.example(learners)
    (seen,) = learner.observe(steps[:1])
    if seen.after != seen.before and learner.agent.learning_rate.was_called is not True:
        cause = Cause("rate-not-from-method", "The rate has to come from self.learning_rate.")
        raise Failure(f"{seen.calls[0]} did not call self.learning_rate.", cause=cause)
    with situation(OWN_RATE):
        tables.check_updates(learners, rng)
        for learner, steps in tables.runs(learners, rng):
            expect_rates_by_visits(learner, steps)


@needs(after=["update_rule"])
def test_nothing_follows_the_end(learners, rng, passed):
    """After a step that terminates, the target is the reward alone."""
    with relying_on(passed, "update_rule"), situation(OWN_RATE):
        tables.check_updates(learners, rng, terminated=True)
        if passed("update_rule"):
            expect_rates_by_visits(*tables.example(learners, terminated=True))


def test_exploring(learners, rng):
    """choose_action draws from all actions with probability epsilon, and is greedy otherwise."""
    choices.check_exploring(learners, rng)
    choices.expect_epsilon_greedy(learners, learners.row([-9.0, -7.0, -8.0]), 0.0, draws=40)


@needs(after=["update_rule", "exploring"])
def test_values_of_any_size(learners, rng, passed):
    """update and choose_action work on Q-values that are huge, tiny or far below 0."""
    with relying_on(passed, "update_rule"):
        updates.check_values_of_any_size(learners, rng, in_choice=passed("exploring"))


@needs("update_rule", after=["learning_rate_falls", "exploring"])
def test_q_converges(student, lab, draw, passed):
    """In a noisy world, every Q-value ends up near Q*."""
    optimum = draw.permutation(3) + 4.0
    problem = with_optimum(tangle(draw, 3, 2, 0.5, going_on=[1.0]), draw, optimum)
    expected = problem.one_step(optimum)

    def attempt():
        table = student.harness.learn(lab, tuple(problem), 100, 0.8, int(draw.integers(2**31)))
        q = numbers(table, expected.shape, "self.q")
        if np.abs(q - expected).max() > 0.25:
            pair = worst(q, expected)
            raise Failure(
                f"Your learner took 10,000 steps with epsilon 0.8, in {ATTEMPTS} attempts.",
                expected=f"self.q{list(pair)} within 0.25 of Q* = {show(expected[pair])}",
                actual=show(q[pair]),
            )

    with relying_on(passed, "learning_rate_falls", "exploring"), situation(problem):
        best_of_several(attempt)
