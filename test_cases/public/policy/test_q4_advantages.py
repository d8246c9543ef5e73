"""Question 4: generalized advantage estimation."""

import numpy as np
import pytest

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


def example(next_values, terminated=(), truncated=()):
    return {
        "rewards": np.ones(4),
        "values": np.array([2.0, 3.0, 1.0, 4.0]),
        "next_values": np.array(next_values, float),
        "terminated": flags(4, *terminated),
        "truncated": flags(4, *truncated),
        "gamma": 0.9,
        "lam": 0.5,
    }


@pytest.fixture
def batches(draw, rng):
    """`batches(2, 1)` is random calls in which two steps terminate and one is truncated."""

    def batches(terminations, truncations):
        for gamma, lam in ((1.0, 1.0), (0.8, 0.0), (0.99, 0.95), (0.6, 0.7), (0.9, 0.4)):
            values, next_values = draw(8), draw(8)
            terminated = flags(8, *rng.sample(range(8), terminations))
            truncated = flags(8, *rng.sample(range(8), truncations))  # a step may have both
            goes_on = ~(terminated | truncated)[:-1]
            next_values[:-1][goes_on] = values[1:][goes_on]
            call = {"rewards": draw(8), "values": values, "next_values": next_values}
            call |= {"terminated": terminated, "truncated": truncated, "gamma": gamma, "lam": lam}
            yield call, (8,)

    return batches


def test_advantages(function, batches, stored):
    """Within an episode, an advantage is the sum of the later TD errors, each weighted less."""
    mistakes = {
        TD_ERRORS_ONLY: [1.7, -1.1, 3.6, 2.4],
        GAE_WITHOUT_LAMBDA: ([5.3756, 4.084, 5.76, 2.4]),
        GAE_WITHOUT_GAMMA: [2.35, 1.3, 4.8, 2.4],
        TARGETS_FOR_ADVANTAGES: ([4.1527, 4.006, 5.68, 6.4]),
        LAST_STEP_WITHOUT_FUTURE: ([1.660625, -0.0875, 2.25, -3]),
    }
    function("gae").expect(example([3, 1, 4, 6]), [2.1527, 1.006, 4.68, 2.4], mistakes)
    function("gae").expect_as_stored(batches(0, 0), stored)


@needs(after=["advantages"])
def test_termination(function, batches, stored, passed):
    """A step that terminates has no next value, and takes nothing from the next episode."""
    mistakes = {
        TERMINAL_STEP_WITH_FUTURE: [2.825, 2.5, 4.68, 2.4],
        SUM_CROSSES_EPISODES: [1.255625, -0.9875, 2.25, -3],
        FLAGS_READ_EARLY: [-1, 2.5, 0, 2.4],
        FLAGS_READ_LATE: [2.825, 2.5, 0, 2.4],
    }
    call = example([3, 5, 4, 6], terminated=[1, 3])
    with relying_on(passed, "advantages"):
        function("gae").expect(call, [0.8, -2, 2.25, -3], mistakes)
        function("gae").expect_as_stored(batches(3, 0), stored)


@needs(after=["advantages", "termination"])
def test_truncation(function, batches, stored, passed):
    """A truncated step keeps its next value, but takes nothing from the next episode."""
    mistakes = {
        TRUNCATION_AS_TERMINATION: ([0.8, -2, 4.68, 2.4]),
        SUM_CROSSES_TRUNCATION: [3.7727, 4.606, 4.68, 2.4],
        VALUE_OF_NEXT_EPISODE: ([1.205, -1.1, 4.68, 2.4]),
    }
    call = example([3, 5, 4, 6], truncated=[1])
    cases = [*batches(0, 3), *(batches(3, 3) if passed("termination") else ())]
    with relying_on(passed, "advantages"):
        function("gae").expect(call, [2.825, 2.5, 4.68, 2.4], mistakes)
        function("gae").expect_as_stored(cases, stored)
