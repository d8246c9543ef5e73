"""Question 2: policy evaluation."""

from functools import partial

import numpy as np
from problems import (
    LARGE,
    NO_DISCOUNT,
    REWARD_DISCOUNTED,
    ROW_ORDER,
    numbers,
    smallest,
    tangle,
    with_q_values,
    worst,
)

from autograder.evidence import Evidence
from autograder.expect import expect_all
from autograder.failures import Cause, Failure, relying_on
from autograder.prerequisites import needs

CLOSE = 0.05  # whether values are exact has a check of its own
ENDS_SOON = (0.75, 0.5)  # then even a system that lacks the discount has a solution

SYSTEM_SIGN = Cause("system-sign", "A sign is wrong: the matrix is I - gamma * P.")
TRANSPOSED = Cause("system-transposed", "P is transposed: a row should be the state that is left.")
LIKELIEST_ACTION_ONLY = Cause(
    "likeliest-action-only",
    "Only the most likely action counts. Weight each action by its probability.",
)
REWARDS_IGNORE_POLICY = Cause(
    "rewards-ignore-policy", "The rewards are not weighted by the policy."
)
REWARDS_AVERAGED = Cause(
    "weighted-rewards-averaged", "The weighted rewards should be added up, not averaged."
)
ACTIONS_IGNORE_POLICY = Cause(
    "actions-ignore-policy", "The actions are not weighted by the policy."
)
OPTIMAL_VALUES = Cause("optimal-values", "These are the optimal values, not this policy's.")
SYSTEM_NOT_SOLVED = Cause(
    "system-not-solved", "The result is the right-hand side; the system is not solved."
)
BY_SWEEPS = Cause(
    "evaluates-by-sweeps",
    "Repeated sweeps would take millions of rounds here. Solve the linear system.",
)
DENSE = Cause("dense-system", "A dense matrix of this size does not fit. Keep every matrix sparse.")

# With one of these mistakes, the rest of the function can still be judged.
IN_THE_WEIGHTS = (REWARDS_IGNORE_POLICY, REWARDS_AVERAGED)
IN_THE_SYSTEM = (NO_DISCOUNT, REWARD_DISCOUNTED, ROW_ORDER, SYSTEM_SIGN, TRANSPOSED)


def charged_among(mistakes, failure_of):
    """Return the one of these mistakes that has cost the points of certain_policy, or None."""
    failure = failure_of("certain_policy")
    return failure.cause if failure and failure.cause in mistakes else None


def certain(draw, n_states, n_actions):
    return np.eye(n_actions)[draw.integers(n_actions, size=n_states)]


def mixed(draw, n_states, n_actions):
    return draw.multinomial(16, np.full(n_actions, 1 / n_actions), n_states) / 16


def worth(draw, problem, policy, lowest=-20):
    """Draw values, and set the rewards so that they are the policy's. Return all three."""
    values = lowest + 40 * draw.random(len(policy))
    q = draw.integers(-6, 7, policy.shape).astype(float)
    q += (values - (policy * q).sum(axis=1))[:, None]
    return with_q_values(problem, q, values), policy, values


def tangles(draw, choose):
    for n_states, n_actions, discount in ((3, 2, 0.5), (4, 4, 0.8), (9, 3, 0.75)):
        problem = tangle(draw, n_states, n_actions, discount, ENDS_SOON)
        yield worth(draw, problem, choose(draw, n_states, n_actions))


