"""Question 1: returns. Like the later checks, each has an example and then random cases."""

import numpy as np

from autograder.failures import Cause, relying_on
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
INT_RETURNS = Cause(
    "int-returns", "The returns are kept in an array of ints, as `zeros_like(rewards)` makes."
)


def test_returns(function, draw, stored):
    """Each step's return is the discounted sum of the rewards from that step on."""
    mistakes = {
        NO_DISCOUNT: [6, 5, 3],
        DISCOUNTED_FROM_START: ([5.23, 4.23, 2.43]),
        REWARDS_NOT_SUMMED: [1, 1.8, 2.43],
        WHOLE_RETURN_FOR_STEPS: [5.23, 5.23, 5.23],
        RETURN_RESETS_AT_REWARD: [1, 2, 3],
        RETURNS_REVERSED: [3, 4.7, 5.23],
        PAST_REWARDS_SUMMED: [1, 2.9, 5.61],
    }
    returns_to_go = function("returns_to_go")
    returns_to_go.expect({"rewards": np.arange(1.0, 4), "gamma": 0.9}, [5.23, 4.7, 3], mistakes)
    sizes = ((1, 0.9), (6, 1.0), (4, 0.0), (7, 0.35), (9, 0.99))
    cases = [({"rewards": draw(n), "gamma": gamma}, (n,)) for n, gamma in sizes]
    returns_to_go.expect_as_stored(cases, stored)


@needs(after=["returns"])
def test_whole_number_rewards(function, rng, stored, passed):
    """The returns are floats even if the rewards are ints."""
    cut = {INT_RETURNS: [2, 3, 3]}
    rewards = np.array([rng.randint(-9, 9) for _ in range(6)])
    returns_to_go = function("returns_to_go")
    with relying_on(passed, "returns"):
        returns_to_go.expect({"rewards": np.arange(1, 4), "gamma": 0.5}, [2.75, 3.5, 3], cut)
        returns_to_go.expect_as_stored([({"rewards": rewards, "gamma": 0.7}, (6,))], stored)
