"""Checks of the Q-values and the policy. Both are judged on the agent's own last values."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from autograder.evidence import cause_that_fits_all
from autograder.expect import is_number, same, show
from autograder.failures import Cause, Failure, situation
from autograder.judge.proxy import Call
from rlcourse.checks.planning.planners import Planners, as_values, changed, expect_numbers, listed
from rlcourse.checks.planning.worlds import Values, World
from rlcourse.diagnosis.backup import (
    NO_DISCOUNT,
    NO_PROBABILITIES,
    NO_REWARD,
    Backup,
    Diagnosis,
    common_cause,
    diagnose_policy,
    diagnose_q,
)
from rlcourse.diagnosis.maximum import ALWAYS_FIRST_ACTION, ALWAYS_LAST_ACTION, WORST_ACTION

CHOOSING = ("getPolicy", "getAction")

STALE = Cause(
    "stale-answer", "The answer is kept from the last iteration. Work it out from the final values."
)
CHANGES = Cause(
    "query-changes-agent", "A question changes the agent. It must only read the values."
)
BEST_OUTCOME_ONLY = Cause("best-outcome-only", "An action is judged by its best outcome alone.")


class _Answer(NamedTuple):
    """What an agent with these `values` said. One iteration earlier, it had `earlier`."""

    world: World
    iterations: int
    values: Values
    earlier: Values
    call: Call
    actual: Any

    @property
    def backup(self) -> Backup:
        return self.world.backup(self.call.args[0], self.values)

    @property
    def earlier_backup(self) -> Backup:
        return self.world.backup(self.call.args[0], self.earlier)

    def diagnosis(self) -> Diagnosis | None:
        if self.call.method == "getQValue":
            return diagnose_q(self.backup, self.call.args[1], self.actual)
        if self.call.method in CHOOSING:
            return diagnose_policy(self.backup, self.actual)
        value = self.values[self.call.args[0]]
        return None if self.backup.agrees(self.actual, value) else Diagnosis(value, [], "")

    def failure(self, diagnosis: Diagnosis, cause: str) -> Failure:
        return Failure(
            "\n  ".join([f"Its values are {listed(self.values)}.", *diagnosis.working]),
            expected=f"{self.call} = {show(diagnosis.expected)}",
            actual=f"{self.call} = {show(self.actual)}",
            cause=cause,
        )


def q_calls(world: World) -> list[Call]:
    return [Call("getQValue", (s, action)) for s in world.live for action in world.steps[s]]


def policy_calls(world: World, method: str = "getPolicy") -> list[Call]:
    return [Call(method, (state,)) for state in world.live]


def terminal_calls(world: World) -> list[Call]:
    return [Call("getPolicy", (state,)) for state in world.states if state not in world.live]


def expect_answers(
    planners: Planners,
    worlds: Sequence[World],
    calls_in: Callable[[World], list[Call]],
    counts: Sequence[int] = (1, 2),
) -> None:
    """After each of these numbers of iterations, the answers must follow from the values."""
    answers = [a for world in worlds for a in _answers(planners, world, calls_in(world), counts)]
    for answer in answers:
        if diagnosis := answer.diagnosis():
            alike = [other for other in answers if other.call.method == answer.call.method]
            with planners.making(answer.world, answer.iterations):
                raise answer.failure(diagnosis, _cause(answer, diagnosis, alike))


def _answers(
    planners: Planners, world: World, calls: list[Call], counts: Sequence[int]
) -> list[_Answer]:
    # Each method's first answer is not judged here, since `expect_steady` charges for it.
    unjudged = list({call.method: call for call in reversed(calls)}.values())
    asked = [*_to_agent(unjudged + calls), Call("values")]
    planning, answers = planners.planning(world), []
    known: dict[int, Values] = {0: dict.fromkeys(world.states, 0.0)}
    for count in counts:
        with planners.making(world, count):
            replies = planners.student.call_all(planning, [Call("plan_afresh", (count,)), *asked])
            values = known[count] = as_values(world, next(replies))
            expect_numbers(values)
            *said, last = list(replies)[len(unjudged) :]
            if changed(world, values, later := as_values(world, last)):
                raise Failure(
                    f"It then called {' and '.join(sorted({call.method for call in calls}))}.",
                    expected=listed(values),
                    actual=listed(later),
                    cause=CHANGES,
                )
        earlier = known.get(count - 1, values)
        for call, actual in zip(calls, said, strict=True):
            answers.append(_Answer(world, count, values, earlier, call, actual))
    return answers


def _to_agent(calls: list[Call]) -> list[Call]:
    return [call._replace(method=f"agent.{call.method}") for call in calls]


def _cause(wrong: _Answer, diagnosis: Diagnosis, answers: list[_Answer]) -> str:
    """Name the one mistake that explains all the answers."""
    if wrong.call.method in CHOOSING:
        return diagnosis.cause or _policy_cause([a for a in answers if a.backup.outcomes])
    if not is_number(wrong.actual):
        return diagnosis.cause
    evidence = []
    for answer in answers:
        action = answer.call.args[1]
        suspects = {**answer.backup.wrong_q_values(action), STALE: answer.earlier_backup.q(action)}
        evidence.append((answer.backup, answer.actual, suspects))
    return common_cause(evidence)


def _policy_cause(answers: list[_Answer]) -> str:
    fitting = []
    for answer in answers:
        scores = {action: _wrong_scores(answer, action) for action in answer.backup.outcomes}
        chosen = next((row for action, row in scores.items() if same(answer.actual, action)), {})
        best = {cause: max(row[cause] for row in scores.values()) for cause in chosen}
        fitting.append({c for c in chosen if answer.backup.agrees(chosen[c], best[c])})
    return cause_that_fits_all(fitting)


def _wrong_scores(answer: _Answer, action: Any) -> dict[str, float]:
    """Return the number by which each mistake ranks this action."""
    backup = answer.backup
    wrong, row = backup.wrong_q_values(action), backup.outcomes[action]
    scores = {cause: wrong[cause] for cause in (NO_REWARD, NO_DISCOUNT, NO_PROBABILITIES)}
    place = list(backup.outcomes).index(action)
    return scores | {
        STALE: answer.earlier_backup.q(action),
        BEST_OUTCOME_ONLY: max(outcome.value for outcome in row),
        WORST_ACTION: -backup.q(action),
        ALWAYS_FIRST_ACTION: -place,
        ALWAYS_LAST_ACTION: place,
    }


def expect_steady(
    planners: Planners,
    world: World,
    other: World,
    calls: list[Call],
    rng: random.Random,
    iterations: int,
) -> None:
    """No answer may depend on the questions before it, or on another agent of the same class."""
    [values] = planners.history(world, [iterations])
    calls = [*calls, *(Call("getValue", (state,)) for state in world.states)]
    planning = planners.planning(world)

    def expect_again(first: list[Call], order: list[Call], cause: str) -> None:
        replies = list(planners.student.call_all(planning, first + _to_agent(order)))
        for call, actual in zip(order, replies[len(first) :], strict=True):
            answer = _Answer(world, iterations, values, values, call, actual)
            if diagnosis := answer.diagnosis():
                raise answer.failure(diagnosis, cause)

    afresh = [Call("plan_afresh", (iterations,), keep=False)]
    with planners.making(world, iterations):
        expect_numbers(values)
        for call in [call for call in calls if call.method == "getPolicy"]:
            with situation(f"Its first call of getPolicy was {call}."):
                cause = Cause(
                    "first-query-differs",
                    "The first call answers for another state, or from unfinished results.",
                )
                expect_again(afresh, [call], cause)
        with situation("It asked every question twice, in a random order."):
            expect_again(afresh, rng.sample(2 * calls, 2 * len(calls)), CHANGES)
        with situation("It then made a second agent, for another MDP, and asked the first again."):
            planners.planning(other, planning.module).make(iterations)
            expect_again(
                [],
                calls,
                Cause("planners-share-table", "All agents share one table. Keep it in `self`."),
            )
        with situation("It then made a new agent for the first MDP, and asked that one."):
            cause = Cause(
                "earlier-results-kept",
                "A new agent starts from an earlier one's results. Keep them in `self`.",
            )
            expect_again([Call("make", (iterations,))], calls, cause)
