"""One Bellman backup: its arithmetic, and the mistakes that give other numbers.

Everything here works on plain numbers, so it can judge a backup wherever that was observed:

>>> go = [Outcome("B", 0.75, reward=2, value=8), Outcome("C", 0.25, reward=2, value=4)]
>>> diagnose_q(Backup("A", {"go": go}, discount=0.5), "go", 9).cause
'The discount is left out.'
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from autograder.evidence import cause_that_fits_all, only
from autograder.expect import NO_RETURN, is_number, same, show
from autograder.failures import Cause
from rlcourse.diagnosis.maximum import HIGH_START

TOLERANCE = 1e-6  # of the size of the terms; wide enough for tables of 32-bit floats

TERMINAL_VALUE = Cause("terminal-value", "A terminal state has no actions, and its value stays 0.")
TERMINAL_POLICY = Cause(
    "terminal-policy", "A terminal state has no actions, so its policy is None."
)
NO_DISCOUNT = Cause("no-discount", "The discount is left out.")
DISCOUNTED_REWARD = Cause("discount-on-reward-too", "The discount multiplies the reward too.")
MISPLACED_DISCOUNT = Cause(
    "misplaced-discount", "The discount multiplies the reward, not the next state's value."
)
FIXED_DISCOUNT = Cause(
    "discount-always-default", "The discount is always 0.9, not the one that the agent was given."
)
NO_REWARD = Cause("no-reward", "The reward is left out.")
NO_FUTURE = Cause("no-future", "The next state's value is left out.")
NO_PROBABILITIES = Cause("no-probabilities", "The probabilities are left out.")
# These two show only when several backups are seen together.
IN_PLACE = Cause(
    "in-place",
    "Values are changed in place. An iteration must read only those of the one before it.",
)
OUT_OF_TURN = Cause("out-of-turn", "A value changes although it is not that state's turn.")

Suspects = Mapping[str, float]  # the number that each mistake gives, by its cause

OUTCOMES_COUNT_ALIKE = Cause(
    "outcomes-count-alike", "The outcomes count alike, but some are more likely than others."
)
REWARD_NOT_WEIGHTED = Cause(
    "reward-not-weighted", "The reward is not multiplied by the probability of its outcome."
)
FUTURE_NOT_WEIGHTED = Cause(
    "future-not-weighted", "The next state's value is not multiplied by its probability."
)
OWN_VALUE_AS_FUTURE = Cause(
    "own-value-as-future", "The state's own value is used in place of the next state's."
)
ONE_REWARD_FOR_ALL = Cause(
    "one-reward-for-all", "One outcome's reward is used for all the outcomes."
)
FIRST_OUTCOME_ONLY = Cause(
    "first-outcome-only", "Only the first outcome counts. Add up all of them."
)
LAST_OUTCOME_ONLY = Cause("last-outcome-only", "Only the last outcome counts. Add up all of them.")
OWN_VALUE_SUBTRACTED = Cause(
    "own-value-subtracted", "The state's own value is subtracted, as in a Q-learning update."
)
MIN_FOR_MAX = Cause("min-for-max", "This is the smallest Q-value, not the largest.")
FIRST_ACTION_ONLY = Cause(
    "first-action-only", "Only the first action counts. Take the largest Q-value."
)
LAST_ACTION_ONLY = Cause(
    "last-action-only", "Only the last action counts. Take the largest Q-value."
)
SUM_FOR_MAX = Cause("sum-for-max", "This is the sum of the Q-values, not the largest.")
MEAN_FOR_MAX = Cause("mean-for-max", "This is the mean of the Q-values, not the largest.")
VALUE_ACCUMULATES = Cause(
    "value-accumulates", "The new value is added to the old one. It should replace it."
)


class Outcome(NamedTuple):
    """One thing that an action may lead to. `value` is V of that state, before the backup."""

    state: Hashable
    probability: float
    reward: float
    value: float


class Diagnosis(NamedTuple):
    expected: Any  # a number; for a policy, the first of the best actions
    working: list[str]  # the arithmetic, with a line for each action
    cause: str  # empty unless exactly one named mistake gives the answer


@dataclass(frozen=True)
class Backup:
    """All that is needed to work out a state's Q-values, and so its next value."""

    state: Hashable
    outcomes: Mapping[Hashable, Sequence[Outcome]]  # by action; none in a terminal state
    discount: float
    old: float = 0.0  # V of the state itself, before the backup
    slack: float = 0.0  # an error to allow, beyond that of the arithmetic

    def q(self, action: Hashable) -> float:
        return sum(p * (r + self.discount * v) for _, p, r, v in self.outcomes[action])

    @cached_property
    def value(self) -> float:
        return max(map(self.q, self.outcomes), default=0.0)

    @cached_property
    def tolerance(self) -> float:
        terms = (abs(o.reward) + abs(o.value) for row in self.outcomes.values() for o in row)
        return self.slack + TOLERANCE * max(terms, default=0.0)

    def agrees(self, actual: Any, expected: float) -> bool:
        return is_number(actual) and abs(actual - expected) <= self.tolerance

    def best_actions(self) -> list[Hashable]:
        return [action for action in self.outcomes if self.agrees(self.q(action), self.value)]

    def working(self, action: Hashable) -> str:
        """Write one Q-value out as a sum of probability * (reward + discount * value)."""
        row = self.outcomes[action]
        terms = (f"{p:.7g} * ({r:.7g} + {self.discount:g} * {v:.7g})" for _, p, r, v in row)
        return (
            f"Q({self.state!r}, {action!r}) = {' + '.join(terms)} = {show(self.q(action))}"
            f"   (to {', '.join(repr(outcome.state) for outcome in row)})"
        )

    def wrong_q_values(self, action: Hashable) -> Suspects:
        row, g, right = self.outcomes[action], self.discount, self.q(action)

        def total(term: Callable[[float, float, float], float]) -> float:
            return sum(term(p, r, v) for _, p, r, v in row)

        terms = [p * (r + g * v) for _, p, r, v in row]
        return {
            NO_DISCOUNT: total(lambda p, r, v: p * (r + v)),
            DISCOUNTED_REWARD: total(lambda p, r, v: p * g * (r + v)),
            MISPLACED_DISCOUNT: total(lambda p, r, v: p * (g * r + v)),
            FIXED_DISCOUNT: total(lambda p, r, v: p * (r + 0.9 * v)),
            NO_PROBABILITIES: total(lambda p, r, v: r + g * v),
            OUTCOMES_COUNT_ALIKE: total(lambda p, r, v: (r + g * v) / len(row)),
            REWARD_NOT_WEIGHTED: total(lambda p, r, v: r + p * g * v),
            FUTURE_NOT_WEIGHTED: total(lambda p, r, v: p * r + g * v),
            NO_REWARD: total(lambda p, r, v: p * g * v),
            NO_FUTURE: total(lambda p, r, v: p * r),
            OWN_VALUE_AS_FUTURE: total(lambda p, r, v: p * (r + g * self.old)),
            ONE_REWARD_FOR_ALL: total(lambda p, r, v: p * (row[0].reward + g * v)),
            FIRST_OUTCOME_ONLY: terms[0],
            LAST_OUTCOME_ONLY: terms[-1],
            OWN_VALUE_SUBTRACTED: right - self.old,
        }

    def wrong_values(self) -> Suspects:
        if not self.outcomes:
            return {}
        right = [self.q(action) for action in self.outcomes]
        rows = [self.wrong_q_values(action) for action in self.outcomes]
        return {cause: max(row[cause] for row in rows) for cause in rows[0]} | {
            MIN_FOR_MAX: min(right),
            FIRST_ACTION_ONLY: right[0],
            LAST_ACTION_ONLY: right[-1],
            SUM_FOR_MAX: sum(right),
            MEAN_FOR_MAX: sum(right) / len(right),
            VALUE_ACCUMULATES: self.old + max(right),
        }

    def causes_of(self, actual: Any, suspects: Suspects) -> list[str]:
        if actual is None:
            return [NO_RETURN]
        return [cause for cause, number in suspects.items() if self.agrees(actual, number)]


