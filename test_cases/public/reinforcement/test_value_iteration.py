"""Batch value iteration: its values, and the Q-values and the policy that follow from them."""

import random
from dataclasses import replace

import pytest
from difficulties import (
    ANSWERS,
    BASICS,
    COPING,
    MISCOUNTS,
    NEGATIVE_REWARDS,
    NO_ACTIONS,
    NUMBERED_STATES,
    ODD_ACTIONS,
    STEP_REWARDS,
    TINY_REWARDS,
    UNREACHED_STATE,
    WORKAROUNDS,
    blaming,
    calls_that_passed,
    world_of_zeros,
)

from autograder.failures import Blocked, Cause, NotWritten, StudentError, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks.classic import succeeds
from rlcourse.checks.planning import queries
from rlcourse.checks.planning.iterations import expect_batch
from rlcourse.checks.planning.planners import NOTHING_PLANNED
from rlcourse.checks.planning.queries import expect_answers, policy_calls, q_calls, terminal_calls
from rlcourse.checks.planning.worlds import World, Worlds
from rlcourse.worlds.gridworld import Gridworld

NO_ANSWER_YET = Cause(
    "no-answer-before-planning",
    "Before the first iteration there is no answer. Work it out from the values.",
)
pytestmark = needs(after=[*BASICS, *ANSWERS])


@pytest.fixture
def agents(batch, failure_of):
    """The batch agents, unless their backup is so wrong that no other check can say anything."""
    failure = failure_of("backup_rule")
    if failure and failure.cause in MISCOUNTS:
        return replace(batch, extra=MISCOUNTS[failure.cause])
    if failure and failure.cause not in WORKAROUNDS:
        raise Blocked("backup_rule")
    return batch


@pytest.fixture
def answering(batch, failure_of):
    """The batch agents, if they have values of any kind. Answers are judged on those."""
    failure = failure_of("backup_rule")
    if failure and failure.cause == NOTHING_PLANNED:
        raise Blocked("backup_rule")
    if failure and failure.status != "failed" and failure.cause not in WORKAROUNDS:
        raise Blocked("backup_rule")
    return replace(batch, extra=MISCOUNTS.get(failure and failure.cause, 0))


def test_backup_rule(batch, rng):
    """An iteration gives a state its best reward plus discounted next value."""
    try:
        expect_batch(batch, Worlds().draw(rng, 3))
    except NotWritten:
        raise
    except StudentError as error:
        if succeeds(lambda: expect_batch(batch, Worlds(ends=False).draw(rng, 3))):
            error.cause = NO_ACTIONS
        raise
    expect_batch(batch, Worlds().draw(rng, 5))
    for discount in (0.0, 1.0):
        expect_batch(batch, Worlds(discount=discount).draw(rng, 2), 2)


def test_exact_values(agents, worlds, rng):
    """Values are not rounded, and no iteration is left out because it changes little."""
    plain = replace(worlds, noisy=False, loops=False)
    [tiny] = TINY_REWARDS.kinds(plain)
    with TINY_REWARDS.blamed():
        expect_batch(agents, tiny.draw(rng, 3))
    for calls_in in (q_calls, policy_calls):
        expect_small_differences(agents, plain, calls_in, seed=rng.random())


def expect_small_differences(agents, worlds, calls_in, seed):
    """Answers that are right in a world must stay right when all its rewards are made small."""

    def expect_right(**change):
        kind, rng = replace(worlds, **change), random.Random(seed)
        expect_answers(agents, [kind.draw(rng, 6), kind.draw(rng, 6)], calls_in, [2])

    if succeeds(lambda: expect_right(slack=0.05)):  # otherwise another check charges for it
        with TINY_REWARDS.blamed():
            expect_right(scale=1e-6)


def test_uncertain_outcomes(agents, worlds, rng):
    """Each outcome of an action counts by its probability."""
    expect_batch(agents, replace(worlds, noisy=True, loops=False).draw(rng, 3))


def test_batch_iterations(agents, worlds, rng):
    """Every iteration reads only the values of the one before it."""
    worlds = replace(worlds, loops=True)
    expect_batch(agents, worlds.draw(rng, 2))
    expect_batch(agents, worlds.draw(rng, 5), 2)


