"""Following value iteration one iteration at a time, and checking each backup with the kit.

A student's class promises no more than its constructor, so every iteration takes a new agent.
"""

import io
import random
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

from autograder.expect import Comparison, show
from rlcourse.checks.planning import backup as kit
from rlcourse.checks.planning.backup import Backup, Outcome
from rlcourse.checks.td import UNCHANGED
from rlcourse.classic.mdp import MarkovDecisionProcess, State
from rlcourse.display import readings
from rlcourse.display.checking import Answer, Tally, cause_line
from rlcourse.display.scene import Verdict

BATCH, CYCLIC, PRIORITIZED = "batch", "cyclic", "prioritized"
METHODS = {  # by the name of the class; another one may plan in another way
    "GridValues": BATCH,
    "ValueIterationAgent": BATCH,
    "AsynchronousValueIterationAgent": CYCLIC,
    "PrioritizedSweepingValueIterationAgent": PRIORITIZED,
}
_BACKUPS_TO_QUEUE = 8  # roughly, what it costs to find the errors of one state's predecessors

Values = Mapping[State, float]


class Iteration(NamedTuple):
    """The state that was backed up or, if all were, the one that changed most."""

    backup: Backup
    actual: float  # its new value


class Planning(Tally):
    """`make(n)` returns an agent of the named class that has run n iterations.

    Backups are checked for as long as making the agents for that takes `limit` backups.
    """

    def __init__(
        self,
        mdp: MarkovDecisionProcess,
        discount: float,
        make: Callable[[int], Any],
        class_name: str,
        limit: int,
    ) -> None:
        super().__init__("backup", strict=True)
        self.mdp, self.discount, self.method = mdp, discount, METHODS.get(class_name)
        self.agent: Any = None
        self.done = 0
        self.latest: Iteration | None = None
        self._make, self._limit = make, limit if self.method else 0
        self._turns = {state: turn for turn, state in enumerate(mdp.getStates())}
        self._live = [state for state in self._turns if not mdp.isTerminal(state)]
        self._values: Values | None = None  # after `done` iterations, if they were read
        self._wrong_reading: Verdict | None = None

    @property
    def sweeps(self) -> bool:
        """Whether each iteration backs up every state."""
        return self.method == BATCH

    def run(self, iterations: int, *, stepwise: bool = False, shown: bool = False) -> Iterator[int]:
        """Plan, and pause after some of the iterations; if `stepwise`, after each from 0 on.

        If it is `shown`, `latest` tells of the iteration that has just been run.
        """
        checked = set(self._affordable(iterations))
        numbers = range(iterations + 1) if stepwise else sorted({*checked, iterations})
        if shown and not stepwise:
            numbers = sorted({*numbers, max(0, iterations - 1)})
        self.complete = iterations in checked or (shown and stepwise)
        for number in numbers:
            old = self._values if number == self.done + 1 else None
            self.done, self.latest, self._values = number, None, None
            if number == iterations:
                self.agent = self._make(number)
            elif not self._make_aside(number, required=stepwise):
                continue
            if shown or number in checked:
                self._values = {state: readings.value(self.agent, state) for state in self._live}
                self._follow(old, self._values)
            yield number
        if checked and self._values is not None and not self.wrong:
            with _aside():
                self._wrong_reading = next(self._wrong_readings(self._values), None)

    def conclude(self, *lines: str) -> None:
        if self.method == PRIORITIZED:
            lines = (*lines, "Only the grader checks the order in which the queue gives states.")
        super().conclude(*lines)

    def verdict(self) -> Verdict | None:
        return self._wrong_reading or super().verdict()

    def _affordable(self, iterations: int) -> Iterator[int]:
        states, spent = len(self._turns), 0
        each = {BATCH: states, CYCLIC: 1}.get(self.method or "", _BACKUPS_TO_QUEUE)
        for number in range(iterations + 1):
            spent += 2 * states + number * each
            if spent > self._limit:
                return
            yield number

    def _make_aside(self, iterations: int, required: bool) -> bool:
        """Make an agent that the run itself does not need. Only the grader must insist on that."""
        try:
            with _aside():
                self.agent = self._make(iterations)
        except Exception:
            if required:
                raise
            return False
        return True

    def _follow(self, old: Values | None, new: Values) -> None:
        if self.done == 0:
            self._expect_unchanged(dict.fromkeys(new, 0.0), new, backed_up=None)
        elif old is None:
            self.complete = False
        else:
            state = max(new, key=lambda state: abs(new[state] - old[state]))
            if self.method == CYCLIC:
                state = list(self._turns)[(self.done - 1) % len(self._turns)]
            elif new[state] == old[state]:
                state = None
            if state is not None:
                self.latest = Iteration(self._backup(state, old.get), new.get(state, 0.0))
            if self._limit and self.sweeps:
                for each in new:
                    self.add(self._answer(each, old, new))
            elif self._expect_unchanged(old, new, state) and self._limit and state in new:
                self.add(self._answer(state, old, new))

    def _expect_unchanged(self, old: Values, new: Values, backed_up: State) -> bool:
        moved = [state for state in new if state != backed_up and new[state] != old[state]]
        if moved and self._limit:
            state = moved[0]
            text = self._describe(state, f"V({state}) stays {show(old[state])}", new[state])
            cause = kit.OUT_OF_TURN if self.done else ""
            self.add(Answer(new[state], Comparison(old[state], {}, 0), lambda: (text, cause)))
        return not moved

    def _answer(self, state: State, old: Values, new: Values) -> Answer:
        backup = self._backup(state, old.get)

        def in_place(other: State) -> float | None:
            return (new if self._turns.get(other, 0) < self._turns[state] else old).get(other)

        def mistakes() -> kit.Suspects:
            more: dict[str, float] = {UNCHANGED: backup.old, kit.HIGH_START: max(0.0, backup.value)}
            if self.sweeps:
                more[kit.IN_PLACE] = self._backup(state, in_place).value
            return {**backup.wrong_values(), **more}

        def explain() -> tuple[str, str]:
            diagnosis = kit.diagnose_value(backup, new[state])
            expected = f"V({state}) = {backup.working(backup.best_actions()[0])}"
            return self._describe(state, expected, new[state]), diagnosis.cause if diagnosis else ""

        scale = backup.tolerance / kit.TOLERANCE
        return Answer(new[state], Comparison(backup.value, mistakes, scale), explain)

    def _describe(self, state: State, expected: str, actual: float) -> str:
        when = f"in iteration {self.done:,}" if self.done else "with 0 iterations"
        return (
            f"The first was for {state}, {when}.\n"
            f"Expected: {expected}\nYour agent has: {show(actual)}"
        )

    def _wrong_readings(self, values: Values) -> Iterator[Verdict]:
        """Judge the Q-values and the policy that the last agent works out from its values."""
        for state in self._live:
            backup = self._backup(state, values.get)
            for action, q in readings.q_values(self.agent, state, backup.outcomes).items():
                if diagnosis := kit.diagnose_q(backup, action, q):
                    yield _wrong_reading("a Q-value", diagnosis.working[0], q, diagnosis.cause)
            chosen = self.agent.getPolicy(state)
            if diagnosis := kit.diagnose_policy(backup, chosen):
                expected = f"{diagnosis.expected!r}, since {backup.working(diagnosis.expected)}"
                yield _wrong_reading(f"the policy at {state}", expected, chosen, diagnosis.cause)

    def _backup(self, state: State, value_of: Callable[[State], float | None]) -> Backup:
        outcomes: dict[Hashable, list[Outcome]] = {}
        for action in self.mdp.getPossibleActions(state):
            outcomes[action] = [
                Outcome(after, p, self.mdp.getReward(state, action, after), value_of(after) or 0.0)
                for after, p in self.mdp.getTransitionStatesAndProbs(state, action)
            ]
        return Backup(state, outcomes, self.discount, value_of(state) or 0.0)


def _wrong_reading(what: str, expected: str, actual: object, cause: str) -> Verdict:
    text = f"Expected: {expected}\nYour agent has: {show(actual)}{cause_line(cause)}"
    return Verdict(False, f"The values are right, but {what} is wrong", text)


@contextmanager
def _aside() -> Iterator[None]:
    """Run the student's code so that it neither prints nor uses up the run's random numbers."""
    state = random.getstate()
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        random.setstate(state)