def diagnose_value(backup: Backup, actual: Any) -> Diagnosis | None:
    """Explain a wrong new value of the state, or return None if it is right."""
    if backup.agrees(actual, backup.value):
        return None
    causes = backup.causes_of(actual, backup.wrong_values())
    if not backup.outcomes:
        causes = [TERMINAL_VALUE]
    elif not causes and is_number(actual) and backup.value < actual <= 0:
        causes = [HIGH_START]
    return Diagnosis(backup.value, list(map(backup.working, backup.outcomes)), only(causes))


def diagnose_q(backup: Backup, action: Hashable, actual: Any) -> Diagnosis | None:
    """Explain a wrong Q-value, or return None if it is right."""
    if backup.agrees(actual, backup.q(action)):
        return None
    causes = backup.causes_of(actual, backup.wrong_q_values(action))
    return Diagnosis(backup.q(action), [backup.working(action)], only(causes))


def diagnose_policy(backup: Backup, actual: Any) -> Diagnosis | None:
    """Explain a wrong choice of action, or return None if it is one of the best."""
    best = backup.best_actions() or [None]
    if any(same(actual, action) for action in best):
        return None
    working = list(map(backup.working, backup.outcomes))
    return Diagnosis(best[0], working, _policy_cause(backup, actual))


def _policy_cause(backup: Backup, actual: Any) -> str:
    """One wrong choice fits many mistakes, so only what is no action at all has a sure cause."""
    if not backup.outcomes:
        return TERMINAL_POLICY
    if actual is None:
        return HIGH_START if backup.value <= 0 else NO_RETURN
    if any(same(actual, action) for action in backup.outcomes):
        return ""
    if backup.agrees(actual, backup.value):
        return Cause(
            "value-for-policy", "This is the largest Q-value. The policy is the action that has it."
        )
    return ""


def common_cause(evidence: Iterable[tuple[Backup, Any, Suspects]]) -> str:
    """Name the one mistake that gives every answer. Each comes with its backup and suspects."""
    return cause_that_fits_all(
        backup.causes_of(actual, suspects) for backup, actual, suspects in evidence
    )
