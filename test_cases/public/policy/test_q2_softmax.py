"""Question 2: the softmax policy."""

import numpy as np

from autograder.failures import Cause, StudentError, relying_on, situation
from autograder.prerequisites import needs

EXAMPLE = {"theta": np.array([[0, 0], [np.log(3), 0]]), "x": np.array([1.0, 2.0])}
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


def test_probabilities(function, draw, stored):
    """The probabilities are the softmax of the actions' preferences."""
    mistakes = {
        SOFTMAX_NOT_NORMALISED: [1, 3],
        SOFTMAX_WITHOUT_EXP: [0, 1],
        THETA_TRANSPOSED: [0.9, 0.1],
        PREFERENCE_SIGN: [0.75, 0.25],
    }
    probabilities = function("probabilities")
    probabilities.expect(EXAMPLE, [0.25, 0.75], mistakes)
    cases = [({"theta": draw(n, d), "x": draw(d)}, (n,)) for n, d in SHAPES]
    probabilities.expect_as_stored(cases, stored)


@needs("probabilities")
def test_large_preferences(function, rng):
    """Preferences of any size give probabilities."""
    cause = Cause(
        "exp-overflows",
        "exp overflows, or gives 0 for every action. Shift the preferences so that none does.",
    )
    for level in (1000, -1000, rng.randint(2000, 9000)):
        theta = np.array([[level, 0], [level, np.log(3)], [level - 2000, 0]])
        with situation("The preferences are far from 0.", cause, explains=StudentError):
            function("probabilities").expect({"theta": theta, "x": np.ones(2)}, [0.25, 0.75, 0])


@needs(after=["probabilities"])
def test_gradient_of_log(function, draw, rng, stored, passed):
    """grad_log_prob is the gradient of the log of the action's probability."""
    mistakes = {
        GRADIENT_OF_ONE_ROW: ([[0.75, 1.5], [0, 0]]),
        GRADIENT_WITHOUT_LOG: ([[0.1875, 0.375], [-0.1875, -0.375]]),
        GRADIENT_SIGN: [[-0.75, -1.5], [0.75, 1.5]],
        GRADIENT_TRANSPOSED: [[0.75, -0.75], [1.5, -1.5]],
        DENOMINATOR_AS_CONSTANT: [[1, 2], [0, 0]],
    }
    cases = [
        ({"theta": draw(n, d), "x": draw(d), "action": rng.randrange(n)}, (n, d)) for n, d in SHAPES
    ]
    gradient = function("grad_log_prob")
    with relying_on(passed, "probabilities"):
        gradient.expect(EXAMPLE | {"action": 0}, [[0.75, 1.5], [-0.75, -1.5]], mistakes)
        gradient.expect_as_stored(cases, stored)
