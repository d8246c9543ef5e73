"""The adapter through which the kit talks to an agent, whatever its methods are called."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograder.expect import NO_RETURN, Mistakes, expect_all, expect_close, is_number, show
from autograder.failures import Failure, situation
from autograder.judge.proxy import Call, Remote, Student
from rlcourse.diagnosis.td import OTHER_PAIR, Q_LEARNING, Target, Update, expect_new_value

Legal = Mapping[Hashable, Sequence[Hashable]]  # each state's actions
Row = Mapping[Hashable, float | None]  # Q-values by action; None for one that was never tried
Table = dict[Hashable, dict[Hashable, float]]


class Settings(NamedTuple):
    """The three differ by default, so that using one in place of another shows."""

    alpha: float = 0.25
    gamma: float = 0.6
    epsilon: float = 0.35

    def __str__(self) -> str:
        return f"alpha = {self.alpha:g}, gamma = {self.gamma:g}, epsilon = {self.epsilon:g}"


DEFAULTS = Settings()


class Step(NamedTuple):
    state: Hashable
    action: Hashable
    reward: float
    next_state: Hashable
    terminated: bool = False


class Adapter(ABC):
    """How to make and call one kind of agent.

    The defaults suit a table of numbered states that all have the same numbered actions.
    """

    student: Student
    states: Sequence[Hashable] = (1, 0, 2)  # most checks ask about the first
    actions: Sequence[Hashable] = range(6)
    terminal: Hashable | None = None  # where episodes end, if no flag tells the agent
    random_ties = False  # otherwise the first of the best actions is taken

    @abstractmethod
    def make(self, legal: Legal, settings: Settings) -> Remote:
        """Make a new agent for a world with these states and actions."""

    @abstractmethod
    def teach(self, learner: "Learner", table: Table) -> None:
        """Give a new agent these Q-values."""

    @abstractmethod
    def read(self, state: Hashable, action: Hashable) -> Call:
        """Return the call that gives Q(state, action)."""

    @abstractmethod
    def update(self, step: Step) -> list[Call]:
        """Return the calls by which the agent learns from a step. Usually there is one."""

    @abstractmethod
    def act(self, state: Hashable, epsilon: float) -> Call:
        """Return the call that chooses an action. The agent was made with this epsilon."""

    def best(self, state: Hashable) -> Call:
        """Return the call that gives the greedy action."""
        return self.act(state, 0.0)

    def q_value(self, reply: Any, action: Hashable) -> Any:
        """Pick the Q-value out of the reply to `read`, if that holds more."""
        return reply

    def world(self, *sizes: int) -> Legal:
        """Return a state for each of `sizes`, with at least that many actions."""
        return dict.fromkeys(self.states[: len(sizes)], self.actions[: max(sizes)])

    def row(self, values: Sequence[float | None]) -> Row:
        return dict(zip(self.actions, values, strict=False))

    def batches(self, learner: "Learner", steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
        """Split the steps into round trips. An adapter may prepare the agent before each."""
        yield steps

    def can_judge(self, update: Update) -> bool:
        """Return False for an update that meets a mistake which has already cost points."""
        return True

    def new(self, legal: Legal, settings: Settings = DEFAULTS) -> "Learner":
        return Learner(self, self.make(legal, settings), legal, settings)

    def knowing(self, rows: Mapping[Hashable, Row], epsilon: float = 0.35) -> "Learner":
        """Make an agent with these Q-values, and with alpha = gamma = 1."""
        legal = {state: list(row) for state, row in rows.items()}
        learner = self.new(legal, Settings(1.0, 1.0, epsilon))
        table = {s: {a: q for a, q in row.items() if q is not None} for s, row in rows.items()}
        self.teach(learner, table)
        return learner


@dataclass
class Observation:
    """One update, with all the agent's Q-values before and after it."""

    step: Step
    calls: list[Call]
    settings: Settings
    before: Table
    after: Table
    returned: Any = None  # the result of the last call

    def update(self, target: Target = Q_LEARNING) -> Update:
        state, action, reward, next_state, terminated = self.step
        here, ahead = self.before[state], self.before[next_state]
        return Update(
            here, action, reward, ahead, *self.settings, terminated, target, self.returned
        )

    def expect_arithmetic(self, cause: str = "") -> None:
        """Fail unless this is a Q-learning update. Its numbers are not searched for a cause."""
        update, (state, action) = self.update(), self.step[:2]
        actual, name = self.after[state][action], q_name(state, action)
        with situation(self, cause):
            expect_close(actual, update.new, name, working=update.working(), scale=update.scale)

    def expect_others_unchanged(self) -> None:
        """Fail if any Q-value has changed, apart from the step's own."""
        for other, row in self.before.items():
            for a, old in row.items():
                if (new := self.after[other][a]) != old and (other, a) != self.step[:2]:
                    raise Failure(
                        expected=f"{q_name(other, a)} stays {show(old)}",
                        actual=show(new),
                        cause=OTHER_PAIR,
                    )

    def __str__(self) -> str:
        state, action, _, next_state, _ = self.step
        ahead = ", ".join(map(show, self.before[next_state].values())) or "none, as it is terminal"
        return (
            f"With {self.settings}, the grader called {' and '.join(map(str, self.calls))}.\n"
            f"Before that, {q_name(state, action)} = {show(self.before[state][action])},"
            f" and the Q-values of {show(next_state)} were {ahead}."
        )


