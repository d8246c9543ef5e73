"""Question 2: the softmax policy."""

import numpy as np

from autograder.failures import Cause, StudentError, situation
from autograder.prerequisites import needs

EXAMPLES = [
    {"theta": np.log([[1, 1], [3, 1]]), "x": np.array([1.0, 2.0])},
    {"theta": np.log([[2, 2], [1, 2]]), "x": np.array([2.0, 1.0])},
]
SHAPES = ((3, 2), (2, 4), (4, 4), (5, 1))

SOFTMAX_NOT_NORMALISED = Cause(
    "softmax-not-normalised", "The exponentials are not divided by their sum."
)
SOFTMAX_WITHOUT_EXP = Cause(
    "softmax-without-exp", "The preferences are divided by their sum, with no exponential."
)
THETA_TRANSPOSED = Cause(
    "theta-transposed", "theta is read the wrong way round. Each action has a row."
)
PREFERENCE_SIGN = Cause("preference-sign", "The preferences have the wrong sign.")
GRADIENT_OF_ONE_ROW = Cause(
    "gradient-of-one-row",
    "Only the chosen action's row is filled. Its probability depends on every row.",
)
GRADIENT_WITHOUT_LOG = Cause(
    "gradient-without-log", "This is the gradient of the probability, not of its log."
)
GRADIENT_SIGN = Cause("gradient-sign", "The gradient has the wrong sign.")
GRADIENT_TRANSPOSED = Cause(
    "gradient-transposed", "The gradient is transposed. Each action has a row."
)
DENOMINATOR_AS_CONSTANT = Cause(
    "denominator-as-constant", "The sum under the softmax's fraction line is treated as a constant."
)
ONE_PROBABILITY_FOR_ALL = Cause(
    "one-probability-for-all", "Every row uses the chosen action's probability, not its own."
)


def test_probabilities(function, draw, stored):
    """The probabilities are the softmax of the actions' preferences."""
    mistakes = {
        SOFTMAX_NOT_NORMALISED: ([1, 3], [8, 2]),
        SOFTMAX_WITHOUT_EXP: ([0, 1], [0.75, 0.25]),
        THETA_TRANSPOSED: ([0.9, 0.1], [1 / 3, 2 / 3]),
        PREFERENCE_SIGN: ([0.75, 0.25], [0.2, 0.8]),
    }
    probabilities = function("probabilities")
    probabilities.expect_examples(EXAMPLES, ([0.25, 0.75], [0.8, 0.2]), mistakes)
    cases = [({"theta": draw(n, d), "x": draw(d)}, (n,)) for n, d in SHAPES]
    probabilities.expect_as_stored(cases, stored)


@needs("probabilities")
def test_large_preferences(function, rng):
    """Preferences of any size give probabilities."""
    cause = Cause(
        "exp-overflows",
        "Far from 0, exp overflows or gives 0. Shift all the preferences alike, so that it cannot.",
    )
    for level in (1000, -1000, rng.randint(2000, 9000)):
        theta = np.array([[level, 0], [level, np.log(3)], [level - 2000, 0]])
        with situation("The preferences are far from 0.", cause, explains=StudentError):
            function("probabilities").expect({"theta": theta, "x": np.ones(2)}, [0.25, 0.75, 0])


@needs(after=["probabilities"])
def test_gradient_of_log(function, apart, excusing, draw, rng, stored):
    """grad_log_prob is the gradient of the log of the action's probability."""
    examples = [call | {"action": action} for action, call in enumerate(EXAMPLES)]
    right = np.array([[[0.75, 1.5], [-0.75, -1.5]], [[-1.6, -0.8], [1.6, 0.8]]])
    mistakes = {
        GRADIENT_OF_ONE_ROW: ([[0.75, 1.5], [0, 0]], [[0, 0], [1.6, 0.8]]),
        GRADIENT_WITHOUT_LOG: (right[0] / 4, right[1] / 5),
        GRADIENT_SIGN: -right,
        GRADIENT_TRANSPOSED: (right[0].T, right[1].T),
        DENOMINATOR_AS_CONSTANT: ([[1, 2], [0, 0]], [[0, 0], [2, 1]]),
        ONE_PROBABILITY_FOR_ALL: ([[0.75, 1.5], [-0.25, -0.5]], [[-0.4, -0.2], [1.6, 0.8]]),
    }
    cases = [
        ({"theta": draw(n, d), "x": draw(d), "action": rng.randrange(n)}, (n, d)) for n, d in SHAPES
    ]
    gradient = function("grad_log_prob")
    with excusing(["probabilities"], apart("grad_log_prob"), cases):
        gradient.expect_examples(examples, right, mistakes)
        gradient.expect_as_stored(cases, stored)