def test_q_from_values(answering, worlds, rng, failure_of):
    """getQValue looks one step ahead to the final values."""
    with sharing_the_backup(failure_of):
        expect_final_values(answering, [worlds.draw(rng, 3)], q_calls)


def test_policy_from_values(answering, worlds, rng, passed, failure_of):
    """getPolicy gives an action with the largest Q-value."""
    with sharing_the_backup(failure_of), relying_on(passed, "q_from_values"):
        expect_final_values(answering, [worlds.draw(rng, size) for size in (3, 6, 6)], policy_calls)


def sharing_the_backup(failure_of):
    """A wrong answer may come from a mistake in the backup, unless the worlds avoid that one."""

    def is_harmless(rule):
        failure = failure_of(rule)
        return not failure or failure.cause in WORKAROUNDS | MISCOUNTS

    return relying_on(is_harmless, "backup_rule")


def expect_final_values(agents, worlds, calls_in):
    expect_answers(agents, worlds, calls_in)
    with blaming("The same calls work after 1 iteration.", NO_ANSWER_YET):
        expect_answers(agents, worlds[:1], calls_in, [0])


def test_terminal_policy(answering, worlds, rng):
    """In a terminal state the policy is None."""
    if not worlds.ends:
        raise Blocked("backup_rule")
    world = worlds.draw(rng, 2)
    with situation("The state is terminal.", NO_ACTIONS, explains=StudentError):
        expect_answers(answering, [world], terminal_calls, [1])


def expect_coping(difficulty, agents, worlds, rng, passed, sizes=(3,)):
    """The values, the Q-values and the policy must all be right in spite of one difficulty."""
    for kind in difficulty.kinds(worlds):
        drawn = [kind.draw(rng, size) for size in sizes]
        with difficulty.blamed():
            expect_batch(agents, drawn[0], 2)
        with situation(difficulty.description, difficulty.cause, explains=StudentError):
            expect_answers(agents, drawn, lambda world: calls_that_passed(world, passed), [2])


def test_reward_of_each_step(agents, worlds, rng, passed):
    """A reward may depend on the action and on the next state."""
    expect_coping(STEP_REWARDS, agents, worlds, rng, passed, sizes=(2, 6, 6, 6))


def test_negative_rewards(agents, worlds, rng, passed):
    """The best action is found however negative the values are, and if its value is 0."""
    expect_coping(NEGATIVE_REWARDS, agents, worlds, rng, passed, sizes=(4,))
    with world_of_zeros(worlds, rng) as world:
        expect_batch(agents, world, 2)
        expect_answers(agents, [world], lambda world: calls_that_passed(world, passed), [2])


def test_any_states(agents, worlds, rng, passed):
    """States and actions may have any names, and states may come in any order."""
    expect_coping(NUMBERED_STATES, agents, worlds, rng, passed)
    expect_coping(ODD_ACTIONS, agents, worlds, rng, passed, sizes=(3, 6, 6))


def test_unreached_state(agents, worlds, rng, passed):
    """A state that nothing leads to gets its value too."""
    expect_coping(UNREACHED_STATE, agents, worlds, rng, passed)


def test_questions_change_nothing(agents, worlds, rng, passed):
    """An answer depends neither on earlier questions nor on other agents."""
    world, other = worlds.draw(rng, 4), worlds.draw(rng, 4)
    queries.expect_steady(agents, world, other, calls_that_passed(world, passed), rng, 2)


@needs(after=COPING)
def test_plans_gridworld(batch, rng, passed):
    """In a slippery Gridworld with a living reward, values, Q-values and policy are all right."""
    grid = Gridworld([[" ", " ", rng.randint(60, 99)], ["S", " ", rng.randint(20, 50)]])
    grid.setLivingReward(rng.randint(2, 9))
    world = World.of(grid, discount=rng.choice([0.7, 0.8]), slack=0.01)
    # This is the agent as it was handed in: nothing here works around a mistake.
    with relying_on(passed, *BASICS, *ANSWERS, *COPING):
        expect_batch(batch, world, 4)
        calls = q_calls(world) + policy_calls(world) + policy_calls(world, "getAction")
        expect_answers(batch, [world], lambda _: calls, [2, 4])
