"""Making the student's planning agents, and judging one backup of theirs."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

from autograder.expect import NO_RETURN, is_number, show
from autograder.failures import Cause, Failure, NotWritten, situation
from autograder.judge.proxy import Call, Remote, Student
from rlcourse.checks.planning.worlds import Values, World
from rlcourse.classic.mdp import State
from rlcourse.diagnosis.backup import TERMINAL_VALUE, Backup, diagnose_value

History = Sequence[Values]  # an agent's values after 0, 1, 2, ... iterations

NOTHING_PLANNED = Cause(
    "nothing-planned",
    "Every value stays 0. The planning is never run, or it keeps no result, or it adds no reward.",
)
ONE_TOO_MANY = Cause("one-iteration-too-many", "There is one iteration too many.")
ALL_AT_ONCE = Cause(
    "all-states-at-once", "One iteration backs up many states. Here it must back up only one."
)


@dataclass(frozen=True)
class Planners:
    """Makes agents of the class `name`, each from a fresh run of the student's `file`.

    An agent plans while it is constructed. So to see each iteration, the judge makes one agent for
    0 iterations, another for 1, and so on.
    """

    student: Student
    file: str
    name: str
    options: dict[str, Any] = field(default_factory=dict)  # further keywords for the constructor
    extra: int = 0  # added to each number of iterations, to work around an agent that miscounts

    @cached_property
    def _module(self) -> Remote:
        module: Remote = self.student.load(self.file)
        if not self.student.has(module, self.name):
            raise NotWritten(f"the class {self.name} in {self.file}.py")
        return module

    def planning(self, world: World, module: Remote | None = None) -> Any:
        """Return the worker's `Planning` for this world; see rlcourse/planning_harness.py."""
        harness, module = self.student.library("rlcourse.planning_harness"), module or self._module
        options = {"discount": world.discount, **self.options}
        return harness.Planning(module, self.name, world.steps, options, self.extra)

    def history(self, world: World, counts: Sequence[int]) -> History:
        """Return the values after each of these numbers of iterations."""
        calls = [Call("plan_afresh", (count,)) for count in counts]
        answers, history = self.student.call_all(self.planning(world), calls), []
        for count in counts:
            with self.making(world, count):
                history.append(as_values(world, next(answers)))
        return history

    def making(self, world: World, iterations: int) -> AbstractContextManager[None]:
        """Begin any failure inside the block by saying which agent it is about."""
        options = "".join(f", {key}={show(value)}" for key, value in self.options.items())
        return situation(
            f"The grader made {self.name}(mdp, discount={world.discount:g},"
            f" iterations={iterations + self.extra}{options}).\n"
            f"The states of this MDP are {world.states}."
        )


def watch(
    planners: Planners, world: World, iterations: int, explain: Callable[[World, History], str]
) -> History:
    """Return the values after 0 to `iterations` iterations. `explain` a start that is not 0."""
    history = planners.history(world, range(iterations + 1))
    for state, value in history[0].items():
        if not is_number(value) or value != 0:
            cause = explain(world, history) if while_numbers(history) == history else ""
            if are_zero([{live: history[0][live] for live in world.live}]):
                cause = TERMINAL_VALUE
            with planners.making(world, 0):
                raise Failure(
                    expected="every value starts at 0",
                    actual=f"getValue({state!r}) = {show(value)}",
                    cause=cause or (NO_RETURN if value is None else ""),
                )
    return history


def as_values(world: World, answer: Any) -> Values:
    """Validate the list of values that the worker sent, and pair them with their states."""
    if not isinstance(answer, list) or len(answer) != len(world.states):
        raise Failure(expected="a value for each state", actual=show(answer))
    return dict(zip(world.states, answer, strict=True))


def listed(values: Values) -> str:
    return ", ".join(f"V({state!r}) = {show(value)}" for state, value in values.items())


def while_numbers(history: History) -> History:
    """Return the history up to the first iteration that gives something other than a number."""
    return list(takewhile(lambda values: all(map(is_number, values.values())), history))


def are_zero(history: History) -> bool:
    return all(is_number(value) and value == 0 for values in history for value in values.values())


def expect_numbers(values: Values) -> None:
    """Fail unless all of an agent's values are finite numbers."""
    for state, value in values.items():
        if not is_number(value):
            raise Failure(expected="a finite number", actual=f"getValue({state!r}) = {show(value)}")


def wrong_backup(backup: Backup, before: Values, actual: Any, cause: str = "") -> Failure:
    """Show the arithmetic of a backup that gave `actual`. The values were `before` until then."""
    diagnosis = diagnose_value(backup, actual)
    assert diagnosis
    lines = [
        f"With one iteration fewer, your values are {listed(before)}.",
        f"From those, the last iteration backs up {backup.state!r}:",
        *(f"  {line}" for line in diagnosis.working or ["it has no actions"]),
    ]
    # One wrong number may fit a mistake by chance, so only the surest causes come from it alone.
    sure = "" if backup.outcomes and is_number(actual) else diagnosis.cause
    return Failure(
        "\n".join(lines),
        expected=f"V({backup.state!r}) = {show(backup.value)}",
        actual=f"getValue({backup.state!r}) = {show(actual)}",
        cause=sure or cause,
    )


def is_backup_of(state: State, world: World, before: Values, after: Values) -> bool:
    """Tell whether `after` is `before` with this one state backed up. None stands for no state."""
    if state is not None:
        backup = world.backup(state, before)
        if not backup.agrees(after[state], backup.value):
            return False
    return not set(changed(world, before, after)) - {state}


def changed(world: World, before: Values, after: Values) -> list[State]:
    """Return the states whose values differ by more than the arithmetic's own error."""
    return [
        state
        for state, old in before.items()
        if not (is_number(after[state]) and after[state] == old)
        and not world.backup(state, before).agrees(after[state], old)
    ]


def wrong_turn(state: State, world: World, before: Values, after: Values, cause: str) -> Failure:
    """Explain why `after` is not `before` with this one state backed up."""
    others = {other: after[other] for other in changed(world, before, after) if other != state}
    if state is not None and not others:
        return wrong_backup(world.backup(state, before), before, after[state], cause)
    return Failure(
        f"With one iteration fewer, your values are {listed(before)}.",
        expected="the last iteration "
        + ("changes nothing" if state is None else f"backs up {state!r} and no other state"),
        actual=f"it sets {listed(others)}",
        cause=cause,
    )
