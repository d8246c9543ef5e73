"""Question 1: value iteration."""

import numpy as np
from problems import (
    LARGE,
    Problem,
    expect_array,
    numbers,
    smallest,
    tangle,
    with_optimum,
    worst,
)

from autograder.expect import show
from autograder.failures import Cause, Failure, relying_on
from autograder.prerequisites import needs

DENSE = Cause(
    "dense-or-looped-backup",
    "A dense matrix of this size does not fit, and a Python loop over it is too slow.",
)
NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
REWARD_ARRAY_DISCOUNTED = Cause("reward-array-discounted", "The reward is discounted too.")
NO_REWARD = Cause("no-reward", "The reward is left out.")
ROW_ORDER = Cause(
    "row-order", "Row s * n_actions + a belongs to (s, a), so the rows run state by state."
)
REWARD_SCALED_BY_ENDING = Cause(
    "reward-scaled-by-ending", "R(s, a) is paid in full, even where the episode may end."
)
ARGMAX_FOR_MAX = Cause("argmax-for-max", "These are the best actions' numbers, not their values.")
MEAN_OF_ACTIONS = Cause("mean-of-actions", "It should take the best action's value, not the mean.")
BEST_BELOW_ZERO = Cause("best-below-zero", "The best value can be below 0.")


def problems_with_values(draw):
    yield smallest(), np.array([4.0, 12.0])
    for n_states, n_actions, discount in ((3, 2, 0.9), (4, 4, 0.25), (7, 1, 1.0), (5, 3, 0.0)):
        problem = tangle(draw, n_states, n_actions, discount)
        yield problem, draw.integers(-40, 40, n_states) / 2
        yield problem._replace(rewards=problem.rewards - 1000), -draw.random(n_states)


def test_q_from_values(solver, draw):
    """q_from_values adds each reward to the discounted, expected value of the next state."""
    for problem, values in problems_with_values(draw):
        rewards, ahead, gamma = problem.rewards, problem.ahead(values), problem.discount
        mistakes = {
            NO_DISCOUNT: rewards + ahead,
            REWARD_ARRAY_DISCOUNTED: gamma * (rewards + ahead),
            NO_REWARD: gamma * ahead,
            ROW_ORDER: (rewards + gamma * ahead.reshape(rewards.shape[::-1]).T),
            REWARD_SCALED_BY_ENDING: (rewards * problem.chances.sum(axis=2) + gamma * ahead),
        }
        with solver.calling("q_from_values", problem, values) as q:
            expect_array(
                numbers(q, rewards.shape, "The result"),
                problem.one_step(values),
                "Q",
                lambda state, action: problem.working(state, action, values),  # noqa: B023
                mistakes,
            )


@needs(after=["q_from_values"])
def test_backup(helped, draw):
    """backup gives each state its best Q-value, from the old values alone."""
    for problem, values in problems_with_values(draw):
        q = problem.one_step(values)
        mistakes = {
            ARGMAX_FOR_MAX: q.argmax(axis=1),
            MEAN_OF_ACTIONS: q.mean(axis=1),
            BEST_BELOW_ZERO: np.maximum(q.max(axis=1), 0),
        }
        cause = Cause(
            "sweep-not-max-of-old",
            "Each state takes the largest of its own Q-values, all from the old values.",
        )
        with helped.calling("backup", problem, values, cause=cause) as result:
            expect_array(
                numbers(result, values.shape, "The result"),
                q.max(axis=1),
                "V",
                lambda state: f"max{tuple(np.round(q[state], 5).tolist())}",  # noqa: B023
                mistakes,
            )


def expect_optimum(solver, problem, optimum, accuracy, allowed, **causes):
    with solver.calling("value_iteration", problem, accuracy, **causes) as result:
        values = numbers(result, optimum.shape, "The result")
        (state,) = worst(values, optimum)
        if (error := abs(values[state] - optimum[state])) > allowed:
            raise Failure(
                expected=f"V[{state}] within {allowed:g} of V*[{state}] = {show(optimum[state])}",
                actual=f"V[{state}] = {values[state]:.10g}, which is off by {error:.3g}",
            )


def treadmill(reward, discount):
    """One state, whose one action pays and comes back. Returns it with its value."""
    problem = Problem(np.zeros((1, 1, 1), int), np.ones((1, 1, 1)), np.array([[reward]]), discount)
    return problem, np.array([reward / (1 - discount)])


@needs(after=["backup"])
def test_values_converge(helped, draw, passed):
    """value_iteration arrives at V*, whether the values rise or fall on the way."""
    cause = Cause(
        "stops-on-wrong-change",
        "It should sweep until the largest change in any state, up or down, is small.",
    )
    cases = [treadmill(1.0, 0.5), treadmill(-1.0, 0.5)]
    for n_states, n_actions, discount in ((3, 2, 0.5), (6, 4, 0.8), (4, 3, 0.0)):
        optimum = draw.integers(-20, 20, n_states).astype(float)
        problem = with_optimum(tangle(draw, n_states, n_actions, discount), draw, optimum)
        cases.append((problem, optimum))
    # One state settles at once and two move in opposite ways: a min or a sum of changes is 0.
    apart = np.arange(3).reshape(3, 1, 1), np.ones((3, 1, 1)), np.array([[0.0], [1], [-1]])
    cases.append((Problem(*apart, 0.5), np.array([0.0, 2, -2])))
    with relying_on(passed, "backup"):
        for problem, optimum in cases:
            expect_optimum(helped, problem, optimum, 1e-6, 1e-3, cause=cause)


@needs("values_converge")
def test_accuracy_is_met(helped, draw):
    """The result is within `accuracy` of V*, also when the discount is near 1."""
    cause = Cause(
        "stops-before-bound",
        "A small change is not yet a small error. Stop only when the handout's bound is met.",
    )
    cases = [(*treadmill(1.0, 0.9), 0.01), (*treadmill(-float(draw.integers(2, 9)), 0.995), 1e-3)]
    for discount, accuracy in ((0.95, 1e-9), (0.99, 1e-2)):
        optimum = draw.integers(100, 200, 5).astype(float)
        problem = with_optimum(tangle(draw, 5, 3, discount, going_on=[1.0]), draw, optimum)
        cases.append((problem, optimum, accuracy))
    for problem, optimum, accuracy in cases:
        expect_optimum(helped, problem, optimum, accuracy, accuracy * 1.001, cause=cause)


@needs("values_converge")
def test_large_value_iteration(helped, draw):
    """value_iteration works with 20,000 states."""
    optimum = draw.uniform(-5, 5, LARGE)
    problem = with_optimum(tangle(draw, LARGE, 2, 0.7), draw, optimum)
    expect_optimum(helped, problem, optimum, 1e-6, 1e-3, if_stopped=DENSE)
