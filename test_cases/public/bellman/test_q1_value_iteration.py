"""Question 1: value iteration."""

from functools import partial

import numpy as np
import pytest
from problems import (
    LARGE,
    NO_DISCOUNT,
    REWARD_DISCOUNTED,
    ROW_ORDER,
    Problem,
    expect_array,
    numbers,
    smallest,
    tangle,
    with_optimum,
    worst,
)

from autograder.expect import expect_all, show
from autograder.failures import Blocked, Cause, Failure, StudentError, relying_on, situation
from autograder.prerequisites import needs

SWEEP = ["q_from_values", "backup", "sweep_keeps_arguments"]
STOPPING = ["every_state_settles", "accuracy_is_met"]

DENSE = Cause(
    "dense-or-looped-backup",
    "A dense matrix of this size does not fit, and a Python loop over it is too slow.",
)
NO_REWARD = Cause("no-reward", "The reward is left out.")
REWARD_SCALED_BY_ENDING = Cause(
    "reward-scaled-by-ending", "R(s, a) is paid in full, even where the episode may end."
)
ARGMAX_FOR_MAX = Cause("argmax-for-max", "These are the best actions' numbers, not their values.")
MEAN_OF_ACTIONS = Cause("mean-of-actions", "It should take the best action's value, not the mean.")
MIN_FOR_MAX = Cause("worst-actions-values", "These are the worst actions' values.")
BEST_BELOW_ZERO = Cause("best-below-zero", "The best value can be below 0.")
NEW_VALUES_USED = Cause(
    "sweep-not-max-of-old", "Later states use the new values. All should use the old ones."
)
WRONG_CHANGE = Cause(
    "stops-on-wrong-change",
    "It should sweep until the largest change in any state, up or down, is small.",
)
BEFORE_BOUND = Cause(
    "stops-before-bound",
    "It stops before the handout's bound is met. A small change is not yet a small error,"
    " and no fixed number of sweeps is always enough.",
)
ZERO_DISCOUNT = Cause("zero-discount", "The discount can be 0, so do not divide by it.")
INT_VALUES = Cause(
    "int-values", "An array that is made like `values` holds ints too, and rounds what it is given."
)


@pytest.fixture
def helped(solver, passed):
    """The solver, with a right sweep if yours has failed."""
    solver = solver.replacing("q_from_values", unless=passed("q_from_values"))
    return solver.replacing("backup", unless=all(map(passed, SWEEP)))


def problems_with_values(draw):
    yield smallest(), np.array([4.0, 12.0])
    for n_states, n_actions, discount in ((3, 2, 0.9), (4, 4, 0.25), (5, 3, 0.75)):
        problem = tangle(draw, n_states, n_actions, discount)
        yield problem, draw.integers(-40, 40, n_states) / 2
        yield problem._replace(rewards=problem.rewards - 20), -draw.random(n_states)


def expect_q(solver, case):
    problem, values = case
    rewards, ahead, gamma = problem.rewards, problem.ahead(values), problem.discount
    mistakes = {
        NO_DISCOUNT: rewards + ahead,
        REWARD_DISCOUNTED: gamma * (rewards + ahead),
        NO_REWARD: gamma * ahead,
        ROW_ORDER: rewards + gamma * problem.ahead_misread(values),
        REWARD_SCALED_BY_ENDING: rewards * problem.chances.sum(axis=2) + gamma * ahead,
    }
    with solver.calling("q_from_values", problem, values) as result:
        q = numbers(result, rewards.shape, "The result")
        working = partial(problem.working, values=values)
        expect_array(q, problem.one_step(values), "Q", working, mistakes)


def test_q_from_values(solver, draw):
    """q_from_values adds each reward to the discounted, expected value of the next state."""
    expect_all(partial(expect_q, solver), problems_with_values(draw))


def expect_backup(solver, case):
    problem, values = case
    q, in_place = problem.one_step(values), values.astype(float)
    for state in range(len(values)):
        in_place[state] = problem.one_step(in_place)[state].max()
    mistakes = {
        ARGMAX_FOR_MAX: q.argmax(axis=1),
        MEAN_OF_ACTIONS: q.mean(axis=1),
        MIN_FOR_MAX: q.min(axis=1),
        BEST_BELOW_ZERO: np.maximum(q.max(axis=1), 0),
        NEW_VALUES_USED: in_place,
    }

    def working(state):
        return f"max({', '.join(map(show, q[state]))})"

    with solver.calling("backup", problem, values) as result:
        new_values = numbers(result, values.shape, "The result")
        expect_array(new_values, q.max(axis=1), "V", working, mistakes)


@needs(after=["q_from_values"])
def test_backup(solver, draw, passed):
    """backup takes the largest of each state's Q-values, all from the old values."""
    helped = solver.replacing("q_from_values", unless=passed("q_from_values"))
    expect_all(partial(expect_backup, helped), problems_with_values(draw))


@needs(after=["q_from_values", "backup"])
def test_sweep_keeps_arguments(solver, passed):
    """A sweep does not change `values` or the MDP."""
    working = [name for name in ("q_from_values", "backup") if passed(name)]
    if not working:
        raise Blocked("q_from_values")
    helped = solver.replacing("q_from_values", unless=passed("q_from_values"))
    for name in working:
        with helped.watching_arguments().calling(name, smallest(), np.array([4.0, 12.0])):
            pass