def wrong_equations(problem, policy, values):
    """Return the mistakes whose equation these values solve."""
    rewards, ahead, gamma = problem.rewards, problem.ahead(values), problem.discount
    q, paid = rewards + gamma * ahead, (policy * rewards).sum(axis=1)
    future = (policy * ahead).sum(axis=1)
    flows = (policy * values[:, None])[:, :, None] * problem.chances
    inflow = np.bincount(problem.next_states.ravel(), flows.ravel(), len(values))
    sides = [
        (NO_DISCOUNT, paid + future),
        (REWARD_DISCOUNTED, gamma * (paid + future)),
        (ROW_ORDER, paid + gamma * (policy * problem.ahead_misread(values)).sum(axis=1)),
        (SYSTEM_SIGN, paid - gamma * future),
        (SYSTEM_SIGN, gamma * future - paid),
        (TRANSPOSED, paid + gamma * inflow),
        (LIKELIEST_ACTION_ONLY, q[np.arange(len(q)), policy.argmax(axis=1)]),
        (REWARDS_IGNORE_POLICY, rewards.mean(axis=1) + gamma * future),
        (REWARDS_IGNORE_POLICY, rewards.sum(axis=1) + gamma * future),
        (REWARDS_IGNORE_POLICY, rewards.sum(axis=1, where=policy > 0) + gamma * future),
        (REWARDS_AVERAGED, paid / policy.shape[1] + gamma * future),
        (ACTIONS_IGNORE_POLICY, q.mean(axis=1)),
        (OPTIMAL_VALUES, q.max(axis=1)),
        (SYSTEM_NOT_SOLVED, paid),
    ]
    return {cause for cause, side in sides if np.allclose(values, side, atol=1e-4)}


def expect_values(solver, case, allowed=CLOSE, charged=None, **causes):
    """Fail unless the policy gets its values, or those that the `charged` mistake leads to."""
    problem, policy, expected = case
    with solver.calling("evaluate_policy", problem, policy, **causes) as result:
        values = numbers(result, expected.shape, "The result")
        (state,) = worst(values, expected)
        if abs(values[state] - expected[state]) <= allowed:
            return
        if charged not in (fits := wrong_equations(problem, policy, values)):
            raise Failure(
                expected=f"V[{state}] = {expected[state]:.12g}",
                actual=f"V[{state}] = {values[state]:.12g}",
                evidence=Evidence(fits),
            )


def test_certain_policy(solver, draw):
    """evaluate_policy finds the values of a policy that takes one action in each state."""
    example = smallest(), np.eye(3)[[1, 2]], np.array([0.5, 5.0])
    expect_all(partial(expect_values, solver), [example, *tangles(draw, certain)])


@needs(after=["certain_policy"])
def test_mixed_policy(solver, draw, passed, failure_of):
    """evaluate_policy weighs each action by the probability that the policy gives it."""
    example = smallest(), np.array([[0.75, 0.25, 0], [0, 0, 1]]), np.array([1.4, 5.0])
    with relying_on(passed, "certain_policy"):
        cases, charged = [example, *tangles(draw, mixed)], charged_among(IN_THE_SYSTEM, failure_of)
        expect_all(partial(expect_values, solver, charged=charged), cases)


@needs("certain_policy")
def test_exact_without_sweeps(solver, draw):
    """The values are exact, even with a discount of 0.9999999."""
    endless = tangle(draw, 3, 2, 1 - 1e-7, going_on=[1.0])
    case = worth(draw, endless, certain(draw, 3, 2), lowest=100)
    # Sweeps are far off here, and so the cause is certain. Rounding errors are not.
    expect_values(solver, case, allowed=50, cause=BY_SWEEPS, if_stopped=BY_SWEEPS)
    expect_values(solver, case, allowed=1e-4)
    case = worth(draw, endless._replace(discount=0.9), certain(draw, 3, 2))
    expect_values(solver, case, allowed=1e-9)


@needs(after=["certain_policy"])
def test_large_linear_system(solver, draw, passed, failure_of):
    """evaluate_policy solves its system for 20,000 states in time."""
    problem = tangle(draw, LARGE, 2, 0.7, ENDS_SOON, reach=3)
    case = worth(draw, problem, certain(draw, LARGE, 2))
    charged = charged_among(IN_THE_SYSTEM + IN_THE_WEIGHTS, failure_of)
    with relying_on(passed, "certain_policy"):
        expect_values(solver, case, charged=charged, if_stopped=DENSE)


@needs("certain_policy")
def test_unusual_evaluation(solver, draw):
    """evaluate_policy keeps its arguments, and takes a discount of 0 or 1, one action and ints."""
    for n_states, n_actions, discount, kind in (
        (3, 2, 0.0, float),
        (3, 2, 1.0, float),
        (1, 2, 0.5, float),
        (4, 1, 0.5, float),
        (5, 3, 0.5, int),
    ):
        problem = tangle(draw, n_states, n_actions, discount, ENDS_SOON)
        policy = certain(draw, n_states, n_actions).astype(kind)
        expect_values(solver.watching_arguments(), worth(draw, problem, policy))
