"""Question 3: policy iteration."""

from itertools import pairwise

import numpy as np
from problems import Problem, numbers, smallest, tangle, with_q_values, worst

from autograder.expect import NO_RETURN, shaped, show
from autograder.failures import Cause, Failure, relying_on
from autograder.prerequisites import needs

CLEAR = 1e-6  # a gain that no rounding explains
PARTS = ["improvement_is_greedy", "certain_policy"]


def as_actions(value, problem, what):
    n_states, n_actions = problem.rewards.shape
    actions = numbers(value, (n_states,), what)
    if not np.isin(actions, range(n_actions)).all():
        raise Failure(
            expected=f"actions from 0 to {n_actions - 1}",
            actual=show(actions.tolist()),
            cause=Cause(
                "max-for-argmax", "It should hold the best actions' numbers, not their values."
            ),
        )
    return actions.astype(int)


def expect_improvement(solver, problem, old, values, allowed, cause):
    """`allowed[s, a]` tells whether a is a right answer in s."""
    with solver.calling("improve_policy", problem, old, values, cause=cause) as result:
        for state, action in enumerate(as_actions(result, problem, "The result")):
            if not allowed[state, action]:
                q = ", ".join(f"{each:.13g}" for each in problem.one_step(values)[state])
                raise Failure(
                    f"In state {state}, the old action is {old[state]} and the Q-values are {q}.",
                    expected=f"action {' or '.join(map(str, np.flatnonzero(allowed[state])))}",
                    actual=f"action {action}",
                )


@needs(after=["q_from_values"])
def test_improvement_is_greedy(helped, draw):
    """improve_policy gives each state its best action."""
    cause = Cause(
        "improvement-not-greedy",
        "Every state should get the action with the largest Q-value under `values`.",
    )
    cases = [(smallest(), np.array([4.0, 12.0]))]
    for n_states, n_actions, level in ((3, 2, 0), (8, 4, 0), (6, 5, -1000)):
        values = draw.integers(-20, 20, n_states).astype(float)
        q = level + draw.permuted(np.tile(np.arange(n_actions), (n_states, 1)), axis=1) / 4
        cases.append((with_q_values(tangle(draw, n_states, n_actions, 0.9), q, values), values))
    for problem, values in cases:
        q = problem.one_step(values)
        best = q == q.max(axis=1, keepdims=True)
        for old in (q.argmin(axis=1), draw.integers(q.shape[1], size=len(q))):
            expect_improvement(helped, problem, old, values, best, cause)


@needs("improvement_is_greedy")
def test_ties_keep_the_action(helped, draw):
    """improve_policy switches only for a gain above 1e-9."""
    for gain in (0.0, 1e-11, 1e-7):
        cause = Cause(
            "small-gain-ignored",
            "A gain of more than 1e-9 is a reason to switch, however large the values are.",
        )
        if gain < 1e-9:
            cause = Cause(
                "switches-without-gain", "Without a gain of more than 1e-9, the old action stays."
            )
        old, values = np.array([2, 0, 1]), draw.integers(-9, 9, 3).astype(float)
        kept = old[:, None] == np.arange(3)
        q = draw.integers(20, 50, (3, 1)) + gain * ~kept
        problem = with_q_values(tangle(draw, 3, 3, 0.5), q, values)
        expect_improvement(helped, problem, old, values, kept if gain < 1e-9 else ~kept, cause)


def ladder(draw, rungs):
    """Action 0 quits with 1, and action 1 climbs. Climbing pays only at the top."""
    next_states = np.minimum(np.arange(rungs) + 1, rungs - 1).reshape(-1, 1, 1).repeat(2, axis=1)
    chances, rewards = np.zeros((rungs, 2, 1)), np.zeros((rungs, 2))
    chances[:-1, 1], rewards[:, 0], rewards[-1, 1] = 1, 1, draw.integers(50, 99)
    return Problem(next_states, chances, rewards, 0.9), np.zeros(rungs, int)


def read_rounds(result, problem):
    if result is None:
        raise Failure("The result is None.", cause=NO_RETURN)
    pairs = shaped(result, list[tuple[object, object]], "The list of (actions, values)")
    if not pairs:
        raise Failure(
            "The list is empty.",
            cause=Cause("no-rounds", "Even an optimal policy has its one round."),
        )
    shape = problem.rewards.shape[:1]
    return [
        (as_actions(actions, problem, "A round's actions"), numbers(values, shape, "Its values"))
        for actions, values in pairs
    ]


def expect_rounds(problem, first, rounds):
    states = np.arange(len(first))
    if (rounds[0][0] != first).any():
        raise Failure(
            expected=f"round 1 has the actions {show(first.tolist())}",
            actual=show(rounds[0][0].tolist()),
            cause=Cause(
                "first-policy-missing",
                "The list starts with the given policy. Is it stored too late, or overwritten?",
            ),
        )
    gains = []
    for number, (actions, values) in enumerate(rounds, start=1):
        q = problem.one_step(values)
        own = q[states, actions]
        (state,) = worst(values, own)
        if abs(values[state] - own[state]) > 1e-3:
            working = problem.working(state, actions[state], values)
            raise Failure(
                f"In round {number}, state {state} takes action {actions[state]}.",
                expected=f"V[{state}] = {working} = {show(own[state])}",
                actual=f"V[{state}] = {show(values[state])}",
                cause=Cause(
                    "values-of-other-round",
                    "A round's values should be those of that same round's actions.",
                ),
            )
        gains.append(q.max(axis=1, keepdims=True) - q)
    for number, ((old, _), (new, _)) in enumerate(pairwise(rounds), start=1):
        if (old == new).all():
            cause = Cause(
                "policy-listed-twice",
                "Each policy is listed once: stop as soon as improving changes nothing.",
            )
            raise Failure(f"Rounds {number} and {number + 1} have the same actions.", cause=cause)
        if gains[number - 1][states, new].max() > CLEAR:
            cause = Cause(
                "round-not-improved",
                "Each round's actions are the improvement of the round before.",
            )
            raise Failure(f"Round {number + 1} is not greedy for round {number}.", cause=cause)
    left = gains[-1][states, rounds[-1][0]]
    if left.max() > CLEAR:
        raise Failure(
            f"It stopped after round {len(rounds)}, when state {left.argmax()} could still gain"
            f" {left.max():.4g}.",
            cause=Cause(
                "stops-while-improving", "It should go on until no action changes in any state."
            ),
        )


@needs(after=PARTS)
def test_policy_iteration(helped, draw, passed):
    """policy_iteration evaluates and improves in turn, until the policy is optimal."""
    cases = [ladder(draw, 2), ladder(draw, 3), ladder(draw, int(draw.integers(12, 20)))]
    cases.append((cases[0][0], np.ones(2, int)))
    for n_states, n_actions in ((4, 3), (9, 4)):
        problem = tangle(draw, n_states, n_actions, 0.8)
        # Rewards that are not round leave no ties, which have a check of their own.
        problem = problem._replace(rewards=problem.rewards + draw.random(problem.rewards.shape))
        cases.append((problem, draw.integers(n_actions, size=n_states)))
    for problem, first in cases:
        with (
            relying_on(passed, *PARTS),
            helped.calling("policy_iteration", problem, first) as result,
        ):
            expect_rounds(problem, first, read_rounds(result, problem))
