"""Following value iteration one iteration at a time, and checking each backup with the kit.

A student's class promises no more than its constructor, so every iteration takes a new agent.
Sweeping may break ties in any way, so two such agents need not take the same steps. Where one does
not follow from the other, only a backup that is seen within a single run can count as wrong.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from autograder.expect import Mistakes, show
from rlcourse.classic.mdp import MarkovDecisionProcess, State
from rlcourse.demos import inspection
from rlcourse.demos.live_checks.choosing import Choice, wrong_policy
from rlcourse.demos.live_checks.tally import Answer, Tally, common_cause, mismatch
from rlcourse.diagnosis import backup as kit
from rlcourse.diagnosis.backup import Backup, Outcome
from rlcourse.diagnosis.maximum import HIGH_START
from rlcourse.diagnosis.td import ROUNDED, UNCHANGED, roundings
from rlcourse.display import readings
from rlcourse.display.scene import Verdict

BATCH, CYCLIC, PRIORITIZED = "batch", "cyclic", "prioritized"
METHODS = {  # by the name of the class; another one may plan in another way
    "GridValues": BATCH,
    "ValueIterationAgent": BATCH,
    "AsynchronousValueIterationAgent": CYCLIC,
    "PrioritizedSweepingValueIterationAgent": PRIORITIZED,
}
_BACKUPS_TO_QUEUE = 8  # roughly, what it costs to find the errors of one state's predecessors
_MOST_WATCHED = 300  # states; all of their values are read at each step of a watched run
_UNSETTLED = 1e-3  # an error far above theta
_UNSEEN = (
    "The page makes a new agent for each iteration. Yours do not all take the same steps, which is"
    " allowed where states tie, and their values cannot be read while they plan."
)

Values = Mapping[State, float]


class Iteration(NamedTuple):
    """The state that was backed up or, if all were, the one that changed most."""

    backup: Backup
    actual: float  # its new value


class Planning(Tally):
    """`make(n)` returns an agent of `agent_class` that has run n iterations.

    Backups are checked for as long as making the agents for that takes `limit` backups.
    """

    def __init__(
        self,
        mdp: MarkovDecisionProcess,
        discount: float,
        make: Callable[[int], Any],
        agent_class: type,
        limit: int,
    ) -> None:
        super().__init__("backup")
        self.mdp, self.discount, self.method = mdp, discount, METHODS.get(agent_class.__name__)
        self._class = agent_class
        self.agent: Any = None
        self.done = 0
        self.latest: Iteration | None = None
        self.unseen = False  # whether its last backup could not be made out
        self._make, self._limit = make, limit if self.method else 0
        self._turns = {state: turn for turn, state in enumerate(mdp.getStates())}
        self._live = [state for state in self._turns if not mdp.isTerminal(state)]
        self._values: Values | None = None  # after `done` iterations, if they were read
        self._idle = 0  # iterations in a row that have changed no value
        if not self.method:
            self.unchecked = f"{agent_class.__name__} may follow a rule of its own."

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
            self.done, self.latest, self._values, self.unseen = number, None, None, False
            if number == iterations:
                self.agent = self._make(number)
            elif not self._make_aside(number, required=stepwise):
                continue
            if shown or number in checked:
                self._values = self._read(self.agent)
                self._follow(old, self._values)
            yield number
        self._end()

    def _check_at_the_end(self) -> None:
        """Judge the Q-values and the policy that the last agent works out from its values."""
        if not self._limit or self._values is None or self.fault:
            return
        backups = [self._backup(state, self._values.get) for state in self._live]
        with readings.aside():
            self.fault = self._wrong_q_value(backups) or self._wrong_policy("getPolicy", backups)
            with suppress(*readings.FAILURES):  # a run without episodes does not need this one
                self.fault = self.fault or self._wrong_policy("getAction", backups)

    def _remarks(self) -> list[str]:
        remarks = ["The Q-values and the policy follow from the values."]
        if self.method == PRIORITIZED:
            remarks.append("Only the grader checks the order in which the queue gives states.")
        return remarks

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
            with readings.aside():
                self.agent = self._make(iterations)
        except readings.FAILURES:
            if not required:
                return False
            self.agent = self._make(iterations)  # so that it fails with its output in view
        return True

    def _read(self, agent: Any) -> Values:
        return {state: inspection.value(agent, state) for state in self._live}

    def _follow(self, old: Values | None, new: Values) -> None:
        if self.done and old is None:
            self.complete, self._idle = False, 0
            return
        old = old or dict.fromkeys(new, 0.0)
        if self.method == PRIORITIZED and self.done and not self._follows(old, new):
            if (within := self._last_step_of_one_run(old, new)) is None:
                self.complete, self.unseen, self._idle = False, True, 0
                self.unchecked = _UNSEEN
                return
            old, new = within
        state = self._backed_up(old, new)
        answers = self._answers(old, new, state) if self._limit else []
        if state is not None:
            self.latest = Iteration(self._backup(state, old.get), new.get(state, 0.0))
        for answer in answers:
            self.add(answer)
        if self.method == PRIORITIZED and self.done and self._limit and self._live:
            self._idle = self._idle + 1 if state is None else 0
            self.fault = self.fault or self._missed_backup(old, state)

    def _backed_up(self, old: Values, new: Values) -> State:
        """Return the state that had its turn, or else the one that changed most, if any did."""
        if self.done == 0:
            return None
        if self.method == CYCLIC:
            return list(self._turns)[(self.done - 1) % len(self._turns)]
        changed = [state for state in new if new[state] != old[state]]
        return max(changed, key=lambda state: abs(new[state] - old[state]), default=None)

    def _answers(self, old: Values, new: Values, backed_up: State) -> list[Answer]:
        if self.sweeps and self.done:
            return [self._answer(state, old, new) for state in new]
        for state in new:
            if state != backed_up and new[state] != old[state]:
                return [self._stays(state, old[state], new[state])]
        return [self._answer(backed_up, old, new)] if backed_up in new else []

    def _follows(self, old: Values, new: Values) -> bool:
        return all(answer.right for answer in self._answers(old, new, self._backed_up(old, new)))

    def _last_step_of_one_run(self, old: Values, new: Values) -> tuple[Values, Values] | None:
        """Go on with an agent that is watched as it plans, and return its last change of values."""
        if len(self._live) > _MOST_WATCHED:
            return None
        try:
            with readings.aside():
                agent, history = inspection.watch_planning(
                    self._class, self.mdp, self.discount, self.done, self._live
                )
        except readings.FAILURES:
            return None
        if len(history) > self.done + 1:  # more backups than iterations, which no tie explains
            return old, new
        before, after = history[max(0, len(history) - 2)], history[-1]
        if sum(before[state] != after[state] for state in after) != 1:
            return None
        self.agent, self._values = agent, after
        return before, after

    def _missed_backup(self, values: Values, backed_up: State) -> Verdict | None:
        """Judge the order of the queue where it does not depend on what came before.

        The first state must have the largest error. Later, each state whose error has gone may
        still use up one iteration, but then a value must change.
        """
        if self.done > 1 and self._idle != len(self._live) + 1:
            return None
        backups = {state: self._backup(state, values.get) for state in self._live}
        errors = {state: abs(backup.value - backup.old) for state, backup in backups.items()}
        urgent = backups[max(errors, key=errors.__getitem__)]
        if not errors[urgent.state] - errors.get(backed_up, 0.0) > _UNSETTLED + urgent.tolerance:
            return None
        first = self.done - self._idle + 1
        when = "Iteration 1" if self.done == 1 else f"Iterations {first:,} to {self.done:,}"
        did = "changed no value" if backed_up is None else f"backed up {backed_up}"
        text = f"{when} {did}, although {urgent.state} had the largest error."
        working = mismatch(_best_working(urgent), show(urgent.old))
        return Verdict(False, "A backup is missing", f"{text}\n{working}")

    def _stays(self, state: State, old: float, new: float) -> Answer:
        text = self._describe(state, f"V({state}) stays {show(old)}", new)
        return Answer(new, old, 0, lambda: text, lambda: {kit.OUT_OF_TURN: new})

    def _answer(self, state: State, old: Values, new: Values) -> Answer:
        backup = self._backup(state, old.get)

        def in_place(other: State) -> float | None:
            return (new if self._turns.get(other, 0) < self._turns[state] else old).get(other)

        def mistakes() -> Mistakes:
            more: dict[str, float | list[float]] = {
                UNCHANGED: backup.old,
                HIGH_START: max(0.0, backup.value),
                ROUNDED: roundings(backup.value),
            }
            if self.sweeps:
                more[kit.IN_PLACE] = self._backup(state, in_place).value
            if new == old:  # as they also are if an iteration's values never reach the next one
                more[kit.NO_FUTURE] = []
            return {**backup.wrong_values(), **more}

        def explain() -> str:
            return self._describe(state, _best_working(backup), new[state])

        return Answer(new[state], backup.value, _scale(backup), explain, mistakes)

    def _describe(self, state: State, expected: str, actual: float) -> str:
        when = f"in iteration {self.done:,}" if self.done else "with 0 iterations"
        return f"The first was for {state}, {when}.\n{mismatch(expected, show(actual))}"

    def _wrong_q_value(self, backups: list[Backup]) -> Verdict | None:
        answers = [
            _q_answer(backup, action, q)
            for backup in backups
            for action, q in inspection.q_values(self.agent, backup.state, backup.outcomes).items()
        ]
        wrong = next((answer for answer in answers if not answer.right), None)
        if wrong is None:
            return None
        cause = common_cause([answer.evidence(answer.mistakes()) for answer in answers])
        return Verdict(
            False, "A Q-value is wrong", mismatch(wrong.explain(), show(wrong.actual), cause)
        )

    def _wrong_policy(self, method: str, backups: list[Backup]) -> Verdict | None:
        choices = []
        for backup in backups:
            q_values = {action: backup.q(action) for action in backup.outcomes}
            chosen = getattr(self.agent, method)(backup.state)
            choices.append(Choice(method, backup.state, q_values, chosen, backup.tolerance))
        return wrong_policy(choices)

    def _backup(self, state: State, value_of: Callable[[State], float | None]) -> Backup:
        outcomes: dict[Hashable, list[Outcome]] = {}
        for action in self.mdp.getPossibleActions(state):
            outcomes[action] = [
                Outcome(after, p, self.mdp.getReward(state, action, after), value_of(after) or 0.0)
                for after, p in self.mdp.getTransitionStatesAndProbs(state, action)
            ]
        return Backup(state, outcomes, self.discount, value_of(state) or 0.0)


def _q_answer(backup: Backup, action: Hashable, actual: float) -> Answer:
    due = backup.q(action)
    return Answer(
        actual,
        due,
        _scale(backup),
        lambda: backup.working(action),
        lambda: {**backup.wrong_q_values(action), ROUNDED: roundings(due)},
    )


def _best_working(backup: Backup) -> str:
    return f"V({backup.state}) = {backup.working(max(backup.outcomes, key=backup.q))}"


def _scale(backup: Backup) -> float:
    return backup.tolerance / kit.TOLERANCE
