"""Question 4: generalized advantage estimation."""

import numpy as np
import pytest
from comparisons import expect_same_for_ints, naming_normalisation
from test_q1_returns import RAISE

from autograder.failures import Cause, relying_on
from autograder.prerequisites import needs

OFF = "The flags are one step off: those at index t belong to step t."

TD_ERRORS_ONLY = Cause("td-errors-only", "These are the TD errors. The later ones are not added.")
GAE_WITHOUT_LAMBDA = Cause(
    "gae-without-lambda", "Later errors are weighted by gamma alone, not by gamma * lam."
)
GAE_WITHOUT_GAMMA = Cause(
    "gae-without-gamma", "Later errors are weighted by lam alone, not by gamma * lam."
)
DELTA_WITHOUT_GAMMA = Cause("delta-without-gamma", "In delta, the next value is not discounted.")
EARLIER_ERRORS_SUMMED = Cause(
    "earlier-errors-summed", "The errors before each step are summed, not those after it."
)
NEXT_ERROR_ONLY = Cause(
    "next-error-only", "Only the next step's delta is added, not its whole advantage."
)
LAST_STEP_SKIPPED = Cause("batch-end-skipped", "The last step of the batch is skipped.")
REVERSED = Cause("advantages-reversed", "The advantages are in reverse order.")
NORMALISED = Cause(
    "advantages-normalised",
    "The advantages are normalised. The training loop does that, so leave them as they are.",
)
INT_ADVANTAGES = Cause(
    "int-advantages", "Some results are kept in an array of ints, as `zeros_like(rewards)` makes."
)
TARGETS_FOR_ADVANTAGES = Cause(
    "targets-for-advantages",
    "The values are added. That gives the critic's targets, not the advantages.",
)
LAST_STEP_WITHOUT_FUTURE = Cause(
    "last-step-without-future",
    "The last step does not use its next value, although its episode goes on.",
)
TERMINAL_STEP_WITH_FUTURE = Cause(
    "terminal-step-with-future", "A step that terminates still uses its next value."
)
SUM_CROSSES_EPISODES = Cause("sum-crosses-episodes", "The sum runs on into the next episode.")
FLAGS_READ_EARLY = Cause("flags-read-early", f"{OFF} Each is read a step too early.")
FLAGS_READ_LATE = Cause("flags-read-late", f"{OFF} Each is read a step too late.")
TRUNCATION_AS_TERMINATION = Cause(
    "truncation-as-termination",
    "Truncation is treated as termination. The state after it still has a value.",
)
SUM_CROSSES_TRUNCATION = Cause(
    "sum-crosses-truncation", "The sum runs on into the next episode after a truncation."
)
VALUE_OF_NEXT_EPISODE = Cause(
    "value-of-next-episode",
    "values[t + 1] is used, but that belongs to the next episode. Use next_values[t].",
)


def flags(size, *steps):
    return np.isin(np.arange(size), steps)


def arguments(rewards, values, next_values, terminated=(), truncated=(), gamma=1.0, lam=1.0):
    """By default nothing is discounted, so that a mistake with gamma or lam does not show."""
    return {
        "rewards": np.array(rewards, float),
        "values": np.array(values, float),
        "next_values": np.array(next_values, float),
        "terminated": flags(len(rewards), *terminated),
        "truncated": flags(len(rewards), *truncated),
        "gamma": gamma,
        "lam": lam,
    }


NO_VALUES = arguments([0] * 4, [0] * 4, [0] * 4, gamma=0.5)
RATES = ((1.0, 1.0), (0.99, 0.95), (0.6, 0.7), (0.9, 0.4))


@pytest.fixture
def batches(draw, rng):
    """`batches(2, 1)` is random calls in which two steps terminate and one is truncated.

    Without truncations, the state after the batch is worth 0, so that it cannot matter.
    """

    def batches(terminations, truncations, rates=RATES):
        for gamma, lam in rates:
            values, next_values = draw(8), draw(8)
            ends = [rng.sample(range(8), n) for n in (terminations, truncations)]  # may overlap
            goes_on = ~flags(8, *ends[0], *ends[1])
            following = np.append(values[1:], next_values[-1] if truncations else 0)
            next_values[goes_on] = following[goes_on]
            yield arguments(draw(8), values, next_values, *ends, gamma, lam), (8,)

    return batches


