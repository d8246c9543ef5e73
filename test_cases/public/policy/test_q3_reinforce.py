"""Question 3: REINFORCE. In each check's episodes, the others' mistakes do not show."""

from typing import Any

import numpy as np
import pytest

from autograder.expect import shaped
from autograder.failures import Cause, relying_on
from autograder.prerequisites import needs
from rlcourse.checks.functions import Function

pytestmark = needs(after=["returns", "gradient_of_log"])

UNCHANGED = Cause("parameters-unchanged", "The parameters are returned as they were.")
FROZEN = Cause(
    "parameters-frozen",
    "All steps use the parameters from the start of the episode. Use the current ones.",
)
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


def pair(result):
    return shaped(result, tuple[Any, Any], "The result, which should be the pair (theta, w),")


@pytest.fixture
def new_theta(lab):
    return Function("reinforce", lambda *given: pair(lab.reinforce(*given))[0], "the new theta")


@pytest.fixture
def new_w(lab):
    return Function("reinforce", lambda *given: pair(lab.reinforce(*given))[1], "the new w")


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


@pytest.fixture
def episodes(draw, rng):
    """`episodes(steps)` is a few random calls, with three actions and four features."""

    def episodes(steps, **fixed):
        calls = []
        for _ in range(3):
            actions = rng.choices(range(3), k=steps)
            rates = [
                percent / 100 for percent in (rng.randint(40, 95), *rng.sample(range(2, 9), 2))
            ]
            call = arguments(draw(4), draw(steps, 4), actions, draw(steps), *rates, draw(3, 4))
            calls.append(call | fixed)
        return calls

    return episodes


def expect_stored(function, name, calls, stored):
    function.expect_as_stored([(call, call[name].shape) for call in calls], stored)


def opposite(*row):
    """Return a theta for two actions. From theta = 0, one row is always minus the other."""
    return [list(row), [-number for number in row]]


ONE_STEP = arguments([1, 0.5], [[1, 2]], [0], [10], gamma=0.5, alpha=0.1, alpha_w=0.04)


def test_baseline_step(new_w, episodes, stored, passed):
    """In an episode of one step, the baseline moves towards the reward."""
    mistakes = {
        UNCHANGED: [1, 0.5],
        BASELINE_ERROR_IS_RETURN: [1.4, 1.3],
        ALPHA_FOR_ALPHA_W: [1.8, 2.1],
        BASELINE_WITHOUT_FEATURES: [1.32, 0.82],
        BASELINE_STEP_SIGN: [0.68, -0.14],
    }
    with relying_on(passed, "returns"):
        new_w.expect(ONE_STEP, [1.32, 1.14], mistakes)
        expect_stored(new_w, "w", episodes(1), stored)


def test_policy_step(new_theta, episodes, stored, passed):
    """In an episode of one step, theta moves along the gradient, by alpha times delta."""
    mistakes = {
        UNCHANGED: opposite(0, 0),
        DELTA_AFTER_BASELINE: opposite(0.32, 0.64),
        BASELINE_NOT_SUBTRACTED: opposite(0.5, 1),
        DESCENT: opposite(-0.4, -0.8),
        ALPHA_W_FOR_ALPHA: opposite(0.16, 0.32),
        FIRST_STEP_DISCOUNTED: opposite(0.2, 0.4),
    }
    with relying_on(passed, "returns", "gradient_of_log"):
        new_theta.expect(ONE_STEP, opposite(0.4, 0.8), mistakes)
        expect_stored(new_theta, "theta", episodes(1), stored)


def test_later_steps_count_less(new_theta, new_w, episodes, stored, passed):
    """Step t learns from its return. Theta's step is scaled by gamma^t, and w's is not."""
    call = arguments([0, 0], np.eye(2), [0, 1], [2, 8], gamma=0.5, alpha=0.1, alpha_w=0.0)
    mistakes = {
        POLICY_STEP_NOT_DISCOUNTED: opposite(0.3, -0.4),
        LEARNS_FROM_REWARD: opposite(0.1, -0.2),
        LEARNS_FROM_WHOLE_RETURN: opposite(0.3, -0.15),
    }
    scaled = {BASELINE_STEP_DISCOUNTED: [3, 2]}
    with relying_on(passed, "returns", "gradient_of_log"):
        new_theta.expect(call, opposite(0.3, -0.2), mistakes)
        new_w.expect(call | {"alpha_w": 0.5}, [3, 4], scaled)
        expect_stored(new_theta, "theta", episodes(4, xs=np.eye(4), alpha_w=0.0), stored)


@needs(after=["baseline_step", "policy_step", "later_steps_count_less"])
def test_step_by_step(new_theta, new_w, episodes, stored, passed):
    """The steps are taken in order, each with the parameters that the one before has left."""
    call = arguments([0], [[1], [1]], [0, 0], [0, 2], gamma=1.0, alpha=np.log(3) / 2, alpha_w=0.0)
    calls = episodes(5, gamma=1.0, alpha_w=0.0)
    if all(map(passed, ("baseline_step", "policy_step", "later_steps_count_less"))):
        calls += episodes(6)
    with relying_on(passed, "returns", "gradient_of_log"):
        new_theta.expect(call, opposite(0.75 * np.log(3)), {FROZEN: opposite(np.log(3))})
        if passed("baseline_step"):
            new_w.expect(call | {"alpha_w": 0.5}, [1.5], {FROZEN: [2]})
            expect_stored(new_w, "w", calls, stored)
        expect_stored(new_theta, "theta", calls, stored)
