"""Question 1: returns. Like the later checks, each has two examples and then random cases."""

import numpy as np
from comparisons import expect_same_for_ints, naming_normalisation

from autograder.failures import Cause
from autograder.prerequisites import needs

NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
DISCOUNTED_FROM_START = Cause(
    "discounted-from-start",
    "Rewards are discounted from the start of the episode, not from each step.",
)
REWARDS_NOT_SUMMED = Cause(
    "rewards-not-summed", "Each reward is discounted, but they are not added up."
)
WHOLE_RETURN_FOR_STEPS = Cause(
    "whole-return-for-steps", "Every step gets the return of the whole episode."
)
RETURN_RESETS_AT_REWARD = Cause(
    "return-resets-at-reward",
    "The sum starts again at each reward that is not 0. That suits only Pong.",
)
RETURNS_REVERSED = Cause("returns-reversed", "The returns are in reverse order.")
PAST_REWARDS_SUMMED = Cause(
    "past-rewards-summed", "The rewards before each step are summed, not those after it."
)
OWN_REWARD_DISCOUNTED = Cause(
    "own-reward-discounted", "A step's own reward is discounted too. Only later ones should be."
)
OWN_REWARD_LEFT_OUT = Cause(
    "own-reward-left-out", "Each step gets the return of the next one, without its own reward."
)
ONE_STEP_AHEAD = Cause(
    "one-step-ahead", "Only the next reward is added, not the whole return of the next step."
)
NORMALISED = Cause(
    "returns-normalised",
    "The returns are normalised, as by their mean or deviation. Leave them as they are.",
)
INT_RETURNS = Cause(
    "int-returns", "The returns are kept in an array of ints, as `zeros_like(rewards)` makes."
)

EXAMPLES = [
    {"rewards": np.array([1.0, 2, 3]), "gamma": 0.9},
    {"rewards": np.array([4.0, 0, -8, 32]), "gamma": 0.5},
]
RAISE = [5, 5, 5, 10]  # with gamma = 0.5, adding these rewards raises every return by 10


def test_returns(function, draw, stored):
    """Each step's return is the discounted sum of the rewards from that step on."""
    mistakes = {
        NO_DISCOUNT: ([6, 5, 3], [28, 24, 24, 32]),
        DISCOUNTED_FROM_START: ([5.23, 4.23, 2.43], [6, 2, 2, 4]),
        REWARDS_NOT_SUMMED: ([1, 1.8, 2.43], [4, 0, -2, 4]),
        WHOLE_RETURN_FOR_STEPS: ([5.23, 5.23, 5.23], [6, 6, 6, 6]),
        RETURN_RESETS_AT_REWARD: ([1, 2, 3], [4, -4, -8, 32]),
        RETURNS_REVERSED: ([3, 4.7, 5.23], [32, 8, 4, 6]),
        PAST_REWARDS_SUMMED: ([1, 2.9, 5.61], [4, 2, -7, 28.5]),
        OWN_REWARD_DISCOUNTED: ([4.707, 4.23, 2.7], [3, 2, 4, 16]),
        OWN_REWARD_LEFT_OUT: ([4.7, 3, 0], [4, 8, 32, 0]),
        ONE_STEP_AHEAD: ([2.8, 4.7, 3], [4, -4, 8, 32]),
    }
    returns_to_go = function("returns_to_go")
    with naming_normalisation(NORMALISED, returns_to_go, EXAMPLES[1], (4,), "rewards", RAISE):
        returns_to_go.expect_examples(EXAMPLES, ([5.23, 4.7, 3], [6, 4, 8, 32]), mistakes)
    sizes = ((1, 0.9), (6, 1.0), (7, 0.35), (9, 0.99))
    cases = [({"rewards": draw(n), "gamma": gamma}, (n,)) for n, gamma in sizes]
    returns_to_go.expect_as_stored(cases, stored)


@needs(after=["returns"])
def test_whole_number_rewards(function, passed):
    """The returns are the same whether the rewards are ints or floats."""
    returns_to_go = function("returns_to_go")
    expect_same_for_ints(returns_to_go, EXAMPLES[0], (4,), INT_RETURNS, passed, ["returns"])


@needs("returns")
def test_gamma_zero(function, draw):
    """With gamma = 0, each step's return is its own reward."""
    rewards = draw(4)
    function("returns_to_go").expect({"rewards": rewards, "gamma": 0.0}, rewards)
