"""Learning with features: the arithmetic of a weight's update and of a Q-value, and mistakes.

Both are rules that `td.diagnose` can explain.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from autograder.expect import show
from autograder.failures import Cause
from rlcourse.diagnosis.td import STRAY_ALPHA, Errors, Update, Values, bracketed, roundings

STEP_WITHOUT_FEATURE = Cause(
    "step-without-feature", "The step is not multiplied by the feature's value."
)
DIFFERENCE_RECOMPUTED = Cause(
    "difference-recomputed",
    "The difference is worked out again while the weights change. Work it out once.",
)
WEIGHT_REPLACED_BY_STEP = Cause(
    "weight-replaced-by-step", "The weight is replaced by the step, not moved by it."
)
WEIGHT_BLENDED = Cause(
    "weight-blended", "The weight is blended like a table entry. It should only gain the step."
)
WEIGHTS_WITHOUT_FEATURES = Cause(
    "weights-without-features", "The weights are not multiplied by the features' values."
)
LAST_TERM_ONLY = Cause("last-term-only", "Only the last term is kept. Add them all.")
FIRST_TERM_ONLY = Cause("first-term-only", "Only the first term is used. Add them all.")


@dataclass(frozen=True)
class WeightUpdate:
    """w <- w + alpha * error * f(s, a), for the weight of the feature `name`."""

    update: Update
    weights: Values  # before the update
    features: Values  # of (s, a)
    name: Hashable

    @property
    def old(self) -> float:
        return self.weights.get(self.name, 0.0)

    @property
    def feature(self) -> float:
        return self.features.get(self.name, 0.0)

    @property
    def new(self) -> float:
        return self.old + self.update.alpha * self.update.error * self.feature

    @property
    def scale(self) -> float:
        size = max([self.update.scale, *map(abs, self.weights.values())])
        return size * max(1, abs(self.feature))

    def working(self) -> str:
        return f"{show(self.old)} + {self.update.step_working()} * {bracketed(self.feature)}"

    def mistakes(self) -> Errors:
        """Return the new weight that each named mistake gives."""
        old, feature, alpha = self.old, self.feature, self.update.alpha
        step = alpha * self.update.error
        mistakes = {
            cause: [old + wrong * feature for wrong in steps]
            for cause, steps in self.update.wrong_steps().items()
        }
        if self.name not in self.features:
            return mistakes
        mistakes[STRAY_ALPHA].append(self.new - alpha)
        drifted = step
        for earlier in takewhile(lambda name: name != self.name, self.features):
            drifted -= alpha * drifted * self.features[earlier] ** 2
        return mistakes | {
            STEP_WITHOUT_FEATURE: [old + step],
            DIFFERENCE_RECOMPUTED: [old + drifted * feature],
            WEIGHT_REPLACED_BY_STEP: [step * feature],
            WEIGHT_BLENDED: [self.new - alpha * old],
        }

    def guesses(self, actual: float) -> Errors:
        if not self.feature:
            return {}
        steps = self.update.steps_at_other_rates((actual - self.old) / self.feature)
        return {cause: [self.old + step * self.feature] for cause, step in steps.items()}

    def rounded(self) -> list[float]:
        steps = self.update.rounded_steps()
        return [*roundings(self.new), *(self.old + step * self.feature for step in steps)]


@dataclass(frozen=True)
class WeightedSum:
    """Q(s, a) = the sum, over the features of (s, a), of each one's weight times its value."""

    weights: Values
    features: Values

    @cached_property
    def products(self) -> list[float]:
        return [self.weights[name] * value for name, value in self.features.items()]

    @property
    def new(self) -> float:
        return sum(self.products)

    @property
    def scale(self) -> float:
        return max(map(abs, self.products))

    def working(self) -> str:
        terms = self.features.items()
        return " + ".join(f"{bracketed(self.weights[name])} * {bracketed(f)}" for name, f in terms)

    def mistakes(self) -> Errors:
        weights = sum(self.weights[name] for name in self.features)
        return {
            WEIGHTS_WITHOUT_FEATURES: [weights],
            LAST_TERM_ONLY: [self.products[-1]],
            FIRST_TERM_ONLY: [self.products[0]],
        }

    def guesses(self, actual: float) -> Errors:
        return {}

    def rounded(self) -> list[float]:
        return roundings(self.new)
