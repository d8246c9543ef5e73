"""One temporal-difference update: its arithmetic, and the mistakes that give other numbers.

Everything here works on plain numbers, so it can judge an update wherever that was observed:

>>> update = Update({"go": 2.0}, "go", reward=7, ahead={"on": 10.0}, alpha=0.25, gamma=0.6)
>>> diagnose(update, 5.75)
Diagnosis(expected=4.75, working='2 + 0.25 * (7 + 0.6 * 10 - 2)', cause='The discount is left out.')
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from autograder.expect import Comparison, Mistakes, expect_close, is_close, is_number, show
from autograder.failures import Cause, Failure

Values = Mapping[Hashable, float]  # by action, or by feature
Errors = dict[str, list[float]]

UNCHANGED = Cause(
    "update-not-stored",
    "The update changes nothing: the new value is not stored where it is read from.",
)
STILL_ZERO = Cause(
    "update-stays-zero",
    "The update changes nothing: its result is not stored or read, or it has no reward.",
)
FIXED_ALPHA = Cause("fixed-alpha", "The learning rate is not the agent's current alpha.")
FIXED_GAMMA = Cause("fixed-gamma", "The discount is not the agent's current one.")
ROUNDED = Cause("rounded", "A value is rounded. Keep all of its digits.")
STRAY_ALPHA = Cause(
    "stray-alpha", "Alpha is subtracted as a term of its own. It should only multiply."
)
ONLY_REWARD = Cause("alpha-on-reward-only", "Alpha multiplies only the reward. Check the brackets.")
OTHER_PAIR = Cause(
    "other-pair-updated", "An update changes the Q-value of another state or action."
)
NOT_BEST = "The next state's value is not its largest Q-value"

FUTURE_OF_OTHER_ACTION = Cause("future-of-other-action", f"{NOT_BEST}, but that of another action.")
FUTURE_IS_MEAN = Cause("future-is-mean", f"{NOT_BEST}, but their mean.")
FUTURE_IS_SUM = Cause("future-is-sum", f"{NOT_BEST}, but their sum.")
FUTURE_IS_ACTION_NUMBER = Cause(
    "future-is-action-number", f"{NOT_BEST}, but the number of the best action."
)
Q_REPLACED_BY_STEP = Cause(
    "q-replaced-by-step", "The old Q-value is replaced by the step, not moved by it."
)
OLD_Q_TWICE = Cause("old-q-twice", "The old Q-value is counted twice.")
BLEND_BRACKETS = Cause("blend-brackets", "1 - alpha needs brackets around it.")
NO_ALPHA = Cause("no-alpha", "The learning rate is left out.")
ALPHA_REVERSED = Cause("alpha-reversed", "Alpha and 1 - alpha have changed places.")
EPSILON_FOR_ALPHA = Cause("epsilon-for-alpha", "Epsilon is used in place of the learning rate.")
GAMMA_FOR_ALPHA = Cause("gamma-for-alpha", "The discount is used in place of the learning rate.")
NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
FUTURE_MISSING_OR_ZERO = Cause(
    "future-missing-or-zero", "The next state's value is left out, or it counts as 0."
)
OLD_Q_NOT_SUBTRACTED = Cause(
    "old-q-not-subtracted", "The old Q-value is not subtracted from the target."
)
DIFFERENCE_SIGN = Cause("difference-sign", "The difference has the wrong sign.")
REWARD_DISCOUNTED = Cause(
    "reward-discounted", "The reward is discounted too. Only the future should be."
)
OLD_Q_DISCOUNTED = Cause("old-q-discounted", "The discount covers the old Q-value too.")
EPSILON_FOR_GAMMA = Cause("epsilon-for-gamma", "Epsilon is used in place of the discount.")
ALPHA_FOR_GAMMA = Cause("alpha-for-gamma", "Alpha is used in place of the discount.")
V_SUBTRACTED = Cause("v-subtracted", "V(s) is subtracted in place of Q(s, a).")
NO_REWARD = Cause("no-reward", "The reward is left out.")
FUTURE_AFTER_END = Cause("future-after-end", "The step terminated, so the next state is worth 0.")
TARGET_USES_THIS_STATE = Cause(
    "target-uses-this-state", "The target uses this state in place of the next one."
)


class Target(NamedTuple):
    """What the next state is worth. This is where one TD method differs from another."""

    value: Callable[["Update"], float]
    mistakes: Callable[["Update"], Mistakes] = lambda update: {}  # other values, by their causes
    working: Callable[["Update"], str] | None = None  # the arithmetic behind `value`


def _not_the_best(update: "Update") -> Mistakes:
    values = list(update.ahead.values())
    best_action = max(update.ahead, key=update.ahead.__getitem__)
    return {
        FUTURE_OF_OTHER_ACTION: values,
        FUTURE_IS_MEAN: sum(values) / len(values),
        FUTURE_IS_SUM: sum(values),
        FUTURE_IS_ACTION_NUMBER: ([best_action] if isinstance(best_action, int) else []),
    }


Q_LEARNING = Target(lambda update: max(update.ahead.values()), _not_the_best)


@dataclass(frozen=True)
class Update:
    """Q(s, a) <- Q(s, a) + alpha * (reward + gamma * V(s') - Q(s, a)), with its numbers.

    `here` and `ahead` are the Q-values of s and s' as the agent itself gave them just before. So
    an earlier mistake is not charged again.
    """

    here: Values
    action: Hashable
    reward: float
    ahead: Values  # empty if s' has no actions
    alpha: float
    gamma: float
    epsilon: float = 0.0
    terminated: bool = False
    target: Target = Q_LEARNING
    returned: Any = None  # the result of the update's last call, such as SARSA's next action

    @property
    def old(self) -> float:
        return self.here[self.action]

    @property
    def goes_on(self) -> bool:
        return bool(self.ahead) and not self.terminated

    @property
    def future(self) -> float:
        """V(s')."""
        return self.target.value(self) if self.goes_on else 0.0

    @property
    def error(self) -> float:
        return self.reward + self.gamma * self.future - self.old

    @property
    def new(self) -> float:
        return self.old + self.alpha * self.error

    @property
    def scale(self) -> float:
        """The size of the terms, against which a rounding error is measured."""
        return max(abs(self.old), abs(self.reward), *map(abs, self.ahead.values()))

    def working(self) -> str:
        return f"{show(self.old)} + {self.step_working()}"

    def step_working(self) -> str:
        future = bracketed(self.future)
        if self.goes_on and self.target.working:
            future = f"({self.target.working(self)})"
        error = f"{show(self.reward)} + {show(self.gamma)} * {future} - {bracketed(self.old)}"
        return f"{show(self.alpha)} * ({error})"

    def mistakes(self) -> Errors:
        """Return the new Q-value that each named mistake gives."""
        old, alpha, error = self.old, self.alpha, self.error
        mistakes = {c: [old + step for step in steps] for c, steps in self.wrong_steps().items()}
        dropped = Cause("old-q-dropped", "The old Q-value is dropped from the blend.")
        if not self.gamma * self.future:  # with no future, these two mistakes look the same
            del mistakes[ONLY_REWARD]
            dropped = Cause(
                "old-q-dropped-or-alpha-on-reward",
                "The old Q-value is dropped, or alpha multiplies only the reward.",
            )
        return mistakes | {
            Q_REPLACED_BY_STEP: [alpha * error],
            dropped: [alpha * (error + old)],
            OLD_Q_TWICE: [self.new + old],
            BLEND_BRACKETS: [1 + alpha * error],
        }

    def guesses(self, actual: float) -> Errors:
        """Return what a learning rate or discount that was typed in, or copied early, gives."""
        steps = self.steps_at_other_rates(actual - self.old)
        return {cause: [self.old + step] for cause, step in steps.items()}

    def rounded(self) -> list[float]:
        """Return the new Q-values that rounding gives."""
        return [*roundings(self.new), *(self.old + step for step in self.rounded_steps())]

    def rounded_steps(self) -> list[float]:
        """Return the steps that follow if getValue rounds."""
        return [
            self.alpha * (self.reward + self.gamma * v - self.old) for v in roundings(self.future)
        ]

    def wrong_steps(self) -> Errors:
        """Return the step, in place of alpha times the error, that each named mistake gives."""
        alpha, error, reward = self.alpha, self.error, self.reward
        steps = {c: [alpha * e for e in errors] for c, errors in self._wrong_errors().items()}
        unscaled = alpha * reward + self.gamma * self.future
        return steps | {
            NO_ALPHA: [error],
            ALPHA_REVERSED: [(1 - alpha) * error],
            EPSILON_FOR_ALPHA: [self.epsilon * error],
            GAMMA_FOR_ALPHA: [self.gamma * error],
            ONLY_REWARD: [unscaled - self.old, unscaled - alpha * self.old],
            STRAY_ALPHA: [alpha * error - alpha, alpha * (error - alpha)],
        }

    def steps_at_other_rates(self, step: float) -> dict[str, float]:
        """Return the steps nearest to `step` that a round learning rate or discount gives."""
        rest = self.reward - self.old
        steps: dict[str, float] = {}
        if self.error and 0 < (alpha := round(step / self.error, 2)) <= 1:
            steps[FIXED_ALPHA] = alpha * self.error
        if self.alpha * self.future:
            gamma = round((step / self.alpha - rest) / self.future, 2)
            if 0 < gamma <= 1:
                steps[FIXED_GAMMA] = self.alpha * (rest + gamma * self.future)
        return steps

    def _wrong_errors(self) -> Errors:
        r, gamma, v, old = self.reward, self.gamma, self.future, self.old
        errors = {
            NO_DISCOUNT: r + v - old,
            FUTURE_MISSING_OR_ZERO: r - old,
            OLD_Q_NOT_SUBTRACTED: r + gamma * v,
            DIFFERENCE_SIGN: -self.error,
            REWARD_DISCOUNTED: gamma * (r + v) - old,
            OLD_Q_DISCOUNTED: r + gamma * (v - old),
            EPSILON_FOR_GAMMA: r + self.epsilon * v - old,
            ALPHA_FOR_GAMMA: r + self.alpha * v - old,
            V_SUBTRACTED: r + gamma * v - max(self.here.values()),
        }
        if gamma * v == old:  # as in a first update, where these two mistakes look the same
            errors[STILL_ZERO] = 0.0
        else:
            errors |= {UNCHANGED: 0.0, NO_REWARD: gamma * v - old}
        return {cause: [error] for cause, error in errors.items()} | {
            cause: [r + gamma * value - old for value in values]
            for cause, values in self._wrong_futures().items()
        }

    def _wrong_futures(self) -> Errors:
        if not self.ahead:
            return {}
        if self.terminated:
            return {FUTURE_AFTER_END: [self.target.value(self)]}
        futures = {
            cause: values if isinstance(values, list) else [values]
            for cause, values in self.target.mistakes(self).items()
        }
        with suppress(KeyError, Failure):  # a target may need an action that this state lacks
            from_here = self.target.value(replace(self, ahead=self.here))
            futures[TARGET_USES_THIS_STATE] = [from_here]
        return futures


class Rule(Protocol):
    """A formula with its numbers: an `Update`, or one of those in weights.py."""

    @property
    def new(self) -> float: ...

    @property
    def scale(self) -> float: ...

    def working(self) -> str: ...

    def mistakes(self) -> Errors: ...

    def guesses(self, actual: float) -> Errors: ...

    def rounded(self) -> list[float]: ...


class Diagnosis(NamedTuple):
    expected: float
    working: str
    cause: str  # empty unless exactly one named mistake gives the number


def diagnose(update: Rule, actual: Any) -> Diagnosis | None:
    """Explain a wrong new value, or return None if it is right."""
    if is_close(actual, update.new, update.scale):
        return None
    comparison = Comparison(update.new, _suspects(update, actual, {}), update.scale)
    return Diagnosis(update.new, update.working(), comparison.likely_cause(actual))


def expect_new_value(
    update: Rule, actual: float, what: str, mistakes: Mistakes | None = None
) -> None:
    """Fail unless `actual` is the new value. `mistakes` adds an assignment's own."""
    new, scale = update.new, update.scale
    working = "" if is_close(actual, new, scale) else update.working()
    suspects = partial(_suspects, update, actual, mistakes or {})
    expect_close(actual, new, what, working=working, mistakes=suspects, scale=scale)


def _suspects(update: Rule, actual: float, more: Mistakes) -> Mistakes:
    """Return the named mistakes. Only if none of them explains a wrong number, add guesses."""
    named = {**update.mistakes(), **more}
    wrong = is_number(actual) and not is_close(actual, update.new, update.scale)
    if wrong and not Comparison(update.new, named, update.scale).causes_of(actual):
        return named | update.guesses(actual) | {ROUNDED: update.rounded()}
    return named


def roundings(number: float) -> list[float]:
    """Return what rounding may make of a number. One that ends in 5 can go either way."""
    return [round(number + nudge, digits) for digits in range(9) for nudge in (-1e-12, 1e-12)]


def bracketed(value: float) -> str:
    return f"({show(value)})" if value < 0 else show(value)
