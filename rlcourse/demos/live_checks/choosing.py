"""Checking that an agent acts on its own Q-values: its policy, its ties and its exploring."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice
from math import isfinite
from typing import Any, NamedTuple

from autograder.chance import is_plausible
from autograder.evidence import Evidence
from autograder.expect import NO_RETURN, TOLERANCE, is_close, show
from autograder.failures import Cause
from autograder.submission.source import summarize_error
from rlcourse.demos import inspection
from rlcourse.demos.inspection import legal_q_values
from rlcourse.demos.live_checks.tally import common_cause, mismatch
from rlcourse.display import readings
from rlcourse.display.scene import Verdict

WORST_ACTION = Cause("policy-takes-worst", "The policy takes the action with the smallest Q-value.")
FIRST_ACTION = Cause("first-action", "It takes the first action in every state that was tried.")
LAST_ACTION = Cause("last-action", "It takes the last action in every state that was tried.")
VALUE_FOR_ACTION = Cause(
    "value-for-action", "This is a value, not an action. Return the action that has the value."
)

_WRONG_ACTIONS = "The choice of actions is wrong"
_MOST_STATES = 120  # that the agent is asked about; all of the crawler's
_TIE_DRAWS = 40  # a fair draw gives one answer this often less than once in 10^11 runs


class Choice(NamedTuple):
    """What a method of the agent chose in a state, and the state's Q-values."""

    method: str
    state: Any
    q_values: Mapping[Any, float]
    chosen: Any
    tolerance: float

    def is_near(self, value: float) -> bool:
        near = [action for action, q in self.q_values.items() if abs(q - value) <= self.tolerance]
        return self.is_among(near)

    def is_among(self, actions: Sequence[Hashable]) -> bool:
        return isinstance(self.chosen, Hashable) and self.chosen in actions

    def evidence(self) -> Evidence:
        actions, values = list(self.q_values), self.q_values.values()
        gives: dict[str, bool] = {
            WORST_ACTION: self.is_near(min(values)),
            FIRST_ACTION: self.is_among(actions[:1]),
            LAST_ACTION: self.is_among(actions[-1:]),
            NO_RETURN: self.chosen is None,
            VALUE_FOR_ACTION: is_close(self.chosen, max(values)),
        }
        fits = tuple(cause for cause in gives if gives[cause])
        return Evidence(() if self.right else fits, frozenset(gives).difference(fits))

    @property
    def right(self) -> bool:
        return self.is_near(max(self.q_values.values()))


def wrong_policy(choices: Sequence[Choice]) -> Verdict | None:
    """Explain the first choice that is not a best action, if there is one."""
    wrong = next((choice for choice in choices if not choice.right), None)
    if wrong is None:
        return None
    call = f"{wrong.method}({inspection.state_name(wrong.state)})"
    best = max(wrong.q_values, key=wrong.q_values.__getitem__)
    cause = common_cause([choice.evidence() for choice in choices])
    text = mismatch(f"{call} = {best!r}", show(wrong.chosen), cause)
    return Verdict(False, "The policy is wrong", f"{_given(wrong.state, wrong.q_values)}\n{text}")


def _has_tie(q_values: Mapping[Any, float]) -> bool:
    return [*q_values.values()].count(max(q_values.values())) > 1


def _wrong_tie(agent: Any, rows: Mapping[Any, Mapping[Any, float]]) -> Verdict | None:
    tied = [state for state, row in rows.items() if _has_tie(row)]
    for state in tied[:1]:
        first, *others = (agent.getPolicy(state) for _ in range(_TIE_DRAWS))
        if all(other == first for other in others):
            expected = f"getPolicy({inspection.state_name(state)}) picks one of the best at random"
            actual = f"{show(first)}, {_TIE_DRAWS} times in a row"
            text = f"{_given(state, rows[state])}\n{mismatch(expected, actual)}"
            return Verdict(False, "The policy is wrong", text)
    return None


def _given(state: Any, q_values: Mapping[Any, float]) -> str:
    where = state if isinstance(state, tuple) else "one state"
    listed = ", ".join(f"{action} {show(q)}" for action, q in q_values.items())
    return f"In {where}, your Q-values are: {listed}."


def _tolerance(q_values: Mapping[Any, float]) -> float:
    return TOLERANCE * max(1.0, *map(abs, q_values.values()))


def _are_numbers(q_values: Mapping[Any, float]) -> bool:
    return bool(q_values) and all(map(isfinite, q_values.values()))


def _is_key(action: Any, q_values: Mapping[Any, float]) -> bool:
    try:
        return action in q_values
    except TypeError:  # a list, for example
        return False


class _Frequency:
    """How often something happens, beside how often it should."""

    def __init__(self) -> None:
        self.tries = self.hits = 0
        self.due = 0.0
        self.plausible = True

    def add(self, happened: bool, chance: float) -> None:
        self.tries += 1
        self.hits += happened
        self.due += chance
        self.plausible = self.allows(self.hits)

    def allows(self, hits: int) -> bool:
        """Tell whether these tries could give that many hits by chance."""
        return not self.tries or is_plausible(hits, self.tries, self.due / self.tries)


