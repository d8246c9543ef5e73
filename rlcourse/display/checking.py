"""Checking a student's updates while a demo runs. The arithmetic and the causes are the kit's."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from autograder.expect import Comparison, is_close, show
from rlcourse.answers import number
from rlcourse.checks.td import OTHER_PAIR, Rule, Update, Values, WeightedSum, WeightUpdate, diagnose
from rlcourse.display import readings
from rlcourse.display.scene import Verdict

# Another class may follow another rule, as SARSA does.
CHECKED_CLASSES = ("QLearningAgent", "PacmanQAgent", "ApproximateQAgent")

_EVIDENCE = 200  # answers on each side of the first wrong one, to tell its possible causes apart
_DIVERGED = 1e100  # right updates can overflow too

AnyTally = TypeVar("AnyTally", bound="Tally")


class Answer(NamedTuple):
    """A number from the student's code, and what it should be."""

    actual: float
    comparison: Comparison
    explain: Callable[[], tuple[str, str]]  # if it is wrong: the arithmetic, and the likely cause

    @property
    def right(self) -> bool:
        return is_close(self.actual, self.comparison.expected, self.comparison.scale)


class _Evidence:
    """Which named mistake the answers point to.

    A demo's numbers are not chosen to tell mistakes apart, so one answer can fit several, or fit
    the wrong one by chance. If `strict`, one right answer that it would have spoilt rules it out.
    """

    def __init__(self, strict: bool) -> None:
        self._strict = strict
        self._seen = self._wrong = 0
        self._explained, self._contradicted = Counter[str](), Counter[str]()

    def add(self, answer: Answer) -> None:
        informative = answer.actual or answer.comparison.expected
        if not informative or self._seen == 2 * _EVIDENCE:
            return
        self._seen += 1
        if answer.right:
            self._contradicted.update(answer.comparison.wrong_numbers().keys())
        else:
            self._wrong += 1
            self._explained.update(answer.comparison.causes_of(answer.actual))

    def likeliest(self) -> list[str]:
        """Of the mistakes that explain most wrong answers, return those that fit best."""
        scores = {
            cause: count - self._contradicted[cause]
            for cause, count in self._explained.items()
            if 2 * count > self._wrong and not (self._strict and self._contradicted[cause])
        }
        return [cause for cause, score in scores.items() if score == max(scores.values())]


class Tally:
    """Counts answers, and keeps the first wrong one. Its `with` block prints the verdict."""

    def __init__(self, noun: str, strict: bool = False) -> None:
        self.checked = self.wrong = 0
        self.complete = True  # whether every one was checked
        self._noun = noun
        self._recent: deque[Answer] = deque(maxlen=_EVIDENCE)
        self._first = self._conclusion = ""
        self._guess = ""  # the kit's cause, if no named mistake gives the first wrong answer
        self._evidence = _Evidence(strict)

    @property
    def all_right(self) -> bool:
        return self.checked > 0 and not self.wrong

    def add(self, answer: Answer) -> None:
        self.checked += 1
        self.wrong += not answer.right
        if self._first:
            self._evidence.add(answer)
        elif self.wrong:
            self._first, cause = answer.explain()
            if not answer.comparison.causes_of(answer.actual):
                self._guess = cause
            for each in (*self._recent, answer):
                self._evidence.add(each)
        elif answer.actual:
            self._recent.append(answer)

    def conclude(self, *lines: str) -> None:
        """End the run. If all was right, the verdict will say this about the policy."""
        self._conclusion = "\n".join(lines)

    def verdict(self) -> Verdict | None:
        """Return what there is to say now. That all is right is said only at the end."""
        noun = self._noun if self.complete else f"checked {self._noun}"
        if self.wrong:
            text = self._first + cause_line(*self._evidence.likeliest() or [self._guess])
            return Verdict(False, f"{_share(self.wrong, self.checked, noun)} wrong", text)
        if self._conclusion:
            title = f"{_share(self.checked, self.checked, noun)} right"
            return Verdict(True, title, self._conclusion)
        return None

    def __enter__(self: AnyTally) -> AnyTally:
        return self

    def __exit__(self, *error: object) -> None:
        if verdict := self.verdict():
            sys.stdout.flush()
            print(f"\n{verdict.title}\n{verdict.text}", file=sys.stderr)


def cause_line(*causes: str) -> str:
    """Two mistakes can give the same numbers all through a run, as when alpha equals gamma."""
    if len(causes) > 2 or not any(causes):
        return ""
    return f"\nLikely cause: {' Or: '.join(causes)}"


def _share(part: int, whole: int, noun: str) -> str:
    if whole == 1:
        return f"The only {noun} was"
    if part == whole:
        return f"All {whole:,} {noun}s were"
    return f"{part:,} of {whole:,} {noun}s {'was' if part == 1 else 'were'}"


