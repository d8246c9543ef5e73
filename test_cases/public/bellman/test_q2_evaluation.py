"""Question 2: policy evaluation."""

import numpy as np
from problems import LARGE, numbers, smallest, tangle, with_q_values, worst

from autograder.expect import show
from autograder.failures import Cause, Failure
from autograder.prerequisites import needs

NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
SYSTEM_SIGN = Cause("system-sign", "A sign is wrong: the matrix is I - gamma * P.")
LIKELIEST_ACTION_ONLY = Cause(
    "likeliest-action-only",
    "Only the most likely action counts. Weight each action by its probability.",
)
REWARDS_IGNORE_POLICY = Cause(
    "rewards-ignore-policy", "The rewards are not weighted by the policy."
)
ACTIONS_IGNORE_POLICY = Cause(
    "actions-ignore-policy", "The actions are not weighted by the policy."
)
OPTIMAL_VALUES = Cause("optimal-values", "These are the optimal values, not this policy's.")
SYSTEM_NOT_SOLVED = Cause(
    "system-not-solved", "The result is the right-hand side; the system is not solved."
)


def certain(draw, problem):
    n_states, n_actions = problem.rewards.shape
    return np.eye(n_actions)[draw.integers(n_actions, size=n_states)]


def worth(problem, draw, policy, values):
    """Set the rewards so that `policy` has these values."""
    q = draw.integers(-6, 7, policy.shape).astype(float)
    return with_q_values(problem, q + (values - (policy * q).sum(axis=1))[:, None], values)


def diagnose(problem, policy, values):
    """Name the wrong equation that the student's values solve, if only one fits."""
    rewards, ahead, gamma = problem.rewards, problem.ahead(values), problem.discount
    q, paid = rewards + gamma * ahead, (policy * rewards).sum(axis=1)
    future = (policy * ahead).sum(axis=1)
    sides = {
        NO_DISCOUNT: paid + future,
        SYSTEM_SIGN: paid - gamma * future,
        LIKELIEST_ACTION_ONLY: (q[np.arange(len(q)), policy.argmax(axis=1)]),
        REWARDS_IGNORE_POLICY: rewards.mean(axis=1) + gamma * future,
        ACTIONS_IGNORE_POLICY: q.mean(axis=1),
        OPTIMAL_VALUES: q.max(axis=1),
        SYSTEM_NOT_SOLVED: paid,
    }
    causes = [cause for cause, side in sides.items() if np.allclose(values, side)]
    return causes[0] if len(causes) == 1 else ""


def expect_values(solver, problem, policy, expected, allowed=1e-3, cause="", if_stopped=""):
    with solver.calling("evaluate_policy", problem, policy, if_stopped=if_stopped) as result:
        values = numbers(result, expected.shape, "The result")
        (state,) = worst(values, expected)
        if abs(values[state] - expected[state]) > allowed:
            raise Failure(
                expected=f"V[{state}] = {show(expected[state])}",
                actual=f"V[{state}] = {values[state]:.10g}",
                cause=cause or diagnose(problem, policy, values),
            )


def expect_on_tangles(solver, draw, choose):
    for n_states, n_actions, discount in ((3, 2, 0.5), (4, 4, 0.8), (9, 3, 0.75), (1, 2, 0.0)):
        problem = tangle(draw, n_states, n_actions, discount)
        policy, values = choose(problem), draw.integers(-20, 20, n_states).astype(float)
        expect_values(solver, worth(problem, draw, policy, values), policy, values)


def test_certain_policy(solver, draw):
    """evaluate_policy finds the values of a policy that takes one action in each state."""
    expect_values(solver, smallest(), np.eye(3)[[2, 1]], np.array([36 / 7, 4.0]))
    expect_on_tangles(solver, draw, lambda problem: certain(draw, problem))


@needs("certain_policy")
def test_mixed_policy(solver, draw):
    """evaluate_policy weighs each action by the probability that the policy gives it."""
    policy = np.array([[0.75, 0.25, 0], [0, 0, 1]])
    expect_values(solver, smallest(), policy, np.array([1.4, 5.0]))

    def mixed(problem):
        n_states, n_actions = problem.rewards.shape
        return draw.multinomial(16, np.full(n_actions, 1 / n_actions), n_states) / 16

    expect_on_tangles(solver, draw, mixed)


@needs("certain_policy")
def test_exact_without_sweeps(solver, draw):
    """The values are exact with a discount of 0.9999999, and with 1 if episodes end."""
    cause = Cause(
        "evaluates-by-sweeps",
        "Repeated sweeps would take millions of rounds here. Solve the linear system.",
    )
    for discount, going_on, allowed in ((0.9, 1.0, 1e-9), (1 - 1e-7, 1.0, 1e-4), (1.0, 0.75, 1e-9)):
        problem = tangle(draw, 3, 2, discount, [going_on])
        policy, values = certain(draw, problem), draw.integers(100, 200, 3).astype(float)
        problem = worth(problem, draw, policy, values)
        expect_values(solver, problem, policy, values, allowed, cause, if_stopped=cause)


@needs("certain_policy")
def test_large_linear_system(solver, draw):
    """evaluate_policy works with 20,000 states."""
    problem = tangle(draw, LARGE, 2, 0.7, reach=3)
    policy, values = certain(draw, problem), draw.uniform(-5, 5, LARGE)
    cause = Cause(
        "dense-system", "A dense matrix of this size does not fit. Keep every matrix sparse."
    )
    expect_values(solver, worth(problem, draw, policy, values), policy, values, if_stopped=cause)