class ChoiceCheck:
    """Watches a learner's `getAction`, and asks for its policy when the run is over or goes wrong.

    Asking sooner would change the run, since a generator of the agent's own cannot be put back.
    """

    def __init__(self, agent: Any) -> None:
        self.summary = "The policy was not checked."
        self._agent = agent
        self._states: dict[Any, None] = {}
        self._explored, self._first_of_tied = _Frequency(), _Frequency()
        self._not_greedy: Verdict | None = None  # although epsilon was 0

    def note_state(self, state: Any) -> None:
        if len(self._states) < _MOST_STATES:
            self._states[state] = None

    def watch(self, get_action: Callable[[Any], Any], state: Any) -> Any:
        """Return the agent's action, and count it."""
        try:
            _, _, epsilon = inspection.rates(self._agent)
        except inspection.Unreadable:
            return get_action(state)
        q_values, action = legal_q_values(self._agent, state), get_action(state)
        if _are_numbers(q_values) and _is_key(action, q_values):
            if not 0 <= epsilon <= 1:
                epsilon = min(1.0, max(0.0, epsilon))
            self._count(state, q_values, action, epsilon)
        return action

    def fault_so_far(self) -> Verdict | None:
        """Say what is wrong, once the counts are too far off to be chance."""
        explored, tied = self._explored, self._first_of_tied
        if self._not_greedy:
            return self.wrong_answer() or self._not_greedy
        if not explored.plausible:
            what = f"It made {explored.tries:,} choices among actions of different Q-values."
            due = f"by its epsilon, it takes a worse action in about {explored.due:,.1f} of them"
            text = f"{what}\n{mismatch(due, f'{explored.hits:,}')}"
        elif not tied.plausible:
            what = f"It made {tied.tries:,} choices in which several actions tied for best."
            due = f"it takes the first tied action in about {tied.due:,.0f} of them"
            text = f"{what}\n{mismatch(due, f'{tied.hits:,}')}"
        else:
            return None
        return self.wrong_answer() or Verdict(False, _WRONG_ACTIONS, text)

    def wrong_answer(self) -> Verdict | None:
        """Ask for the policy and the value of the states that the agent has been in."""
        try:
            with readings.aside():
                rows = {state: legal_q_values(self._agent, state) for state in list(self._states)}
                rows = {state: row for state, row in rows.items() if _are_numbers(row)}
                # A policy that draws at random can be right once by luck.
                choices = [
                    Choice("getPolicy", state, row, self._agent.getPolicy(state), _tolerance(row))
                    for state, row in islice(cycle(rows.items()), _MOST_STATES)
                ]
                verdict = wrong_policy(choices) or self._wrong_value(rows) or self._wrong_ties(rows)
        except readings.FAILURES as error:
            self.summary = f"The policy was not checked, since it raised {summarize_error(error)}."
            return None
        if telling := sum(len(set(row.values())) > 1 for row in rows.values()):
            self.summary = (
                f"The policy takes a best action in each state that was tried ({telling})."
            )
            if self._explored.allows(0):
                self.summary += " The run was too short to check exploring."
        return verdict

    def _count(
        self, state: Any, q_values: Mapping[Any, float], action: Any, epsilon: float
    ) -> None:
        top, tolerance = max(q_values.values()), _tolerance(q_values)
        best = [each for each, q in q_values.items() if top - q <= tolerance]
        if not epsilon and action not in best:
            expected = (
                f"getAction({inspection.state_name(state)}) = {best[0]!r}, since epsilon is 0"
            )
            text = f"{_given(state, q_values)}\n{mismatch(expected, show(action))}"
            self._not_greedy = Verdict(False, _WRONG_ACTIONS, text)
        if len(best) < len(q_values):
            self._explored.add(action not in best, epsilon * (1 - len(best) / len(q_values)))
        # Values that are only nearly equal may or may not count as a tie.
        if len(best) > 1 and [*q_values.values()].count(top) == len(best):
            chance = epsilon / len(q_values) + (1 - epsilon) / len(best)
            self._first_of_tied.add(action == best[0], chance)

    def _wrong_ties(self, rows: Mapping[Any, Mapping[Any, float]]) -> Verdict | None:
        """Training may leave no tie. Then ask a new agent, whose Q-values are all the same."""
        if any(map(_has_tie, rows.values())):
            return _wrong_tie(self._agent, rows)
        with suppress(*readings.FAILURES):
            new = type(self._agent)(actionFn=self._agent.getLegalActions)
            return _wrong_tie(new, {s: inspection.q_values(new, s, row) for s, row in rows.items()})
        return None

    def _wrong_value(self, rows: Mapping[Any, Mapping[Any, float]]) -> Verdict | None:
        for state, row in rows.items():
            value, top = inspection.value(self._agent, state), max(row.values())
            if not abs(value - top) <= _tolerance(row):
                expected = f"getValue({inspection.state_name(state)}) = {show(top)}"
                text = f"{_given(state, row)}\n{mismatch(expected, show(value))}"
                return Verdict(False, "The value of a state is wrong", text)
        return None
