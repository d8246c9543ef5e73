"""Question 3: REINFORCE. In each check's episodes, the others' mistakes do not show."""

from typing import Any

import numpy as np
import pytest
from comparisons import expect_same_for_ints, naming_normalisation
from test_q1_returns import INT_RETURNS, NORMALISED, RAISE

from autograder.expect import shaped
from autograder.failures import Cause, relying_on
from autograder.prerequisites import needs
from rlcourse.checks.functions import Function

CALLED = ["returns", "probabilities", "gradient_of_log"]  # the checks of what reinforce calls
PARTS = ["baseline_step", "policy_step", "later_steps_count_less", "step_by_step"]
pytestmark = needs(after=CALLED)

UNCHANGED = Cause("parameters-unchanged", "The parameters are returned as they were.")
FROZEN = Cause(
    "parameters-frozen",
    "All steps use the parameters from the start of the episode. Use the current ones.",
)
BACKWARDS = Cause("steps-backwards", "The steps are taken from the last to the first.")
BASELINE_ERROR_IS_RETURN = Cause(
    "baseline-error-is-return", "The baseline's own estimate is not subtracted from the return."
)
ALPHA_FOR_ALPHA_W = Cause("alpha-for-alpha-w", "The baseline uses alpha in place of alpha_w.")
BASELINE_WITHOUT_FEATURES = Cause(
    "baseline-without-features", "The baseline's step is not multiplied by the features."
)
BASELINE_STEP_SIGN = Cause("baseline-step-sign", "The baseline's step has the wrong sign.")
DELTA_AFTER_BASELINE = Cause(
    "delta-after-baseline", "Delta is worked out after w has moved. Work it out once, before."
)
BASELINE_NOT_SUBTRACTED = Cause(
    "baseline-not-subtracted", "The baseline is not subtracted from the return."
)
DESCENT = Cause("descent", "This is descent. Theta should move up the gradient.")
ALPHA_W_FOR_ALPHA = Cause("alpha-w-for-alpha", "The policy uses alpha_w in place of alpha.")
FIRST_STEP_DISCOUNTED = Cause(
    "first-step-discounted", "The first step is discounted. It has t = 0."
)
POLICY_STEP_NOT_DISCOUNTED = Cause(
    "policy-step-not-discounted", "Theta's step is not multiplied by gamma^t."
)
LEARNS_FROM_REWARD = Cause(
    "learns-from-reward", "Each step learns from its reward, not from its return."
)
LEARNS_FROM_WHOLE_RETURN = Cause(
    "learns-from-whole-return", "Each step learns from the return of the whole episode."
)
BASELINE_STEP_DISCOUNTED = Cause(
    "baseline-step-discounted",
    "The baseline's step is multiplied by gamma^t. Only theta's should be.",
)


def new(part, reinforce):
    """Return the function that gives only the new "theta" or the new "w"."""

    def call(*given):
        what = "The result, which should be the pair (theta, w),"
        theta, w = shaped(reinforce.call(*given), tuple[Any, Any], what)
        return theta if part == "theta" else w

    return Function("reinforce", call, f"the new {part}")


def arguments(w, xs, actions, rewards, gamma, alpha, alpha_w, theta=None):
    return {
        "theta": np.zeros((2, len(w))) if theta is None else theta,
        "w": np.array(w, float),
        "xs": np.array(xs, float),
        "actions": np.array(actions),
        "rewards": np.array(rewards, float),
        "gamma": gamma,
        "alpha": alpha,
        "alpha_w": alpha_w,
    }


def opposite(*row):
    """Return a theta for two actions. From theta = 0, one row is always minus the other."""
    return [list(row), [-number for number in row]]


def altered(calls, **changes):
    return [call | changes for call in calls]


ONE_STEP = [
    arguments([1, 0.5], [[1, 2]], [0], [10], gamma=0.5, alpha=0.1, alpha_w=0.04),
    arguments([2, -1], [[3, 1]], [1], [-5], gamma=0.9, alpha=0.2, alpha_w=0.02),
]
FOUR_STEPS = arguments([0] * 4, np.eye(4), [0, 1, 1, 0], [0] * 4, 0.5, alpha=0.3, alpha_w=0.0)


@pytest.fixture
def episodes(draw, rng):
    """`episodes(steps)` is a few random calls, with three actions and four features."""

    def episode(steps):
        actions = rng.choices(range(3), k=steps)
        rates = [percent / 100 for percent in (rng.randint(40, 95), *rng.sample(range(2, 9), 2))]
        return arguments(draw(4), draw(steps, 4), actions, draw(steps), *rates, draw(3, 4))

    return lambda steps: [episode(steps) for _ in range(3)]


@pytest.fixture
def judge(function, apart, excusing, stored):
    """Judge one part of the result: on examples, if there are any, and then on random calls."""
    reinforce = function("reinforce")
    probe = (new("theta", reinforce), FOUR_STEPS, (2, 4), "rewards", RAISE)

    def judge(part, calls, *examples):
        cases = [(call, call[part].shape) for call in calls]
        with (
            excusing(CALLED, new(part, apart("reinforce")), cases),
            naming_normalisation(NORMALISED, *probe),
        ):
            if examples:
                new(part, reinforce).expect_examples(*examples)
            new(part, reinforce).expect_as_stored(cases, stored)

    return judge