@dataclass
class Learner:
    """One agent in the worker, in a small made-up world."""

    adapter: Adapter
    agent: Remote
    legal: Legal
    settings: Settings

    def ask(self, *calls: Call) -> list[Any]:
        return list(self.adapter.student.call_all(self.agent, calls))

    def answer(self, call: Call) -> Any:
        """Make one call. This takes one round trip, and a first call through `agent` takes two."""
        return self.ask(call)[0]

    def table(self) -> Table:
        """Return all the agent's Q-values."""
        return self._table_in(iter(self.ask(*self._reads())))

    def observe(self, steps: Sequence[Step]) -> Iterator[Observation]:
        """Let the agent learn from the steps, and read its Q-values between them."""
        reads = self._reads()
        for batch in self.adapter.batches(self, steps):
            updates = [self.adapter.update(step) for step in batch]
            calls = reads + [call for update in updates for call in update + reads]
            replies = self.adapter.student.call_all(self.agent, calls)
            table = self._table_in(replies)
            for step, update in zip(batch, updates, strict=True):
                seen = Observation(step, update, self.settings, before=table, after={})
                with situation(seen):
                    seen.returned = [next(replies) for _ in update][-1]
                    seen.after = table = self._table_in(replies)
                yield seen

    def expect_updates(self, steps: Sequence[Step], target: Target = Q_LEARNING) -> None:
        """Let the agent learn from the steps, and fail at the first wrong update."""
        expect_series([(self, steps)], target)

    def expect_update(
        self, seen: Observation, update: Update, mistakes: Mistakes | None = None
    ) -> None:
        """Fail unless the step's own Q-value follows the formula, and no other has changed."""
        state, action = seen.step[:2]
        expect_new_value(update, seen.after[state][action], q_name(state, action), mistakes)
        seen.expect_others_unchanged()

    def _reads(self) -> list[Call]:
        return [self.adapter.read(s, a) for s, actions in self.legal.items() for a in actions]

    def _table_in(self, replies: Iterator[Any]) -> Table:
        table: Table = {state: {} for state in self.legal}
        for state, actions in self.legal.items():
            for action in actions:
                value = self.adapter.q_value(next(replies), action)
                if not is_number(value):
                    raise Failure(
                        f"{q_name(state, action)} is not a finite number.",
                        actual=show(value),
                        cause=NO_RETURN if value is None else "",
                    )
                table[state][action] = float(value)
        return table


def expect_series(
    series: Iterable[tuple[Learner, Sequence[Step]]], target: Target = Q_LEARNING
) -> None:
    """Let each agent learn from its steps. The first wrong update's cause must fit the others."""

    def expect_right(case: tuple[Learner, Observation]) -> None:
        learner, seen = case
        if learner.adapter.can_judge(update := seen.update(target)):
            with situation(seen):
                learner.expect_update(seen, update)

    cases = ((learner, seen) for learner, steps in series for seen in learner.observe(steps))
    expect_all(expect_right, cases)


def q_name(state: Hashable, action: Hashable) -> str:
    return f"Q({show(state)}, {show(action)})"
