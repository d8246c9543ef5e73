"""Question 5: PPO's clipped objective."""

import numpy as np
import pytest

from autograder.failures import Cause

NO_CLIP = Cause("no-clip", "The ratio is not clipped.")
NO_MIN = Cause("no-minimum", "Only the clipped term is used. Take the smaller of the two terms.")
EARLY_MIN = Cause(
    "minimum-before-advantage",
    "The minimum is taken before multiplying by the advantage, whose sign matters.",
)
SIGN = Cause(
    "loss-for-objective", "This is the loss, with the wrong sign. The objective is maximized."
)
PRODUCT = Cause(
    "product-clipped", "The product with the advantage is clipped. Only the ratio should be."
)
NO_MEAN = Cause("objective-summed", "The objective is a mean over the steps, not a sum.")
FLAT_ON_BOTH_SIDES = Cause(
    "flat-on-both-sides", "Every ratio outside the clip gets 0, but only one side of it is flat."
)
DERIVATIVE_IN_RATIO = Cause(
    "derivative-in-ratio", "This is the derivative in the ratio, not in logp."
)


def arguments(ratios, old_logp, advantages, clip):
    logp = old_logp + np.log(ratios)
    return {"logp": logp, "old_logp": old_logp, "advantages": advantages, "clip": clip}


EXAMPLE = arguments([1.5, 0.5, 1.5, 0.5], np.full(4, -1.0), np.array([2.0, 1.0, -3.0, -5.0]), 0.2)


@pytest.fixture
def batches(draw, rng):
    """Random calls. No ratio lies on an edge of the clip, where there is no derivative."""
    return [
        arguments([rng.randrange(35, 170, 10) / 100 for _ in range(n)], draw(n) - 3, draw(n), clip)
        for n, clip in ((1, 0.2), (8, 0.1), (12, 0.2), (12, 0.3), (9, 0.5))
    ]


def test_clipped_objective(function, batches, stored):
    """ppo_objective is the mean of the smaller of the plain and the clipped term."""
    mistakes = {NO_CLIP: -0.875, NO_MIN: -1.1, EARLY_MIN: -0.8, SIGN: 1.4, NO_MEAN: -5.6}
    mistakes |= {
        PRODUCT: -1.325,
        Cause("product-clipped-without-minimum", f"{PRODUCT} The minimum is missing too."): 0.9,
    }
    function("ppo_objective").expect(EXAMPLE, -1.4, mistakes)
    function("ppo_objective").expect_as_stored([(call, ()) for call in batches], stored)


def test_clipped_gradient(function, batches, stored):
    """ppo_gradient is the derivative of that objective in each entry of logp."""
    mistakes = {
        NO_CLIP: [0.75, 0.125, -1.125, -0.625],
        FLAT_ON_BOTH_SIDES: [0, 0, 0, 0],
        EARLY_MIN: [0, 0.125, 0, -0.625],
        SIGN: [0, -0.125, 1.125, 0],
        NO_MEAN: [0, 0.5, -4.5, 0],
        DERIVATIVE_IN_RATIO: [0, 0.25, -0.75, 0],
    }
    function("ppo_gradient").expect(EXAMPLE, [0, 0.125, -1.125, 0], mistakes)
    cases = [(call, call["logp"].shape) for call in batches]
    function("ppo_gradient").expect_as_stored(cases, stored)
