"""Checking the approximate agent's weights, which are read through getQValue alone.

A state whose only feature is `name`, with value 1, has that feature's weight as its Q-value.
"""

import random
from collections.abc import Hashable, Mapping
from typing import Any

from arithmetic import Terms, bracketed
from learners import Features, Learner, Learners, Legal, Settings, Step

from autograder.expect import expect_close, is_close, show
from autograder.failures import situation

Vector = Mapping[Hashable, float]


class LinearLearner:
    def __init__(
        self,
        learners: Learners,
        legal: Legal,
        features: Features,
        settings: Settings,
        workshop: Any = None,
    ) -> None:
        self.features = features
        self.names = list(dict.fromkeys(name for vector in features.values() for name in vector))
        self.probes = [(f"only {name}", "look") for name in self.names]
        self.learner: Learner = learners.fresh(
            {**legal, **{state: [action] for state, action in self.probes}},
            settings,
            {**features, **{p: {n: 1.0} for p, n in zip(self.probes, self.names, strict=True)}},
            workshop,
        )

    def weights(self) -> dict[Hashable, float]:
        return dict(zip(self.names, self.learner.q_values(self.probes), strict=True))

    def check_update(self, step: Step) -> None:
        """Make one update, and hold every weight to the formula."""
        terms, before = Terms(self.learner, step), self.weights()
        vector, alpha = self.features[step.state, step.action], terms.settings.alpha
        with situation(
            f"{terms}\nThe features were {listed(vector)}, and the weights {listed(before)}."
        ):
            self.learner.update(step)
            for name, actual in self.weights().items():
                old, value = before[name], vector.get(name, 0.0)
                expected = old + alpha * terms.error * value
                scale = max(terms.scale * max(1, abs(value)), abs(old))
                if not is_close(actual, expected, scale):
                    change = f"{show(alpha)} * {terms.error_working()} * {bracketed(value)}"
                    expect_close(
                        actual,
                        expected,
                        f"weight {show(name)}",
                        working=f"{show(old)} + {change}",
                        scale=scale,
                        mistakes=_mistaken_weights(terms, vector, name, old, actual),
                    )


def _mistaken_weights(
    terms: Terms, vector: Vector, name: Hashable, old: float, actual: float
) -> dict[str, float]:
    alpha, value = terms.settings.alpha, vector.get(name, 0.0)
    step = alpha * terms.error
    changes = terms.mistaken_changes()
    guesses = terms.fixed_rates((actual - old) / value) if value else {}
    drifted = terms.error
    for earlier in list(vector)[: list(vector).index(name)] if name in vector else []:
        drifted -= alpha * drifted * vector[earlier] ** 2
    return {
        "The step is not multiplied by the feature's value.": old + step,
        "The difference is worked out again while the weights change; work it out once, first.": (
            old + alpha * drifted * value
        ),
        "The weight is replaced by the step, not moved by it.": step * value,
        "The weight is blended like a table entry; it should only gain the step.": (
            (1 - alpha) * old + step * value
        ),
        **{cause: old + change * value for cause, change in (changes | guesses).items()},
    }


def listed(vector: Vector) -> str:
    return "{" + ", ".join(f"{show(name)}: {show(value)}" for name, value in vector.items()) + "}"


def random_vector(rng: random.Random, names: list[Hashable]) -> Vector:
    chosen = rng.sample(names, rng.randint(2, len(names)))
    return {name: rng.randint(-12, 12) / 20 for name in chosen}


def random_features(rng: random.Random, legal: Legal) -> Features:
    names: list[Hashable] = ["bias", f"f{rng.randrange(100)}", ("x", 1), 0]
    pairs = [(state, a) for state, actions in legal.items() for a in actions]
    return {pair: random_vector(rng, names) for pair in pairs}