def test_baseline_step(judge, episodes):
    """In an episode of one step, the baseline moves towards the reward."""
    mistakes = {
        UNCHANGED: ([1, 0.5], [2, -1]),
        BASELINE_ERROR_IS_RETURN: ([1.4, 1.3], [1.7, -1.1]),
        ALPHA_FOR_ALPHA_W: ([1.8, 2.1], [-4, -3]),
        BASELINE_WITHOUT_FEATURES: ([1.32, 0.82], [1.8, -1.2]),
        BASELINE_STEP_SIGN: ([0.68, -0.14], [2.6, -0.8]),
    }
    judge("w", episodes(1), ONE_STEP, ([1.32, 1.14], [1.4, -1.2]), mistakes)


def test_policy_step(judge, episodes):
    """In an episode of one step, theta moves along the gradient, by alpha times delta."""
    mistakes = {
        UNCHANGED: (opposite(0, 0), opposite(0, 0)),
        DELTA_AFTER_BASELINE: (opposite(0.32, 0.64), opposite(2.4, 0.8)),
        BASELINE_NOT_SUBTRACTED: (opposite(0.5, 1), opposite(1.5, 0.5)),
        DESCENT: (opposite(-0.4, -0.8), opposite(-3, -1)),
        ALPHA_W_FOR_ALPHA: (opposite(0.16, 0.32), opposite(0.3, 0.1)),
        FIRST_STEP_DISCOUNTED: (opposite(0.2, 0.4), opposite(2.7, 0.9)),
    }
    judge("theta", episodes(1), ONE_STEP, (opposite(0.4, 0.8), opposite(3, 1)), mistakes)


@needs(after=PARTS[:2])
def test_later_steps_count_less(judge, episodes, passed):
    """Step t learns from its return. Theta's step is scaled by gamma^t, and w's is not."""
    examples = [
        arguments([0, 0], np.eye(2), [0, 1], [2, 8], gamma=0.5, alpha=0.1, alpha_w=0.0),
        arguments([0, 0], np.eye(2), [1, 1], [-3, 10], gamma=0.8, alpha=0.2, alpha_w=0.0),
    ]
    mistakes = {
        POLICY_STEP_NOT_DISCOUNTED: (opposite(0.3, -0.4), opposite(-0.5, -1)),
        LEARNS_FROM_REWARD: (opposite(0.1, -0.2), opposite(0.3, -0.8)),
        LEARNS_FROM_WHOLE_RETURN: (opposite(0.3, -0.15), opposite(-0.5, -0.4)),
    }
    calls = altered(episodes(4), xs=np.eye(4), w=np.zeros(4))
    with relying_on(passed, "policy_step"):
        right = (opposite(0.3, -0.2), opposite(-0.5, -0.8))
        judge("theta", altered(calls, alpha_w=0.0), examples, right, mistakes)
    if passed("baseline_step"):
        scaled = {BASELINE_STEP_DISCOUNTED: ([3, 2], [2.5, 4])}
        judge("w", calls, altered(examples, alpha_w=0.5), ([3, 4], [2.5, 5]), scaled)


@needs(after=PARTS[:3])
def test_step_by_step(judge, episodes, passed):
    """The steps are taken in order, each with the parameters that the one before has left."""
    # All these returns are 1 and -1 in equal numbers, so normalising them changes nothing.
    ln_3 = np.log(3)
    examples = [
        arguments([0], [[1], [1]], [0, 1], rewards, gamma=1.0, alpha=ln_3, alpha_w=0.0)
        for rewards in ([2, -1], [-2, 1])
    ]
    calls = altered(episodes(4), rewards=np.array([2.0, 0, -2, 1]), gamma=1.0)
    mistakes = {
        FROZEN: (opposite(ln_3), opposite(-ln_3)),
        BACKWARDS: (opposite(0.75 * ln_3), opposite(-1.25 * ln_3)),
    }
    with relying_on(passed, "policy_step", "later_steps_count_less"):
        right = (opposite(1.25 * ln_3), opposite(-0.75 * ln_3))
        judge("theta", altered(calls, w=np.zeros(4), alpha_w=0.0), examples, right, mistakes)
    if passed("baseline_step"):
        frozen = {FROZEN: ([0], [0])}
        judge("w", calls, altered(examples, alpha_w=0.5), ([-0.25], [0.25]), frozen)


@needs(*PARTS)
def test_whole_episode(judge, episodes):
    """The parts work together, in episodes of several steps with a baseline and a discount."""
    calls = episodes(6)
    judge("w", calls)
    judge("theta", calls)


@needs(after=["whole_number_rewards", *PARTS])
def test_reinforce_with_ints(function, apart, passed):
    """reinforce gives the same whether the rewards are ints or floats."""
    reinforce = (function if passed("whole_number_rewards") else apart)("reinforce")
    call = FOUR_STEPS | {"gamma": 0.9}
    expect_same_for_ints(new("theta", reinforce), call, (2, 4), INT_RETURNS, passed, CALLED + PARTS)
