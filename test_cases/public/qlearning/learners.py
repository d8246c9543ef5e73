"""The judge's handle on your agents, set in small made-up worlds."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograder.expect import NO_RETURN, expect_close, is_number, same, show
from autograder.failures import Failure, situation
from autograder.student import Student

Legal = Mapping[Hashable, Sequence[Hashable]]
Pair = tuple[Hashable, Hashable]
Features = Mapping[Pair, Mapping[Hashable, float]]

ELSEWHERE = "elsewhere"  # a state that is never updated, so its value stays 0


class Settings(NamedTuple):
    """The three differ by default, so that using one for another shows."""

    alpha: float = 0.25
    gamma: float = 0.6
    epsilon: float = 0.35

    def __str__(self) -> str:
        return f"alpha = {self.alpha:g}, gamma = {self.gamma:g}, epsilon = {self.epsilon:g}"


DEFAULTS = Settings()


class Step(NamedTuple):
    state: Hashable
    action: Hashable
    next_state: Hashable
    reward: float

    def __str__(self) -> str:
        return f"update({', '.join(map(show, self))})"


@dataclass
class Learner:
    """One agent in the worker."""

    harness: Any
    agent: Any
    legal: Legal
    settings: Settings

    def update(self, step: Step) -> None:
        self.harness.update(self.agent, *step)

    def q_values(self, pairs: Sequence[Pair]) -> list[float]:
        values = _list_of(len(pairs), self.harness.q_values(self.agent, list(pairs)))
        for pair, value in zip(pairs, values, strict=True):
            if not is_number(value):
                raise Failure(
                    f"{q_name(*pair)} is not a finite number.",
                    actual=show(value),
                    cause=NO_RETURN if value is None else "",
                )
        return values

    def answers(self, method: str, state: Hashable, times: int) -> list[Any]:
        return _list_of(times, self.harness.answers(self.agent, method, state, times))

    def q_values_in(self, state: Hashable) -> list[float]:
        return self.q_values([(state, action) for action in self.legal[state]])

    def expect_q(self, state: Hashable, action: Hashable, expected: float, **how: Any) -> None:
        expect_close(self.agent.getQValue(state, action), expected, q_name(state, action), **how)

    def expect_value(self, state: Hashable, expected: float, **how: Any) -> None:
        expect_close(self.agent.getValue(state), expected, f"getValue({show(state)})", **how)

    def expect_choice(self, method: str, state: Hashable, expected: Hashable) -> None:
        """Ask several times, since a wrong agent may be right by luck."""
        for action in self.answers(method, state, 8):
            if not same(action, expected):
                call = f"{method}({show(state)})"
                raise Failure(
                    expected=f"{call} = {show(expected)}", actual=f"{call} = {show(action)}"
                )

    def change(self, *, by_setter: bool, **settings: float) -> None:
        """Change settings in mid-run, in either of the ways that the worlds do."""
        self.settings = self.settings._replace(**settings)
        for name, value in settings.items():
            attribute, setter = _SETTERS[name]
            if by_setter:
                getattr(self.agent, setter)(value)
            else:
                setattr(self.agent, attribute, value)

    def expect_unchanged(self, *names: str) -> None:
        """Fail if the agent has altered any of these settings by itself."""
        cause = "The agent changes its own settings, as with a decay. Leave that to the world."
        for name in names:
            attribute, value = _SETTERS[name][0], getattr(self.settings, name)
            with situation(f"The grader had set {name} to {value:g}.", cause):
                expect_close(getattr(self.agent, attribute), value, f"self.{attribute}")


_SETTERS = {
    "alpha": ("alpha", "setLearningRate"),
    "gamma": ("discount", "setDiscount"),
    "epsilon": ("epsilon", "setEpsilon"),
}


@dataclass(frozen=True)
class Learners:
    """Makes agents of one class. Each comes from a fresh run of the student's file."""

    student: Student
    name: str
    update_works: bool = False
    pad_terminals: bool = False
    lift_values: bool = False
    extractor: str | None = None  # for the approximate agent; None scripts its features

    def workshop(self) -> Any:
        module = self.student.load("qlearningAgents")
        harness = self.student.harness
        return harness.Workshop(module, self.name, self.pad_terminals, self.lift_values)

    def fresh(
        self,
        legal: Legal,
        settings: Settings = DEFAULTS,
        features: Features | None = None,
        workshop: Any = None,
    ) -> Learner:
        """Make an agent that knows nothing yet."""
        workshop = workshop or self.workshop()
        legal = {ELSEWHERE: ["wait"], **legal}
        arguments: dict[str, Any] = settings._asdict()
        if self.name == "ApproximateQAgent":
            arguments["extractor"] = self.extractor or workshop.script_features(
                legal, features or {}
            )
        return Learner(self.student.harness, workshop.scripted(legal, arguments), legal, settings)

    def pinned(self, legal: Legal, values: Mapping[Pair, float], settings: Settings) -> Learner:
        """Make an agent of a subclass whose getQValue gives `values`."""
        workshop = self.workshop()
        workshop.pin_q_values(values)
        return self.fresh(legal, settings, workshop=workshop)

    def knowing(
        self, table: Mapping[Hashable, Mapping[Hashable, float | None]], epsilon: float = 0.35
    ) -> Learner:
        """Make an agent with these Q-values, where None leaves an action unseen.

        With alpha = 1, one update sets a value. If `update` is broken, the values are pinned.
        """
        legal = {state: list(row) for state, row in table.items()}
        values = {(s, a): q for s, row in table.items() for a, q in row.items() if q is not None}
        settings = Settings(alpha=1.0, gamma=1.0, epsilon=epsilon)
        if not self.update_works:
            return self.pinned(legal, values, settings)
        learner = self.fresh(legal, settings)
        for (state, action), value in values.items():
            learner.update(Step(state, action, ELSEWHERE, value))
        learner.agent.epsilon = epsilon  # an update that alters it is charged by another check
        return learner


def _list_of(length: int, reply: object) -> list[Any]:
    if not isinstance(reply, list) or len(reply) != length:
        raise Failure("Your code interfered with the grader's harness.")
    return reply


def q_name(state: Hashable, action: Hashable) -> str:
    return f"Q({show(state)}, {show(action)})"


def given(row: Mapping[Hashable, float | None], cause: str = "") -> Any:
    """Introduce any failure in the block with the Q-values of the state 'A'."""
    cells = (f"{show(a)}: {'never updated' if q is None else show(q)}" for a, q in row.items())
    return situation(f"In state 'A' the Q-values are {', '.join(cells)}.", cause)
