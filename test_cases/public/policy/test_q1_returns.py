"""Question 1: returns. Like the later checks, each has an example and then random cases."""

import numpy as np

from autograder.failures import relying_on
from autograder.prerequisites import needs


def test_returns(function, draw, stored):
    """Each step's return is the discounted sum of the rewards from that step on."""
    mistakes = {
        "The discount is left out.": [6, 5, 3],
        "Rewards are discounted from the start of the episode, not from each step.": (
            [5.23, 4.23, 2.43]
        ),
        "Each reward is discounted, but they are not added up.": [1, 1.8, 2.43],
        "Every step gets the return of the whole episode.": [5.23, 5.23, 5.23],
        "The sum starts again at each reward that is not 0. That suits only Pong.": [1, 2, 3],
        "The returns are in reverse order.": [3, 4.7, 5.23],
        "The rewards before each step are summed, not those after it.": [1, 2.9, 5.61],
    }
    returns_to_go = function("returns_to_go")
    returns_to_go.expect({"rewards": np.arange(1.0, 4), "gamma": 0.9}, [5.23, 4.7, 3], mistakes)
    sizes = ((1, 0.9), (6, 1.0), (4, 0.0), (7, 0.35), (9, 0.99))
    cases = [({"rewards": draw(n), "gamma": gamma}, (n,)) for n, gamma in sizes]
    returns_to_go.expect_as_stored(cases, stored)


@needs(after=["returns"])
def test_whole_number_rewards(function, rng, stored, passed):
    """The returns are floats even if the rewards are ints."""
    cut = {"The returns are kept in an array of ints, as `zeros_like(rewards)` makes.": [2, 3, 3]}
    rewards = np.array([rng.randint(-9, 9) for _ in range(6)])
    returns_to_go = function("returns_to_go")
    with relying_on(passed, "returns"):
        returns_to_go.expect({"rewards": np.arange(1, 4), "gamma": 0.5}, [2.75, 3.5, 3], cut)
        returns_to_go.expect_as_stored([({"rewards": rewards, "gamma": 0.7}, (6,))], stored)
