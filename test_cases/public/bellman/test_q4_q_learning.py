"""Question 4: Q-learning."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pytest
from problems import Problem, numbers, with_optimum, worst

from autograder.expect import expect_all, expect_close, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.judge.proxy import Remote, Student
from autograder.prerequisites import needs
from rlcourse.checks import choices, tables, updates
from rlcourse.checks.training import ATTEMPTS, best_of_several

RATES = [0.92, 0.52, 0.27, 0.13, 0.73, 0.63, 0.38, 0.83, 0.43, 0.19]  # by visits, from 0
RIGHT_RATES = [0.0, 1.0, 0.615572207, 0.463463057, 0.378929142, 0.324131319]
RIGHT_RATES += [0.285294977, 0.256112852, 0.233258248, 0.214798005]
OWN_RATE = "The grader replaced learning_rate, so that it returns the alpha below."
PARTS = [
    "update_rule",
    "learning_rate_falls",
    "visits_set_the_rate",
    "exploring",
    "values_of_any_size",
]

RATE_EXPONENT_SIGN = Cause("rate-exponent-sign", "The exponent is negative: the rate falls.")
RATE_EXPONENT_SIZE = Cause("rate-exponent-size", "The exponent is -0.7, not -1.")
VISIT_COUNTED_TWICE = Cause("visit-counted-twice", "`visits` already counts this visit.")
VISIT_COUNTED_LATE = Cause("visit-counted-late", "Count the visit before you call learning_rate.")
VISITS_NOT_KEPT = Cause("visits-not-kept", "Every visit counts as the first. Is the count stored?")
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

    def can_judge(self, update):
        return update.future >= 0  # values below 0 have a check of their own


@pytest.fixture
def learners(student, lab, rng):
    return Learners(student, lab, rng.getrandbits(32))


def test_learning_rate_falls(lab, draw):
    """The learning rate is the number of visits to the power of -0.7."""
    learner = lab.QLearner(1, 1, 0.5, 0.3, 0)

    def expect_rate(factors):
        # A power of a product is the product of the powers.
        visits, expected = math.prod(factors), math.prod(RIGHT_RATES[each] for each in factors)
        mistakes = {
            RATE_EXPONENT_SIGN: 1 / expected,
            RATE_EXPONENT_SIZE: 1 / visits,
            VISIT_COUNTED_TWICE: RIGHT_RATES[visits + 1 : visits + 2],  # if the table has it
        }
        what = f"learning_rate({visits})"
        expect_close(learner.learning_rate(visits), expected, what, mistakes=mistakes, scale=1e-3)

    drawn = [draw.integers(2, 10, size).tolist() for size in (2, 4, 6)]
    expect_all(expect_rate, [[1], [2], [3], *drawn, [8] * 7])


def counted_updates(runs, rates):
    """Yield each update with the alpha for its pair's visits, and what other counts would give."""
    for learner, steps in runs:
        learner.agent.learning_rate.rates = rates
        pairs, states = Counter(), Counter()
        for total, seen in enumerate(learner.observe(steps), start=1):
            state, action = seen.step[:2]
            pairs[state, action] += 1
            states[state] += 1
            visits = pairs[state, action]
            seen.settings = seen.settings._replace(alpha=rates[visits])
            counts = {
                VISIT_COUNTED_LATE: visits - 1,
                VISIT_COUNTED_TWICE: visits + 1,
                VISITS_NOT_KEPT: 1,
                VISITS_BY_STATE: states[state],
                VISITS_ALL_TOGETHER: total,
            }
            if learner.adapter.can_judge(update := seen.update()):
                wrong = {cause: replace(update, alpha=rates[n]).new for cause, n in counts.items()}
                yield learner, seen, visits, wrong


def expect_rates_by_visits(runs, rates):
    """Fail unless each update takes the rate for the number of visits to its state and action."""

    def expect_update(case):
        learner, seen, visits, mistakes = case
        with situation(f"This is visit {visits} to this state and action.\n{seen}"):
            learner.expect_update(seen, seen.update(), mistakes)

    expect_all(expect_update, counted_updates(runs, rates))


def skips_learning_rate(learners):
    """Tell whether update changes a Q-value without a call of self.learning_rate."""
    learner, steps = tables.example(learners)
    (seen,) = learner.observe(steps[:1])
    return seen.after != seen.before and learner.agent.learning_rate.was_called is not True


def expect_formula(learners, rng, terminated):
    if skips_learning_rate(learners):  # which costs the points of visits_set_the_rate
        expect_rates_by_visits(tables.runs(learners, rng, terminated=terminated), RIGHT_RATES)
    else:
        with situation(OWN_RATE):
            tables.check_updates(learners, rng, terminated=terminated)


def test_update_rule(learners, rng):
    """update moves one Q-value towards the reward plus the discounted best next Q-value."""
    expect_formula(learners, rng, terminated=False)


@needs(after=["update_rule"])
def test_nothing_follows_the_end(learners, rng, passed):
    """After a step that terminates, the target is the reward alone."""
    with relying_on(passed, "update_rule"):
        expect_formula(learners, rng, terminated=True)


@needs(after=["update_rule", "nothing_follows_the_end"])
def test_visits_set_the_rate(learners, rng, passed):
    """update counts the pair's visit, and asks learning_rate for that visit's alpha."""
    if skips_learning_rate(learners):
        cause = Cause("rate-not-from-method", "The rate has to come from self.learning_rate.")
        raise Failure("update did not call self.learning_rate.", cause=cause)
    # With a step from another state early on, no two wrong counts first show together.
    learner, steps = tables.example(learners)
    runs = [(learner, [steps[0], steps[-1], *steps[1:]]), *tables.runs(learners, rng)]
    if passed("nothing_follows_the_end"):
        runs.append(tables.example(learners, terminated=True))
    with relying_on(passed, "update_rule"), situation(OWN_RATE):
        expect_rates_by_visits(runs, RATES)


def test_exploring(learners, rng):
    """choose_action draws from all actions with probability epsilon, and is greedy otherwise."""
    choices.check_exploring(learners, rng)
    choices.expect_epsilon_greedy(learners, learners.row([-9.0, -7.0, -8.0]), 0.0, draws=40)
    row, state = learners.row([1.0, 4.0, 2.0, 4.0]), learners.states[0]
    with situation("Epsilon is 0."), choices.given(state, row):
        choices.draw(choices.knowing(learners, row, 0.0), learners.best(state), [1, 3], 40)


@needs(after=["update_rule", "exploring"])
def test_values_of_any_size(learners, rng, passed):
    """Q-values that are huge, tiny or far below 0 are treated like any others."""
    with relying_on(passed, "update_rule"):
        updates.check_values_of_any_size(learners, rng, in_choice=passed("exploring"))


def ring():
    """Three states that are all visited often, so that a right learner has time for each."""
    next_states = (np.arange(3).reshape(3, 1, 1) + np.array([[0, 1], [1, 2]])) % 3
    return Problem(next_states, np.full((3, 2, 2), 0.5), np.zeros((3, 2)), 0.5)


@needs(after=PARTS)
def test_q_converges(student, lab, draw, passed):
    """In a noisy world of three states, every Q-value ends up near Q*."""
    optimum = draw.permutation(3) - 6.0
    problem = with_optimum(ring(), draw, optimum)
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

    with relying_on(passed, *PARTS), situation(problem):
        best_of_several(attempt)
