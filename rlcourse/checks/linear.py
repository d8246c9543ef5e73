"""Agents with the classic API that learn weights. The weights are read through getQValue alone.

A state whose only feature has the value 1 has that feature's weight as its Q-value.
"""

import random
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from autograder.expect import Mistakes, expect_all, expect_close, show
from autograder.failures import Blocked, StudentError, situation
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.learner import (
    DEFAULTS,
    Learner,
    Legal,
    Observation,
    Settings,
    Step,
    Table,
    expect_series,
    q_name,
)
from rlcourse.checks.updates import random_runs
from rlcourse.diagnosis.td import Update, Values, expect_new_value
from rlcourse.diagnosis.weights import DIFFERENCE_RECOMPUTED, WeightedSum, WeightUpdate
from rlcourse.harness import ELSEWHERE

Features = Mapping[tuple[Hashable, Hashable], Values]

PROBE = "look"


@dataclass(frozen=True)
class LinearAgents(ClassicAgents):
    """Unless it is told otherwise, it gives each pair one feature of its own, as in a table."""

    extractor: str | None = None  # one of the library's

    def make(self, legal: Legal, settings: Settings) -> Any:
        if self.extractor:
            return self.build(legal, settings._asdict() | {"extractor": self.extractor})
        return self.build(legal, settings._asdict(), features={})

    def with_features(
        self, legal: Legal, features: Features, settings: Settings = DEFAULTS
    ) -> "LinearLearner":
        names = dict.fromkeys(name for vector in features.values() for name in vector)
        probes = {name: f"only {name}" for name in names}
        legal = {**legal, **{state: [PROBE] for state in probes.values()}}
        features = {**features, **{(state, PROBE): {name: 1.0} for name, state in probes.items()}}
        agent = self.build(legal, settings._asdict(), features)
        learner = LinearLearner(self, agent, legal, settings, features, probes)
        self.supply(learner, self.broken, {})
        return learner


@dataclass
class LinearLearner(Learner):
    features: Features
    probes: dict[Hashable, str]  # for each feature, the state that has no other

    def weights_in(self, table: Table) -> Values:
        return {name: table[state][PROBE] for name, state in self.probes.items()}

    def expect_update(
        self, seen: Observation, update: Update, mistakes: Mistakes | None = None
    ) -> None:
        """Fail unless every weight follows the formula."""
        features, before = self.features[seen.step[:2]], self.weights_in(seen.before)
        ahead = (self.features[seen.step.next_state, action] for action in update.ahead)
        if any(features.keys() & vector.keys() for vector in ahead):
            # V(s') would change with the weights too, so this mistake has no one number.
            mistakes = {**(mistakes or {}), DIFFERENCE_RECOMPUTED: []}
        with situation(f"The features were {listed(features)}, and the weights {listed(before)}."):
            for name, actual in self.weights_in(seen.after).items():
                change = WeightUpdate(update, before, features, name)
                expect_new_value(change, actual, f"weight {name!r}", mistakes)


def check_weighted_sum(agents: LinearAgents, rng: random.Random, waits_for: str) -> None:
    """Check Q(s, a) against the agent's own weights. If it can get none, wait for that check."""
    names: list[Hashable] = ["near", "food", "ghost", "never updated"]
    example: Values = {"near": 2.0, "food": 5.0}
    vectors = [example, *(random_vector(rng, names) for _ in range(8))]
    choices = {f"action {number}": vector for number, vector in enumerate(vectors)}
    first: Values = {"near": 1.0, "food": 0.5, "ghost": -2.0}
    features: Features = {("A", "go"): first} | {("B", a): f for a, f in choices.items()}
    learner = agents.with_features({"A": ["go"], "B": list(choices)}, features)
    with suppress(StudentError):
        learner.ask(*agents.update(Step("A", "go", 16, ELSEWHERE)))
    if not any(learner.weights_in(learner.table()).values()):
        with suppress(StudentError):
            agents.harness.set_weights(learner.agent, first)
    table = learner.table()
    if not any((weights := learner.weights_in(table)).values()):
        raise Blocked(waits_for)

    def expect_sum(action: str) -> None:
        vector = choices[action]
        with situation(f"The weights are {listed(weights)}, and the features {listed(vector)}."):
            total, what = WeightedSum(weights, vector), q_name("B", action)
            working, mistakes = total.working(), total.mistakes()
            actual = table["B"][action]
            expect_close(actual, total.new, what, working=working, mistakes=mistakes, scale=100)

    expect_all(expect_sum, choices)


def check_weight_updates(agents: LinearAgents, rng: random.Random) -> None:
    """Check many updates with several features, beginning with a few that are easy to follow."""
    legal: Legal = {"A": ["go", "stay"], "B": ["left", "right"], "C": ["go"]}
    features: Features = {
        ("A", "go"): {"near": 1.0, "food": 3.0},
        ("A", "stay"): {"near": 17.0},
        ("B", "left"): {"food": 1.0},
        ("B", "right"): {"near": 2.0, "food": 1.5},
        ("C", "go"): {"unused": 1.0},
    }
    steps = [Step("A", "go", 28, "C"), Step("A", "go", 13, "B"), Step("A", "go", 47, "C")]
    series = [(agents.with_features(legal, features), steps)]
    for legal, settings, steps in random_runs(agents, rng):
        names: list[Hashable] = ["bias", f"feature {rng.randrange(100)}", ("x", 1), 0]
        features = {(s, a): random_vector(rng, names) for s in legal for a in legal[s]}
        series.append((agents.with_features(legal, features, settings), steps))
    expect_series(series)


def random_vector(rng: random.Random, names: list[Hashable]) -> Values:
    chosen = rng.sample(names, rng.randint(2, len(names)))
    return {name: rng.randint(-12, 12) / 20 for name in chosen}


def listed(vector: Values) -> str:
    return "{" + ", ".join(f"{name!r}: {show(value)}" for name, value in vector.items()) + "}"
