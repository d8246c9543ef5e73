"""Question 2: TD(0) and Monte Carlo. Each check has two examples, and then random cases."""

from functools import partial

import pytest

from autograder.failures import Cause, relying_on
from autograder.prerequisites import needs
from rlcourse.checks.functions import Function

UNCHANGED = Cause("values-copied", "The list is as it was. Change `values` itself, not a copy.")
VALUES = ([8.0, 20.0, 4.0], [-4.0, 12.0, 16.0])

NO_FUTURE = Cause("no-future", "The next state's value is left out.")
OLD_VALUE_NOT_SUBTRACTED = Cause(
    "old-value-not-subtracted", "The old value is not subtracted from the target."
)
REWARD_DISCOUNTED = Cause(
    "reward-discounted", "The reward is discounted too. Only the future should be."
)
OLD_VALUE_DISCOUNTED = Cause("old-value-discounted", "The discount covers the old value too.")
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
OWN_REWARD_LEFT_OUT = Cause(
    "leaving-reward-left-out", "A state's return leaves out the reward for leaving it."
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


def cases(rng, middle, gammas=None):
    """Yield random arguments. `middle()` gives those between the values and alpha."""
    for gamma in gammas or (1.0, *(rng.randint(5, 95) / 100 for _ in range(4))):
        values = [rng.randint(-40, 40) / 4 for _ in range(5)]
        rates = {"alpha": rng.randint(5, 95) / 100, "gamma": gamma}
        yield {"values": values, **middle(), **rates}, (5,)


def examples(first, second, gammas=(0.5, 0.75)):
    """Return two calls. `first` and `second` are the arguments between the values and alpha."""
    return [
        {"values": VALUES[0], **first, "alpha": 0.25, "gamma": gammas[0]},
        {"values": VALUES[1], **second, "alpha": 0.1, "gamma": gammas[1]},
    ]


def step(state, reward, next_state):
    return {"state": state, "reward": reward, "next_state": next_state}


def random_step(rng, next_states):
    return step(rng.randrange(5), rng.randint(-9, 9), rng.choice(next_states))


def random_episode(rng, states):
    return {"episode": [(state, rng.randint(-9, 9)) for state in states]}


def test_td_step(td, rng, stored):
    """td_update moves V(s) towards the reward plus the discounted V(s')."""
    mistakes = {
        UNCHANGED: VALUES,
        NO_DISCOUNT: ([8, 20, 9.75], [-4, 11.9, 16]),
        NO_FUTURE: ([8, 20, 4.75], [-4, 10.3, 16]),
        OLD_VALUE_NOT_SUBTRACTED: ([8, 20, 8.25], [-4, 12.7, 16]),
        REWARD_DISCOUNTED: ([8, 20, 6.375], [-4, 11.625, 16]),
        OLD_VALUE_DISCOUNTED: ([8, 20, 7.75], [-4, 11.8, 16]),
        NO_ALPHA: ([8, 20, 17], [-4, 7, 16]),
        VALUE_REPLACED_BY_STEP: ([8, 20, 3.25], [-4, -0.5, 16]),
    }
    calls = examples(step(2, 7, 1), step(1, -5, 2))
    td.expect_examples(calls, ([8, 20, 7.25], [-4, 11.5, 16]), mistakes)
    td.expect_as_stored(cases(rng, lambda: random_step(rng, range(1, 5))), stored)


@needs(after=["td_step"])
def test_td_last_step(td, rng, stored, passed):
    """Nothing follows the last step of an episode, and only None marks that step."""
    with relying_on(passed, "td_step"):
        calls = examples(step(0, 28, None), step(1, 2, None))
        td.expect_examples(calls, ([13, 20, 4], [-4, 11, 16]), {LAST_STEP_SKIPPED: VALUES})
        td.expect_as_stored(cases(rng, lambda: random_step(rng, [None])), stored)
    if passed("td_step"):
        as_end = {STATE_ZERO_AS_END: ([8, 20, 4.75], [-4, 10.3, 16])}
        calls = examples(step(2, 7, 0), step(1, -5, 0))
        td.expect_examples(calls, ([8, 20, 5.75], [-4, 10, 16]), as_end)


def test_mc_returns(mc, rng, stored):
    """mc_update moves each visited state's value towards the return that followed."""
    mistakes = {
        UNCHANGED: VALUES,
        FIRST_STATE_ONLY: ([8, 19, 4], [-4, 12, 14.4]),
        NO_DISCOUNT: ([16, 26, 11], [-4, 11.6, 14.6]),
        WHOLE_RETURN_FOR_STATES: ([10, 19, 7], [-4, 10.8, 14.4]),
        REWARD_FOR_RETURN: ([8, 16, 11], [-4, 11.6, 13.8]),
        DISCOUNTED_FROM_START_NOT_VISIT: ([9, 19, 5], [-4, 11.4, 14.4]),
        RETURNS_FROM_WRONG_END: ([8.5, 16, 12.25], [-4, 11.15, 13.8]),
        OWN_REWARD_LEFT_OUT: ([14, 21, 3], [-4, 10.8, 15.2]),
        NO_ALPHA: ([24, 16, 32], [-4, 8, 0]),
    }
    calls = examples({"episode": [(1, 4), (0, 8), (2, 32)]}, {"episode": [(2, -6), (1, 8)]})
    mc.expect_examples(calls, ([12, 19, 11], [-4, 11.6, 14.4]), mistakes)
    no_revisits = cases(rng, lambda: random_episode(rng, rng.sample(range(5), rng.randint(1, 5))))
    mc.expect_as_stored(no_revisits, stored)


@needs(after=["mc_returns"])
def test_mc_first_visit(mc, rng, stored, passed):
    """A state that is visited several times learns once, from its first visit."""
    every = "Every visit is used. Only the first should be."
    in_order = Cause("every-visit-in-order", f"{every} (They are taken in order.)")
    backwards = Cause("every-visit-backwards", f"{every} (They are taken backwards.)")
    mistakes = {
        LAST_VISIT: ([16, 23, 4], [-3.2, 12, 15.6]),
        in_order: ([16, 27.5, 4], [-3.2, 12, 14.7]),
        backwards: ([16, 28.25, 4], [-3.2, 12, 14.64]),
    }
    # With gamma = 1, a mistake in discounting does not show again.
    episodes = {"episode": [(1, 4), (0, 8), (1, 32)]}, {"episode": [(2, -6), (2, 8), (0, 4)]}
    gammas = (1.0, 1.0, 0.9, 0.55, 0.2) if passed("mc_returns") else (1.0, 1.0)
    revisits = cases(rng, lambda: random_episode(rng, rng.choices(range(5), k=9)), gammas)
    with relying_on(passed, "mc_returns"):
        mc.expect_examples(examples(*episodes, (1.0, 1.0)), ([16, 26, 4], [-3.2, 12, 15]), mistakes)
        mc.expect_as_stored(revisits, stored)


@needs("mc_returns")
def test_mc_gamma_zero(mc):
    """With gamma = 0, each state learns from its own reward alone."""
    calls = examples({"episode": [(1, 4), (0, 8), (2, 32)]}, {"episode": [(2, 6)]}, (0.0, 0.0))
    mc.expect_examples(calls, ([8, 16, 11], [-4, 12, 15]), {})
