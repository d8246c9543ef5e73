"""Judging one update by an agent's own numbers. The arithmetic and the causes are the kit's."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from autograder.expect import Mistakes, is_close, show
from rlcourse.demos import inspection
from rlcourse.demos.inspection import Unreadable
from rlcourse.demos.live_checks.tally import Answer, mismatch
from rlcourse.diagnosis import td
from rlcourse.diagnosis.td import Rule, Update, Values, WeightedSum, WeightUpdate

_DIVERGED = 1e100  # right updates can overflow too


class Step(NamedTuple):
    state: Any
    action: Any
    next_state: Any
    reward: float


class SeenUpdate(NamedTuple):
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


class Judged(NamedTuple):
    seen: SeenUpdate
    answer: Answer  # the first thing that is wrong after the update, or else one that is right


class UpdateJudge:
    """Judges one agent's updates. Its methods raise `Unreadable` where they cannot."""

    def __init__(self, agent: Any, approximate: bool) -> None:
        self._agent, self._approximate = agent, approximate
        self._largest = 0.0  # small Q-values may be what is left of terms of this size

    def prepare(self, step: Step) -> Callable[[], Judged | None]:
        """Call this just before an update, and what it returns just after."""
        here, ahead = self._q_values(step.state), self._q_values(step.next_state)
        if step.action not in here:
            raise Unreadable("Your update was called with an action that is not legal.")
        update = Update(here, step.action, step.reward, ahead, *inspection.rates(self._agent))
        features = self._features(step)
        weights = inspection.stored_weights(self._agent, features)

        def judge() -> Judged | None:
            if not update.scale < _DIVERGED:
                return None
            self._largest = max(self._largest, update.scale)
            seen = SeenUpdate(step, update, self._q_values(step.state))
            if (answer := self._answer(seen, features, weights)).right:
                return Judged(seen, answer)
            if self._features(step) != features:
                raise Unreadable("The features of a state and an action change from call to call.")
            # An agent may change alpha, and only then use it.
            alpha, gamma, epsilon = inspection.rates(self._agent)
            later = seen._replace(update=replace(update, alpha=alpha, gamma=gamma, epsilon=epsilon))
            retried = self._answer(later, features, weights)
            return Judged(later, retried) if retried.right else Judged(seen, answer)

        return judge

    def _answer(self, seen: SeenUpdate, features: Values, weights: Values | None) -> Answer:
        if not self._approximate:
            answer = _by_rule(seen, seen.update, seen.actual)
            return next(_other_changes(seen), answer) if answer.right else answer
        # Weights may be kept in any form, so Q alone decides. They only help to explain it.
        squares = sum(value * value for value in features.values())
        rule = _ThroughWeights(seen.update, {"Q": seen.update.old}, {"Q": squares}, "Q")
        answer = _by_rule(seen, rule, seen.actual)
        answer = answer._replace(scale=max(answer.scale, self._largest))
        if answer.right or not (after := inspection.stored_weights(self._agent, features)):
            return answer
        before = weights or dict.fromkeys(features, 0.0)
        details = _weight_answers(seen, features, before, after) if any(after.values()) else ()
        return next((each for each in details if not each.right), answer)

    def _q_values(self, state: Any) -> dict[Any, float]:
        return inspection.q_values(self._agent, state, self._agent.getLegalActions(state))

    def _features(self, step: Step) -> Values:
        return (
            inspection.features(self._agent, step.state, step.action) if self._approximate else {}
        )


class _ThroughWeights(WeightUpdate):
    """Q moves as one weight would, whose feature is the sum of the squares of all the features."""

    def working(self) -> str:
        return f"{super().working()} (the features' squares, added up)"

    def mistakes(self) -> td.Errors:
        return {
            cause: [self.old + step * self.feature for step in steps]
            for cause, steps in self.update.wrong_steps().items()
        }


def _other_changes(seen: SeenUpdate) -> Iterator[Answer]:
    for action, old in seen.update.here.items():
        if (
            action != seen.step.action
            and (new := seen.after[action]) != old
            and not is_close(new, old, 0)
        ):
            yield _stays(seen, action, old, new)


def _stays(seen: SeenUpdate, action: Hashable, old: float, new: float) -> Answer:
    expected = f"{seen.q_name(action)} stays {show(old)}"
    return Answer(new, old, 0, lambda: seen.describe(expected, new), lambda: {td.OTHER_PAIR: new})


def _weight_answers(
    seen: SeenUpdate, features: Values, before: Values, after: Values
) -> Iterator[Answer]:
    for name, weight in after.items():
        what = f"the weight of {name!r}" if isinstance(name, str) else "the weight"
        yield _by_rule(seen, WeightUpdate(seen.update, before, features, name), weight, what)
    yield _by_rule(seen, WeightedSum(after, features), seen.actual)


def _by_rule(seen: SeenUpdate, rule: Rule, actual: float, what: str = "") -> Answer:
    def explain() -> str:
        name = what or seen.q_name(seen.step.action)
        return seen.describe(f"{name} = {rule.working()} = {show(rule.new)}", actual)

    def mistakes() -> Mistakes:
        return {**rule.mistakes(), td.ROUNDED: rule.rounded()}

    def guesses() -> Mistakes:
        no_fit: Mistakes = {td.FIXED_ALPHA: [], td.FIXED_GAMMA: []}
        return {**no_fit, **(rule.guesses(actual) if abs(actual) < inf else {})}

    return Answer(actual, rule.new, rule.scale, explain, mistakes, guesses)