class SeenUpdate(NamedTuple):
    state: Any
    next_state: Any
    update: Update
    after: Values  # the state's Q-values

    @property
    def actual(self) -> float:
        return self.after[self.update.action]

    def q_name(self, action: Hashable) -> str:
        return f"Q({readings.state_name(self.state)}, {action})"

    def describe(self, expected: str, actual: float) -> str:
        step = f"the action {self.update.action}"
        if isinstance(self.state, tuple):
            step += f" from {self.state} to {self.next_state}"
        return (
            f"The first was for {step}, with reward {show(self.update.reward)}.\n"
            f"Expected: {expected}\nYour agent has: {show(actual)}"
        )


class UpdateCheck(Tally):
    """Stands in front of an agent's `update`, for its first `limit` calls."""

    def __init__(self, agent: Any, limit: int) -> None:
        super().__init__("update")
        self.latest: SeenUpdate | None = None
        self._looked_ahead = False  # whether a next state's value has played a part yet
        self._agent, self._limit = agent, limit
        self._extractor = getattr(agent, "featExtractor", None)
        self.running = type(agent).__name__ in CHECKED_CLASSES
        if self.running:
            self._own_update, agent.update = agent.update, self._update

    def conclude(self, *lines: str) -> None:
        if not self._looked_ahead:
            lines = ("No next state had a value yet, so the discount played no part.", *lines)
        super().conclude(*lines)

    def _update(self, state: Any, action: Any, next_state: Any, reward: float) -> None:
        agent = self._agent
        if self.checked == self._limit:
            self.running = self.complete = False
            agent.update = self._own_update
            agent.update(state, action, next_state, reward)
            return
        here, ahead = self._q_values(state), self._q_values(next_state)
        features = dict(self._extractor.getFeatures(state, action)) if self._extractor else {}
        weights = self._weights(features)
        update = Update(here, action, reward, ahead, *self._rates())
        self._own_update(state, action, next_state, reward)
        if not update.scale < _DIVERGED:
            self.complete = False
            return

        seen = SeenUpdate(state, next_state, update, self._q_values(state))
        answer = self._judge(seen, features, weights)
        if not answer.right:  # an agent may change alpha, and only then use it
            later = seen._replace(update=Update(here, action, reward, ahead, *self._rates()))
            if (retried := self._judge(later, features, weights)).right:
                seen, answer = later, retried
        self.latest = seen
        self._looked_ahead |= bool(update.alpha * update.future)
        self.add(answer)

    def _judge(self, seen: SeenUpdate, features: Values, weights: Values) -> Answer:
        """Return the first thing that is wrong after an update, or else one that is right."""
        if self._extractor:
            answers = list(_weight_answers(seen, features, weights, self._weights(features)))
        else:
            answers = list(_table_answers(seen))
        return next((answer for answer in answers if not answer.right), answers[0])

    def _q_values(self, state: Any) -> dict[Any, float]:
        return readings.q_values(self._agent, state, self._agent.getLegalActions(state))

    def _weights(self, features: Values) -> Values:
        table = readings.weights(self._agent) if features else {}
        return {name: number(table.get(name, 0.0), "weight") for name in features}

    def _rates(self) -> tuple[float, float, float]:
        agent = self._agent
        return (
            number(agent.alpha, "self.alpha"),
            number(agent.discount, "self.discount"),
            number(agent.epsilon, "self.epsilon"),
        )


def _table_answers(seen: SeenUpdate) -> Iterator[Answer]:
    yield _by_rule(seen, seen.update, seen.actual)
    for action, old in seen.update.here.items():
        if action != seen.update.action and (new := seen.after[action]) != old:
            explain = partial(_explain_other_pair, seen, action)
            yield Answer(new, Comparison(old, {}, 0), explain)


def _weight_answers(
    seen: SeenUpdate, features: Values, before: Values, after: Values
) -> Iterator[Answer]:
    update = seen.update
    if any(after.values()):
        for name, weight in after.items():
            what = f"the weight of {name!r}" if isinstance(name, str) else "the weight"
            yield _by_rule(seen, WeightUpdate(update, before, features, name), weight, what)
        yield _by_rule(seen, WeightedSum(after, features), seen.actual)
    else:  # they are 0, or kept under another name; Q itself then moves as one weight would
        squares = sum(value * value for value in features.values())
        as_one = WeightUpdate(update, {"Q": update.old}, {"Q": squares}, "Q")
        yield _by_rule(seen, as_one, seen.actual)


def _by_rule(seen: SeenUpdate, rule: Rule, actual: float, what: str = "") -> Answer:
    def explain() -> tuple[str, str]:
        name = what or seen.q_name(seen.update.action)
        diagnosis = diagnose(rule, actual)
        text = seen.describe(f"{name} = {rule.working()} = {show(rule.new)}", actual)
        return text, diagnosis.cause if diagnosis else ""

    return Answer(actual, Comparison(rule.new, rule.mistakes, rule.scale), explain)


def _explain_other_pair(seen: SeenUpdate, action: Hashable) -> tuple[str, str]:
    expected = f"{seen.q_name(action)} stays {show(seen.update.here[action])}"
    return seen.describe(expected, seen.after[action]), OTHER_PAIR
