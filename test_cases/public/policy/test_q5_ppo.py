"""Question 5: PPO's clipped objective."""

import numpy as np
import pytest
from comparisons import naming_normalisation
from test_q4_advantages import NORMALISED

from autograder.failures import Cause

NO_CLIP = Cause("no-clip", "The ratio is not clipped.")
NO_MIN = Cause("no-minimum", "Only the clipped term is used. Take the smaller of the two terms.")
EARLY_MIN = Cause(
    "minimum-before-advantage",
    "The minimum is taken before multiplying by the advantage, whose sign matters.",
)
LATE_MIN = Cause(
    "minimum-of-means", "The minimum is taken of two means. Take it at each step, before the mean."
)
MAX_FOR_MIN = Cause("maximum-for-minimum", "The larger of the two terms is taken.")
FIXED_CLIP = Cause("fixed-clip", "The clip is always 0.2. Use the argument.")
SIGN = Cause(
    "loss-for-objective", "This is the loss, with the wrong sign. The objective is maximized."
)
PRODUCT = Cause(
    "product-clipped", "The product with the advantage is clipped. Only the ratio should be."
)
PRODUCT_ALONE = Cause("product-clipped-without-minimum", f"{PRODUCT} The minimum is missing too.")
NO_MEAN = Cause("objective-summed", "The objective is a mean over the steps, not a sum.")
FLAT_ON_BOTH_SIDES = Cause(
    "flat-on-both-sides", "Every ratio outside the clip gets 0, but only one side of it is flat."
)
FLAT_INSIDE = Cause(
    "flat-inside", "A ratio inside the clip gets 0. There the two terms are equal, and not flat."
)
NEVER_FLAT = Cause("never-flat", "A clipped ratio does not change with logp, so its slope is 0.")
DERIVATIVE_IN_RATIO = Cause(
    "derivative-in-ratio", "This is the derivative in the ratio, not in logp."
)


def arguments(ratios, old_logp, advantages, clip):
    logp, advantages = old_logp + np.log(ratios), np.array(advantages, float)
    return {"logp": logp, "old_logp": old_logp, "advantages": advantages, "clip": clip}


EXAMPLES = [
    arguments([1.5, 0.5, 1.5, 0.5, 1.1], np.full(5, -1.0), [2, 1, -3, -5, 4], clip=0.25),
    arguments([2.0, 0.4, 1.6, 0.8, 0.5], np.full(5, -2.0), [-1, 5, 3, -2, -4], clip=0.4),
]
UNCLIPPED = arguments([0.5, 1.5, 0.7, 1.1], np.full(4, -1.0), [0] * 4, clip=0.9)


@pytest.fixture
def batches(draw, rng):
    """Random calls. No ratio lies on an edge of the clip, where there is no derivative."""
    return [
        arguments([rng.randrange(35, 170, 10) / 100 for _ in range(n)], draw(n) - 3, draw(n), clip)
        for n, clip in ((8, 0.1), (12, 0.2), (12, 0.3), (9, 0.5), (1, 0.2))
    ]


def test_clipped_objective(function, batches, stored):
    """ppo_objective is the mean of the smaller of the plain and the clipped term."""
    mistakes = {
        NO_CLIP: (0.18, 0.24),
        NO_MIN: (0.03, 0.36),
        EARLY_MIN: (0.23, 0.24),
        LATE_MIN: (0.03, 0.24),
        MAX_FOR_MIN: (0.38, 0.56),
        FIXED_CLIP: (-0.24, -0.24),
        SIGN: (0.17, -0.04),
        NO_MEAN: (-0.85, 0.2),
        PRODUCT: (-0.8, -0.56),
        PRODUCT_ALONE: (0.95, 0.92),
    }
    objective = function("ppo_objective")
    with naming_normalisation(NORMALISED, objective, UNCLIPPED, (), "advantages", 10):
        objective.expect_examples(EXAMPLES, (-0.17, 0.04), mistakes)
    objective.expect_as_stored([(call, ()) for call in batches], stored)


def test_clipped_gradient(function, batches, stored):
    """ppo_gradient is the derivative of that objective in each entry of logp."""
    right = np.array([[0, 0.1, -0.9, 0, 0.88], [-0.4, 0.4, 0, -0.32, 0]])
    mistakes = {
        NO_CLIP: ([0.6, 0.1, -0.9, -0.5, 0.88], [-0.4, 0.4, 0.96, -0.32, -0.4]),
        FLAT_ON_BOTH_SIDES: ([0, 0, 0, 0, 0.88], [0, 0, 0, -0.32, 0]),
        FLAT_INSIDE: ([0, 0.1, -0.9, 0, 0], [-0.4, 0.4, 0, 0, 0]),
        NEVER_FLAT: ([0.5, 0.1, -0.9, -0.75, 0.88], [-0.4, 0.4, 0.84, -0.32, -0.48]),
        EARLY_MIN: ([0, 0.1, 0, -0.5, 0.88], [0, 0.4, 0, -0.32, -0.4]),
        SIGN: -right,
        NO_MEAN: 5 * right,
        DERIVATIVE_IN_RATIO: ([0, 0.2, -0.6, 0, 0.8], [-0.2, 1, 0, -0.4, 0]),
    }
    gradient = function("ppo_gradient")
    with naming_normalisation(NORMALISED, gradient, UNCLIPPED, (4,), "advantages", 10):
        gradient.expect_examples(EXAMPLES, right, mistakes)
    gradient.expect_as_stored([(call, call["logp"].shape) for call in batches], stored)
