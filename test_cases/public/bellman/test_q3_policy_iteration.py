"""Question 3: policy iteration."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from problems import Problem, numbers, smallest, tangle, with_q_values, worst

from autograder.expect import NO_RETURN, number, shaped, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs

CLEAR = 1e-6  # a gain that no rounding explains
CLOSE = 0.05  # whether values are exact is part of question 2
ABOVE_MARGIN = 2e-9
LONG = 120  # rungs of a ladder; each takes one round
SLOW_ROUND = 0.03  # seconds; with slower rounds, a right loop might not finish that ladder
LOOKING_AHEAD = ["q_from_values", "sweep_keeps_arguments"]
IMPROVING = ["improvement_is_greedy", "improvement_is_a_new_array"]
PARTS = [*LOOKING_AHEAD, *IMPROVING, "certain_policy"]

MAX_FOR_ARGMAX = Cause(
    "max-for-argmax", "It should hold the best actions' numbers, not their values."
)


@pytest.fixture
def helped(solver, passed):
    """The solver, with a right q_from_values if yours has failed."""
    return solver.replacing("q_from_values", unless=all(map(passed, LOOKING_AHEAD)))


def as_actions(value, problem, what):
    n_states, n_actions = problem.rewards.shape
    actions = numbers(value, (n_states,), what)
    if not np.isin(actions, range(n_actions)).all():
        raise Failure(
            f"{what} should hold actions from 0 to {n_actions - 1}.", actual=show(actions.tolist())
        )
    return actions.astype(int)


def expect_improvement(solver, problem, old, values, allowed, cause=""):
    """`allowed[s, a]` tells whether a is a right answer in s."""
    q = problem.one_step(values)
    with solver.calling("improve_policy", problem, old, values) as result:
        if np.allclose(numbers(result, old.shape, "The result"), q.max(axis=1)):
            raise Failure(expected="actions", actual=show(result), cause=MAX_FOR_ARGMAX)
        for state, action in enumerate(as_actions(result, problem, "The result")):
            if not allowed[state, action]:
                row = ", ".join(f"{each:.13g}" for each in q[state])
                raise Failure(
                    f"In state {state} the old action is {old[state]}, and the Q-values are {row}.",
                    expected=f"action {' or '.join(map(str, np.flatnonzero(allowed[state])))}",
                    actual=f"action {action}",
                    cause=cause,
                )


@needs(after=LOOKING_AHEAD)
def test_improvement_is_greedy(helped, draw):
    """improve_policy gives each state the action with the largest Q-value."""
    cause = Cause(
        "improvement-not-greedy",
        "Every state should get the action with the largest Q-value under `values`.",
    )
    cases = [(smallest(), np.array([4.0, 12.0]))]
    for n_states, n_actions, level in ((3, 2, 10), (8, 4, -0.4), (6, 5, -1000)):
        values = draw.integers(-20, 20, n_states).astype(float)
        q = level + draw.permuted(np.tile(np.arange(n_actions), (n_states, 1)), axis=1) / 4
        cases.append((with_q_values(tangle(draw, n_states, n_actions, 0.9), q, values), values))
    for problem, values in cases:
        q = problem.one_step(values)
        best = q == q.max(axis=1, keepdims=True)
        for old in (q.argmin(axis=1), draw.integers(q.shape[1], size=len(q))):
            expect_improvement(helped, problem, old, values, best, cause)


@needs("improvement_is_greedy", after=LOOKING_AHEAD)
def test_ties_keep_the_action(helped, draw):
    """improve_policy switches only for a gain above 1e-9."""
    stays = Cause(
        "switches-without-gain", "Without a gain of more than 1e-9, the old action stays."
    )
    switches = Cause(
        "small-gain-ignored",
        "A gain of more than 1e-9 is a reason to switch, however large the values are.",
    )
    old = np.array([2, 0, 1])
    kept = old[:, None] == np.arange(3)
    for gain, allowed, cause in (
        (0.0, kept, stays),
        (5e-10, kept, stays),
        (2e-9, ~kept, switches),
        (1.0, ~kept, ""),  # here the two best actions tie with each other
    ):
        values, q = draw.integers(-9, 9, 3).astype(float), draw.integers(20, 50, (3, 1))
        problem = with_q_values(tangle(draw, 3, 3, 0.5), q + gain * ~kept, values)
        expect_improvement(helped, problem, old, values, allowed, cause)


@needs("improvement_is_greedy", after=LOOKING_AHEAD)
def test_improvement_is_a_new_array(helped):
    """improve_policy returns a new array of ints, and does not change its arguments."""
    arguments = smallest(), np.array([0, 0]), np.array([4.0, 12.0])
    with helped.watching_arguments().calling("improve_policy", *arguments) as result:
        as_actions(result, smallest(), "The result")
        if np.asarray(result).dtype.kind not in "iu":
            raise Failure(
                expected="ints",
                actual=show(result),
                cause=Cause("actions-not-ints", "Only an int can pick a column of an array."),
            )


def ladder(draw, rungs, discount=0.9):
    """Action 0 quits with 1, and action 1 climbs. Climbing pays only at the top."""
    next_states = np.minimum(np.arange(rungs) + 1, rungs - 1).reshape(-1, 1, 1).repeat(2, axis=1)
    chances, rewards = np.zeros((rungs, 2, 1)), np.zeros((rungs, 2))
    chances[:-1, 1], rewards[:, 0], rewards[-1, 1] = 1, 1, draw.integers(50, 99)
    return Problem(next_states, chances, rewards, discount), np.zeros(rungs, int)


def flat_ladder(draw):
    """Every policy is worth about 1,000, and each round gains only a few times the margin."""
    problem, first = ladder(draw, 3)
    q = 1000 + np.array([[0, -5e-10], [0, -5e-10], [0, 6e-9]])
    return with_q_values(problem, q, np.full(3, 1000.0)), first


def has_time_for(solver, problem):
    """Time one round on a ladder. The handout does not ask that policy iteration be fast."""
    optimal = np.ones(len(problem.rewards), int)
    with situation(f"{problem}\nThe grader called policy_iteration with an optimal policy."):
        seconds = solver.harness.seconds_for(
            solver.lab, "policy_iteration", tuple(problem), optimal
        )
    return number(seconds, "The time") < SLOW_ROUND


def ladders(draw):
    """Yield problems, each with a policy to start from. The last of those is already optimal."""
    yield from (ladder(draw, rungs) for rungs in (2, 3, int(draw.integers(12, 20))))
    yield ladder(draw, 2)[0], np.ones(2, int)


def tangles(draw):
    for n_states, n_actions in ((4, 3), (9, 4)):
        problem = tangle(draw, n_states, n_actions, 0.8)
        # Rewards that are not round leave no ties, which have a check of their own.
        problem = problem._replace(rewards=problem.rewards + draw.random(problem.rewards.shape))
        yield problem, draw.integers(n_actions, size=n_states)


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
        (as_actions(actions, problem, "A pair's first part"), numbers(values, shape, "Its second"))
        for actions, values in pairs
    ]


def gains(problem, actions, values):
    """Return how much better than `actions` the best action is, in each state."""
    q = problem.one_step(values)
    return q.max(axis=1) - q[np.arange(len(q)), actions]


def own_worth(problem, actions, values):
    return problem.one_step(values)[np.arange(len(values)), actions]


def misfit(problem, actions, values):
    """Return how far `values` are from solving the equations of these actions."""
    return np.abs(values - own_worth(problem, actions, values)).max()


def expect_own_values(problem, rounds, index):
    """Fail unless the values of that round are those of its actions."""
    actions, values = rounds[index]
    own = own_worth(problem, actions, values)
    (state,) = worst(values, own)
    if abs(values[state] - own[state]) > CLOSE:
        other_round = Cause(
            "values-of-other-round",
            "A round's values should be those of that same round's actions.",
        )
        fits_another = any(misfit(problem, other, values) < CLEAR for other, _ in rounds)
        working = problem.working(state, actions[state], values)
        raise Failure(
            f"In round {index + 1}, state {state} takes action {actions[state]}.",
            expected=f"V[{state}] = {working} = {show(own[state])}",
            actual=f"V[{state}] = {show(values[state])}",
            cause=other_round if fits_another else "",
        )


def expect_no_gain(problem, rounds, allowed):
    left = gains(problem, *rounds[-1])
    if left.max() > allowed:
        raise Failure(
            f"It stopped after round {len(rounds)}, when state {left.argmax()} could still gain"
            f" {left.max():.4g}.",
            cause=Cause(
                "stops-while-improving",
                "It should go on until no action changes in any state, however many rounds that"
                " takes, and however little the values change.",
            ),
        )


def expect_rounds(problem, first, rounds, is_evaluation, gain_allowed):
    """`is_evaluation(actions, values)` excuses wrong values that have already cost points."""
    if (rounds[0][0] != first).any():
        raise Failure(
            expected=f"round 1 has the actions {show(first.tolist())}",
            actual=show(rounds[0][0].tolist()),
            cause=Cause(
                "first-policy-missing",
                "The list starts with the given policy. Is it stored too late, or overwritten?",
            ),
        )
    for index, (actions, values) in enumerate(rounds):
        if misfit(problem, actions, values) > CLOSE and not is_evaluation(actions, values):
            expect_own_values(problem, rounds, index)
    for count, ((old, values), (new, _)) in enumerate(pairwise(rounds), start=1):
        if (old == new).all():
            cause = Cause(
                "policy-listed-twice",
                "Each policy is listed once: stop as soon as improving changes nothing.",
            )
            raise Failure(f"Rounds {count} and {count + 1} have the same actions.", cause=cause)
        if gains(problem, new, values).max() > CLEAR:
            cause = Cause(
                "round-not-improved",
                "Each round's actions are the improvement of the round before.",
            )
            raise Failure(f"Round {count + 1} is not greedy for round {count}.", cause=cause)
    expect_no_gain(problem, rounds, gain_allowed)


@needs(after=[*PARTS, "exact_without_sweeps", "ties_keep_the_action"])
def test_rounds_are_listed(helped, draw, passed):
    """policy_iteration evaluates and improves in turn, and lists each policy once."""
    helped = helped.replacing("improve_policy", unless=all(map(passed, IMPROVING)))

    def is_own_evaluation(problem, actions, values):
        if passed("certain_policy"):
            return False
        policy = np.eye(problem.rewards.shape[1])[actions]
        with helped.calling("evaluate_policy", problem, policy) as result:
            return np.allclose(values, numbers(result, values.shape, "The result"))

    def expect_listed(problem, first, gain_allowed=CLEAR):
        with helped.watching_arguments().calling("policy_iteration", problem, first) as result:
            rounds = read_rounds(result, problem)
            expect_rounds(problem, first, rounds, partial(is_own_evaluation, problem), gain_allowed)

    cases = list(ladders(draw))
    if passed("certain_policy"):  # with wrong values, a right loop can circle for ever in these
        cases += tangles(draw)
    with relying_on(passed, *PARTS):
        for problem, first in cases:
            expect_listed(problem, first)
        if all(map(passed, [*PARTS, "exact_without_sweeps"])):
            if passed("ties_keep_the_action"):
                with situation("The Q-values here differ by less than the rounded rewards show."):
                    expect_listed(*flat_ladder(draw), gain_allowed=ABOVE_MARGIN)
            problem, first = ladder(draw, LONG, discount=0.99)
            if has_time_for(helped, problem):
                expect_listed(problem, first)


@needs(after=[*PARTS, "rounds_are_listed"])
def test_policy_iteration(solver, draw, passed):
    """In six small worlds, policy_iteration ends with an optimal policy and its values."""
    with relying_on(passed, *PARTS, "rounds_are_listed"):
        for problem, first in (*ladders(draw), *tangles(draw)):
            with solver.calling("policy_iteration", problem, first) as result:
                rounds = read_rounds(result, problem)
                expect_own_values(problem, rounds, len(rounds) - 1)
                expect_no_gain(problem, rounds, CLOSE)
