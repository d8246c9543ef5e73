"""Checks of value iteration: all states at once, or one state at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise, takewhile
from typing import Any

from autograder.expect import NO_RETURN, is_number, show
from autograder.failures import Failure
from rlcourse.checks.planning.backup import (
    IN_PLACE,
    NO_FUTURE,
    OUT_OF_TURN,
    TERMINAL_VALUE,
    Backup,
    Suspects,
    common_cause,
    only,
)
from rlcourse.checks.planning.planners import (
    NOTHING_PLANNED,
    History,
    Planners,
    are_numbers,
    are_zero,
    listed,
    wrong_backup,
)
from rlcourse.checks.planning.worlds import Values, World
from rlcourse.classic.mdp import State

ONE_TOO_MANY = "There is one iteration too many."
ONE_TOO_FEW = "There is one iteration too few."
COUNT_IGNORED = "The number of iterations is not the one that the agent was given."
NOT_CHAINED = (
    "Every iteration gives the values of the first. The next state's value is left out,"
    " or an iteration's results never reach the next one."
)
STOPS_EARLY = "The planning stops early. Do every iteration, however little it changes."
ALL_AT_ONCE = "One iteration backs up many states. Here it must back up only one."
NO_TURNS = "No value ever changes. The turn never passes on, or no backup is made and kept."
STALE_ROUND = "A backup reads the values from the start of the round. It must read the newest."

Evidence = Iterator[tuple[Backup, Any, Suspects]]


def expect_batch(planners: Planners, world: World, counts: range = range(4)) -> None:
    """Each iteration must back up every state, from the values of the iteration before."""
    history = planners.history(world, counts)
    with planners.making(world, counts[0]):
        expect_start(world, history, counts[0], _miscount)
    for count, (before, after) in zip(counts[1:], pairwise(history), strict=True):
        backups = [world.backup(state, before) for state in world.states]
        if wrong := [b for b in backups if not b.agrees(after[b.state], b.value)]:
            smallest = min(wrong, key=lambda backup: len(backup.outcomes))
            cause = _batch_cause(world, list(takewhile(are_numbers, history)), counts[0])
            with planners.making(world, count):
                raise wrong_backup(smallest, before, after[smallest.state], cause)


def expect_start(
    world: World,
    history: History,
    count: int = 0,
    explain: Callable[[World, History], str] | None = None,
) -> None:
    """The first values, from which all others are judged, must be numbers: 0 at the very start."""
    for state, value in history[0].items():
        if not is_number(value) or (count == 0 and value != 0):
            cause = explain(world, history) if explain and all(map(are_numbers, history)) else ""
            if not cause and state not in world.live:
                cause = TERMINAL_VALUE
            raise Failure(
                expected="a finite number" if count else "every value starts at 0",
                actual=f"getValue({state!r}) = {show(value)}",
                cause=NO_RETURN if value is None and state in world.live else cause,
            )


def _miscount(world: World, history: History) -> str:
    """Explain values that are not 0 after 0 iterations."""
    if all(values == history[0] for values in history):
        return COUNT_IGNORED
    return ONE_TOO_MANY if _is_batch(world, [dict.fromkeys(world.states, 0.0), *history]) else ""


def _is_batch(world: World, history: History) -> bool:
    return all(b.agrees(actual, b.value) for b, actual, _ in _batch_evidence(world, history))


def _batch_cause(world: World, history: History, first_count: int) -> str:
    """Name the one mistake that explains all the iterations."""
    if len(history) > 1 and are_zero(history):
        return NOTHING_PLANNED
    if len(history) > 2 and are_zero(history[:2]) and _is_batch(world, history[1:]):
        return ONE_TOO_FEW
    if first_count and all(values == history[0] for values in history):
        return STOPS_EARLY
    cause = common_cause(_batch_evidence(world, history))
    return NOT_CHAINED if cause == NO_FUTURE else cause


def _batch_evidence(world: World, history: History) -> Evidence:
    for before, after in pairwise(history):
        newest = dict(before)
        for state in world.live:
            backup, in_place = world.backup(state, before), world.backup(state, newest).value
            yield backup, after[state], {**backup.wrong_values(), IN_PLACE: in_place}
            newest[state] = after[state]


def expect_cyclic(planners: Planners, world: World, counts: range) -> None:
    """Iteration i must back up state number i % n, in place, and no other."""
    history, states = planners.history(world, counts), world.states
    with planners.making(world, counts[0]):
        expect_start(world, history, counts[0], _cyclic_cause)
    for turn, (before, after) in zip(counts, pairwise(history), strict=False):
        state = states[turn % len(states)]
        if not is_backup_of(state, world, before, after):
            cause = "" if counts[0] else _cyclic_cause(world, list(takewhile(are_numbers, history)))
            with planners.making(world, turn + 1):
                raise wrong_turn(state, world, before, after, cause)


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


def _cyclic_cause(world: World, history: History) -> str:
    """Name the one mistake that explains all the turns, from the first on."""
    if len(history) < 2:
        return ""
    if are_zero(history):
        return NO_TURNS
    if not are_zero(history[:1]) and all(values == history[0] for values in history):
        return COUNT_IGNORED
    if are_zero(history[:1]) and len(changed(world, history[0], history[1])) > 1:
        return ALL_AT_ONCE
    turns = list(enumerate(pairwise(history)))
    fitting = [
        cause
        for cause, state_at in _wrong_schedules(world).items()
        if all(is_backup_of(state_at(turn), world, *pair) for turn, pair in turns)
    ]
    if fitting:
        return only(fitting)
    states = world.states
    if any(set(changed(world, *pair)) - {states[turn % len(states)]} for turn, pair in turns):
        return OUT_OF_TURN
    return common_cause(_cyclic_evidence(world, history))


def _wrong_schedules(world: World) -> Mapping[str, Callable[[int], State]]:
    """Return the state that each mistake backs up in a given turn, or None."""
    states, live, n = world.states, world.live, len(world.states)
    skips_first = "The first state misses its turn. The first iteration is number 0."
    return {
        "A terminal state is passed over, but it must use up its turn.": (
            lambda turn: live[turn % len(live)]
        ),
        "The turns come one too early. The first iteration is number 0, for the first state.": (
            lambda turn: states[(turn + 1) % n]
        ),
        ONE_TOO_FEW: lambda turn: states[(turn - 1) % n] if turn else None,
        skips_first: lambda turn: states[turn % n] if turn else None,
        "The first state never gets its turn.": lambda turn: states[turn % n] if turn % n else None,
        "The turn never passes on from the first state.": lambda turn: states[0],
        "After the last state, the turn does not go back to the first.": (
            lambda turn: states[turn] if turn < n else None
        ),
    }


def _cyclic_evidence(world: World, history: History) -> Evidence:
    states = world.states
    for turn, (before, after) in enumerate(pairwise(history)):
        place = turn % len(states)
        if (state := states[place]) in world.live:
            backup, stale = world.backup(state, before), world.backup(state, history[turn - place])
            yield backup, after[state], {**backup.wrong_values(), STALE_ROUND: stale.value}
