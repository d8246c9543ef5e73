"""Question 2: TD(0) and Monte Carlo. Each check has an example, and then random cases."""

from functools import partial

import pytest

from autograder.failures import Cause
from autograder.prerequisites import needs
from rlcourse.checks.functions import Function

UNCHANGED = Cause("values-copied", "The list is as it was. Change `values` itself, not a copy.")
VALUES = [8.0, 20.0, 4.0]

NO_FUTURE = Cause("no-future", "The next state's value is left out.")
OLD_VALUE_NOT_SUBTRACTED = Cause(
    "old-value-not-subtracted", "The old value is not subtracted from the target."
)
REWARD_DISCOUNTED = Cause(
    "reward-discounted", "The reward is discounted too. Only the future should be."
)
NO_ALPHA = Cause("no-alpha", "The learning rate is left out.")
VALUE_REPLACED_BY_STEP = Cause(
    "value-replaced-by-step", "The old value is replaced by the step, not moved by it."
)
STATE_ZERO_AS_END = Cause(
    "state-zero-as-end", "State 0 is taken for the end of the episode. Test with `is None`."
)
LAST_STEP_SKIPPED = Cause(
    "last-step-skipped", "The last step is skipped, but its reward must be learned too."
)
FIRST_STATE_ONLY = Cause(
    "first-state-only", "Only the first state of the episode learns. Every visited state should."
)
NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
WHOLE_RETURN_FOR_STATES = Cause(
    "whole-return-for-states", "Every state gets the return of the whole episode."
)
REWARD_FOR_RETURN = Cause(
    "reward-for-return", "Each state gets only its own reward, not the return."
)
DISCOUNTED_FROM_START_NOT_VISIT = Cause(
    "discounted-from-start-not-visit",
    "Rewards are discounted from the start of the episode, not from the visit.",
)
RETURNS_FROM_WRONG_END = Cause(
    "returns-from-wrong-end", "The returns are summed from the wrong end."
)
LAST_VISIT = Cause(
    "last-visit", "The last visit is used. Going backwards, the first that you meet is the last."
)


def in_place(student, name):
    update = getattr(student.load("controlLab"), name)
    return Function(name, partial(student.harness.values_after, update), "the list afterwards")


@pytest.fixture
def td(student):
    return in_place(student, "td_update")


@pytest.fixture
def mc(student):
    return in_place(student, "mc_update")


def cases(rng, middle):
    """Yield random arguments. `middle()` gives those between the values and alpha."""
    for gamma in (1.0, 0.0, *(rng.randint(5, 95) / 100 for _ in range(4))):
        values = [rng.randint(-40, 40) / 4 for _ in range(5)]
        rates = {"alpha": rng.randint(5, 95) / 100, "gamma": gamma}
        yield {"values": values, **middle(), **rates}, (5,)


def step(state, reward, next_state):
    return {"state": state, "reward": reward, "next_state": next_state}


def example(**middle):
    return {"values": VALUES, **middle, "alpha": 0.25, "gamma": 0.5}


def test_td_step(td, rng, stored):
    """td_update moves V(s) towards the reward plus the discounted V(s')."""
    mistakes = {
        UNCHANGED: VALUES,
        NO_DISCOUNT: [8, 20, 9.75],
        NO_FUTURE: [8, 20, 4.75],
        OLD_VALUE_NOT_SUBTRACTED: [8, 20, 8.25],
        REWARD_DISCOUNTED: [8, 20, 6.375],
        NO_ALPHA: [8, 20, 17],
        VALUE_REPLACED_BY_STEP: [8, 20, 3.25],
    }
    td.expect(example(**step(2, 7, 1)), [8, 20, 7.25], mistakes)
    zero = {STATE_ZERO_AS_END: [8, 20, 4.75]}
    td.expect(example(**step(2, 7, 0)), [8, 20, 5.75], zero)
    anywhere = cases(rng, lambda: step(rng.randrange(5), rng.randint(-9, 9), rng.randrange(5)))
    td.expect_as_stored(anywhere, stored)


@needs(after=["td_step"])
def test_td_last_step(td, rng, stored):
    """Nothing follows the last step of an episode."""
    skipped = {LAST_STEP_SKIPPED: VALUES}
    td.expect(example(**step(0, 28, None)), [13, 20, 4], skipped)
    ending = cases(rng, lambda: step(rng.randrange(5), rng.randint(-9, 9), None))
    td.expect_as_stored(ending, stored)


def episode(rng, states):
    return {"episode": [(state, rng.randint(-9, 9)) for state in states]}


def test_mc_returns(mc, rng, stored):
    """mc_update moves each visited state's value towards the return that followed."""
    mistakes = {
        UNCHANGED: VALUES,
        FIRST_STATE_ONLY: [8, 19, 4],
        NO_DISCOUNT: [16, 26, 11],
        WHOLE_RETURN_FOR_STATES: [10, 19, 7],
        REWARD_FOR_RETURN: [8, 16, 11],
        DISCOUNTED_FROM_START_NOT_VISIT: [9, 19, 5],
        RETURNS_FROM_WRONG_END: [8.5, 16, 12.25],
    }
    mc.expect(example(episode=[(1, 4), (0, 8), (2, 32)]), [12, 19, 11], mistakes)
    no_revisits = cases(rng, lambda: episode(rng, rng.sample(range(5), rng.randint(1, 5))))
    mc.expect_as_stored(no_revisits, stored)


@needs("mc_returns")
def test_mc_first_visit(mc, rng, stored):
    """A state that is visited several times learns once, from its first visit."""
    every = "Every visit is used. Only the first should be."
    mistakes = {
        LAST_VISIT: [12, 23, 4],
        Cause("every-visit-in-order", f"{every} (They are taken in order.)"): [12, 22.25, 4],
        Cause("every-visit-backwards", f"{every} (They are taken backwards.)"): [12, 21.25, 4],
    }
    mc.expect(example(episode=[(1, 4), (0, 8), (1, 32)]), [12, 19, 4], mistakes)
    mc.expect_as_stored(cases(rng, lambda: episode(rng, rng.choices(range(5), k=9))), stored)
