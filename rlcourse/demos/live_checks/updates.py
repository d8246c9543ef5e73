"""Judging one update by an agent's own numbers. The arithmetic and the causes are the kit's."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple

from autograder.expect import Mistakes, is_close, show
from rlcourse.demos import inspection
from rlcourse.demos.inspection import Unreadable, legal_q_values
from rlcourse.demos.live_checks.tally import Answer, mismatch
from rlcourse.diagnosis import td
from rlcourse.diagnosis.td import Rule, Update, Values
from rlcourse.diagnosis.weights import WeightedSum, WeightUpdate

_DIVERGED = 1e100  # right updates can overflow too


class Step(NamedTuple):
    state: Any
    action: Any
    next_state: Any
    reward: float


@dataclass(slots=True)
class SeenUpdate:
    step: Step
    update: Update
    after: Values  # the state's Q-values

    @property
    def actual(self) -> float:
        return self.after[self.step.action]

    def q_name(self, action: Hashable) -> str:
        return f"Q({inspection.state_name(self.step.state)}, {action})"

    def describe(self, expected: str, actual: float) -> str:
        state, action, next_state, reward = self.step
        where = f" from {state} to {next_state}" if isinstance(state, tuple) else ""
        opening = f"The first was for the action {action}{where}, with reward {show(reward)}."
        return f"{opening}\n{mismatch(expected, show(actual))}"


# With the first thing that is wrong after the update, or else with one that is right.
Judged = tuple[SeenUpdate, Answer]


class UpdateJudge:
    """Judges one agent's updates. Its methods raise `Unreadable` where they cannot."""

    def __init__(self, agent: Any, approximate: bool) -> None:
        self._agent, self._approximate = agent, approximate
        self._largest = 0.0  # small Q-values may be what is left of terms of this size

    def prepare(self, step: Step) -> Callable[[], Judged | None]:
        """Call this just before an update, and what it returns just after."""
        agent, state = self._agent, step.state
        here, ahead = legal_q_values(agent, state), legal_q_values(agent, step.next_state)
        if step.action not in here:
            raise Unreadable("Your update was called with an action that is not legal.")
        update = Update(here, step.action, step.reward, ahead, *inspection.rates(agent))
        features = self._features(step)
        weights = inspection.stored_weights(agent, features) if features else None

        def judge() -> Judged | None:
            scale = update.scale
            if not scale < _DIVERGED:
                return None
            if scale > self._largest:
                self._largest = scale
            seen = SeenUpdate(step, update, legal_q_values(agent, state))
            if (answer := self._answer(seen, scale, features, weights)).right:
                return seen, answer
            if self._features(step) != features:
                raise Unreadable("The features of a state and an action change from call to call.")
            # An agent may change alpha, and only then use it.
            alpha, gamma, epsilon = inspection.rates(agent)
            later = replace(seen, update=replace(update, alpha=alpha, gamma=gamma, epsilon=epsilon))
            retried = self._answer(later, scale, features, weights)
            return (later, retried) if retried.right else (seen, answer)

        return judge

    def _answer(
        self, seen: SeenUpdate, scale: float, features: Values, weights: Values | None
    ) -> Answer:
        if not self._approximate:
            answer = _by_rule(seen, seen.update, seen.actual, scale)
            return (_other_change(seen) or answer) if answer.right else answer
        # Weights may be kept in any form, so Q alone decides. They only help to explain it.
        squares = sum(value * value for value in features.values())
        rule = _ThroughWeights(seen.update, {"Q": seen.update.old}, {"Q": squares}, "Q")
        answer = _by_rule(seen, rule, seen.actual, max(rule.scale, self._largest))
        if answer.right or not (after := inspection.stored_weights(self._agent, features)):
            return answer
        before = weights or dict.fromkeys(features, 0.0)
        details = _weight_answers(seen, features, before, after) if any(after.values()) else ()
        return next((each for each in details if not each.right), answer)

    def _features(self, step: Step) -> Values:
        if not self._approximate:
            return {}
        return inspection.features(self._agent, step.state, step.action)


class _ThroughWeights(WeightUpdate):
    """Q moves as one weight would, whose feature is the sum of the squares of all the features."""

    def working(self) -> str:
        return f"{super().working()} (the features' squares, added up)"

    def mistakes(self) -> td.Errors:
        return {
            cause: [self.old + step * self.feature for step in steps]
            for cause, steps in self.update.wrong_steps().items()
        }


def _other_change(seen: SeenUpdate) -> Answer | None:
    """Return the first Q-value of another action that did not stay as it was."""
    after, updated = seen.after, seen.step.action
    for action, old in seen.update.here.items():
        if action != updated and after[action] != old and not is_close(after[action], old, 0):
            return _stays(seen, action, old, after[action])
    return None


def _stays(seen: SeenUpdate, action: Hashable, old: float, new: float) -> Answer:
    expected = f"{seen.q_name(action)} stays {show(old)}"
    return Answer(new, old, 0, lambda: seen.describe(expected, new), lambda: {td.OTHER_PAIR: new})


def _weight_answers(
    seen: SeenUpdate, features: Values, before: Values, after: Values
) -> Iterator[Answer]:
    for name, weight in after.items():
        what = f"the weight of {name!r}" if isinstance(name, str) else "the weight"
        rule = WeightUpdate(seen.update, before, features, name)
        yield _by_rule(seen, rule, weight, rule.scale, what)
    total = WeightedSum(after, features)
    yield _by_rule(seen, total, seen.actual, total.scale)


def _by_rule(seen: SeenUpdate, rule: Rule, actual: float, scale: float, what: str = "") -> Answer:
    why = _Explanation(seen, rule, actual, what)
    return Answer(actual, rule.new, scale, why.explain, why.mistakes, why.guesses)


@dataclass(slots=True)
class _Explanation:
    """What can be said of a number that should follow a rule. It is seldom asked for."""

    seen: SeenUpdate
    rule: Rule
    actual: float
    what: str

    def explain(self) -> str:
        seen, rule = self.seen, self.rule
        name = self.what or seen.q_name(seen.step.action)
        return seen.describe(f"{name} = {rule.working()} = {show(rule.new)}", self.actual)

    def mistakes(self) -> Mistakes:
        return {**self.rule.mistakes(), td.ROUNDED: self.rule.rounded()}

    def guesses(self) -> Mistakes:
        no_fit: Mistakes = {td.FIXED_ALPHA: [], td.FIXED_GAMMA: []}
        return {**no_fit, **(self.rule.guesses(self.actual) if abs(self.actual) < inf else {})}