def test_advantages(function, batches, stored):
    """Within an episode, an advantage is the sum of the later TD errors, each weighted less."""
    examples = [
        arguments([1, 1, 1], [2, 3, 5], [3, 5, 0], gamma=0.9, lam=0.5),
        arguments([3, -1, 9], [4, 6, 2], [6, 2, 0], gamma=0.5, lam=0.8),
    ]
    mistakes = {
        TD_ERRORS_ONLY: ([1.7, 2.5, -4], [2, -6, 7]),
        GAE_WITHOUT_LAMBDA: ([0.71, -1.1, -4], [0.75, -2.5, 7]),
        GAE_WITHOUT_GAMMA: ([1.95, 0.5, -4], [1.68, -0.4, 7]),
        DELTA_WITHOUT_GAMMA: ([2.54, 1.2, -4], [4.12, -2.2, 7]),
        TARGETS_FOR_ADVANTAGES: ([4.015, 3.7, 1], [4.72, 2.8, 9]),
        EARLIER_ERRORS_SUMMED: ([1.7, 3.265, -2.53075], [2, -5.2, 4.92]),
        NEXT_ERROR_ONLY: ([2.825, 0.7, -4], [-0.4, -3.2, 7]),
        LAST_STEP_SKIPPED: ([2.825, 2.5, 0], [-0.4, -6, 0]),
        REVERSED: ([-4, 0.7, 2.015], [7, -3.2, 0.72]),
    }
    gae = function("gae")
    with naming_normalisation(NORMALISED, gae, NO_VALUES, (4,), "rewards", RAISE):
        gae.expect_examples(examples, ([2.015, 0.7, -4], [0.72, -3.2, 7]), mistakes)
    gae.expect_as_stored(batches(0, 0), stored)


@needs(after=["advantages"])
def test_termination(function, batches, stored, passed):
    """A step that terminates has no next value, and takes nothing from the next episode."""
    examples = [
        arguments([1, 1, 1, 1], [2, 3, 1, 4], [3, 5, 4, 6], terminated=[1, 3]),
        arguments([2, -1, 3, 5], [7, 1, 9, 2], [1, 9, 8, 0], terminated=[2]),
    ]
    mistakes = {
        TERMINAL_STEP_WITH_FUTURE: ([5, 3, 7, 3], [5, 9, 2, 3]),
        SUM_CROSSES_EPISODES: ([1, -1, 1, -3], [0, 4, -3, 3]),
        FLAGS_READ_EARLY: ([-1, 3, 0, 3], [-6, -2, 5, 3]),
        FLAGS_READ_LATE: ([5, 3, 0, 3], [8, 12, 5, 3]),
    }
    rates = RATES if passed("advantages") else RATES[:1]
    with relying_on(passed, "advantages"):
        function("gae").expect_examples(examples, ([0, -2, 1, -3], [-3, 1, -6, 3]), mistakes)
        function("gae").expect_as_stored(batches(3, 0, rates), stored)


@needs(after=["advantages", "termination"])
def test_truncation(function, batches, stored, passed):
    """A truncated step, or the last of the batch, keeps its next value but takes nothing else."""
    examples = [
        arguments([1, 1, 1, 1], [2, 3, 1, 4], [3, 5, 4, 6], truncated=[1]),
        arguments([2, -1, 3, 5], [7, 1, 9, 2], [1, 9, 8, 3], truncated=[2]),
    ]
    mistakes = {
        TRUNCATION_AS_TERMINATION: ([0, -2, 7, 3], [-3, 1, -6, 6]),
        SUM_CROSSES_TRUNCATION: ([12, 10, 7, 3], [11, 15, 8, 6]),
        VALUE_OF_NEXT_EPISODE: ([1, -1, 7, 3], [-1, 3, -4, 6]),
        LAST_STEP_WITHOUT_FUTURE: ([5, 3, 1, -3], [5, 9, 2, 3]),
    }
    rates = RATES if passed("advantages") else RATES[:1]
    cases = list(batches(0, 3, rates))
    if passed("advantages") and passed("termination"):
        cases += batches(5, 4)  # so at least one step has both flags
    with relying_on(passed, "advantages"):
        function("gae").expect_examples(examples, ([5, 3, 7, 3], [5, 9, 2, 6]), mistakes)
        function("gae").expect_as_stored(cases, stored)


@needs(after=["advantages"])
def test_advantages_with_ints(function, passed):
    """gae gives the same whether the rewards are ints or floats."""
    call = arguments([0] * 4, [0.5, 3, 1.5, 4], [3, 1.5, 4, 0], gamma=0.9, lam=0.5)
    expect_same_for_ints(function("gae"), call, (4,), INT_ADVANTAGES, passed, ["advantages"])


@needs(after=["advantages"])
def test_lambda_zero(function, batches, stored, passed):
    """With lam = 0 or gamma = 0, each advantage is its own step's delta."""
    with relying_on(passed, "advantages"):
        function("gae").expect_as_stored(batches(0, 0, [(0.8, 0.0), (0.0, 0.6)]), stored)