def expect_optimum(solver, problem, optimum, accuracy, allowed, **causes):
    with solver.calling("value_iteration", problem, accuracy, **causes) as result:
        values = numbers(result, optimum.shape, "The result")
        (state,) = worst(values, optimum)
        if (error := abs(values[state] - optimum[state])) > allowed:
            raise Failure(
                expected=f"V[{state}] within {accuracy:g} of V*[{state}] = {show(optimum[state])}",
                actual=f"V[{state}] = {values[state]:.10g}, which is off by {error:.3g}",
            )


def treadmills(rewards, discount):
    """In each state, both actions come back, and the better pays that state's reward.

    Return the problem with its V*.
    """
    rewards = np.array(rewards, float)
    states = np.arange(len(rewards)).reshape(-1, 1, 1).repeat(2, axis=1)
    problem = Problem(states, np.ones(states.shape), rewards[:, None] - [1, 0], discount)
    return problem, rewards / (1 - discount)


def with_random_optimum(draw, n_states, n_actions, discount):
    optimum = draw.integers(-20, 20, n_states).astype(float)
    return with_optimum(tangle(draw, n_states, n_actions, discount), draw, optimum), optimum


def expect_to_settle(solver, rewards, **causes):
    # With a discount of 0.5 the error equals the change, so a wrong bound does not show here.
    expect_optimum(solver, *treadmills(rewards, 0.5), accuracy=0.1, allowed=0.25, **causes)


def one_slow(draw, n_states, state):
    """Return rewards with which all states but one have their values at once."""
    return np.where(np.arange(n_states) == state, draw.integers(2, 6), 0)


@needs(after=SWEEP)
def test_every_state_settles(helped, draw, passed):
    """value_iteration notices a change in any state, whether its value rises or falls."""
    with relying_on(passed, *SWEEP):
        expect_to_settle(helped, [3, 3])
        for rewards in ([0, -3], [0, 3, -3, 0], one_slow(draw, 40, 0), one_slow(draw, 40, 39)):
            expect_to_settle(helped, rewards, cause=WRONG_CHANGE)


@needs(after=[*SWEEP, "every_state_settles"])
def test_accuracy_is_met(helped, draw, passed):
    """With discounts up to 0.998, value_iteration stops only within `accuracy` of V*."""
    # All values rise alike here, so it does not matter how a sweep's change is measured.
    # The last case takes about 12,000 sweeps.
    cases = [(0.9, 0.01), (0.25, 1e-3), (0.95, 1e-9), (0.998, 1e-7)]
    with relying_on(passed, *SWEEP, "every_state_settles"):
        for discount, accuracy in cases:
            problem, optimum = treadmills([draw.integers(2, 9)] * 2, discount)
            expect_optimum(helped, problem, optimum, accuracy, 1.01 * accuracy, cause=BEFORE_BOUND)


@needs(after=SWEEP + STOPPING)
def test_values_converge(solver, draw, passed):
    """In small worlds, value_iteration arrives near V*."""
    cases = [treadmills([-1, -2], 0.5)]
    cases += [with_random_optimum(draw, *sizes) for sizes in ((3, 2, 0.5), (6, 4, 0.8))]
    with relying_on(passed, *SWEEP, *STOPPING):
        for problem, optimum in cases:
            expect_optimum(solver, problem, optimum, accuracy=1e-6, allowed=0.05)


@needs("values_converge", after=["every_state_settles"])
def test_large_value_iteration(solver, draw, passed):
    """With 20,000 states, value_iteration arrives near V* in time."""
    problem, optimum = with_random_optimum(draw, LARGE, 2, 0.7)
    with relying_on(passed, "every_state_settles"):
        expect_optimum(solver, problem, optimum, accuracy=1e-6, allowed=0.05, if_stopped=DENSE)
        rewards = one_slow(draw, LARGE, draw.integers(LARGE))
        expect_to_settle(solver, rewards, cause=WRONG_CHANGE, if_stopped=DENSE)


@needs("q_from_values", "backup", "values_converge", after=["sweep_keeps_arguments"])
def test_unusual_value_iteration(solver, draw, passed):
    """The three functions work with a discount of 0, one action, ints, and any size of reward."""
    if passed("sweep_keeps_arguments"):
        solver = solver.watching_arguments()

    def expect_sweep(problem, values):
        expect_q(solver, (problem, values))
        expect_backup(solver, (problem, values))

    for sizes in ((1, 3, 0.5), (4, 1, 0.5)):
        problem, optimum = with_random_optimum(draw, *sizes)
        expect_sweep(problem, optimum + 0.5)
        expect_optimum(solver, problem, optimum, accuracy=1e-6, allowed=0.05)
    try:
        expect_optimum(solver, *treadmills([3, -2], 0.0), accuracy=1e-6, allowed=0.05)
    except StudentError as error:
        if error.kind == "ZeroDivisionError":
            error.cause = ZERO_DISCOUNT
        raise
    expect_optimum(solver, *treadmills([0, 0], 0.9), accuracy=1e-6, allowed=0.05)
    for discount in (0.0, 1.0):
        expect_sweep(smallest(discount), np.array([4.0, 12.0]))
    for unit in (-1e12, 1e12, 1e-12):
        problem = smallest()._replace(rewards=unit * draw.integers(1, 99, (2, 3)))
        expect_sweep(problem, unit * np.array([4.0, 12.0]))
    expect_sweep(smallest(), np.array([5.0, 13.0]))
    with situation("`values` is an array of ints.", INT_VALUES):
        expect_sweep(smallest(), np.array([5, 13]))
