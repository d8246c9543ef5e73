"""Checks of value iteration: all states at once, or one state at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from autograder.evidence import only
from autograder.failures import Cause
from rlcourse.checks.planning.planners import (
    ALL_AT_ONCE,
    NOTHING_PLANNED,
    ONE_TOO_MANY,
    History,
    Planners,
    are_zero,
    changed,
    is_backup_of,
    watch,
    while_numbers,
    wrong_backup,
    wrong_turn,
)
from rlcourse.checks.planning.worlds import World
from rlcourse.classic.mdp import State
from rlcourse.diagnosis.backup import (
    IN_PLACE,
    NO_FUTURE,
    OUT_OF_TURN,
    Backup,
    Suspects,
    common_cause,
)

ONE_TOO_FEW = Cause("one-iteration-too-few", "There is one iteration too few.")
COUNT_IGNORED = Cause(
    "iteration-count-ignored", "The number of iterations is not the one that the agent was given."
)
NOT_CHAINED = Cause(
    "iterations-not-chained",
    "Every iteration gives the values of the first. The next state's value is left out,"
    " or an iteration's results never reach the next one.",
)
SAME_TABLE = Cause(
    "table-not-copied",
    "After the first iteration, values are changed in place. `a = b` makes no copy: each"
    " iteration needs a table of its own.",
)
NO_TURNS = Cause(
    "no-turns", "No value ever changes. The turn never passes on, or no backup is made and kept."
)
STALE_ROUND = Cause(
    "stale-round", "A backup reads the values from the start of the round. It must read the newest."
)

SeenBackups = Iterator[tuple[Backup, Any, Suspects]]  # each with the agent's answer

TERMINAL_TURN_SKIPPED = Cause(
    "terminal-turn-skipped", "A terminal state is passed over, but it must use up its turn."
)
TURNS_TOO_EARLY = Cause(
    "turns-too-early",
    "The turns come too early. Count the iterations from 0, and do no more than asked.",
)
FIRST_STATE_NEVER_BACKED_UP = Cause(
    "first-state-never-backed-up", "The first state never gets its turn."
)
STATES_SORTED = Cause("states-sorted", "The states are sorted. Keep the order of getStates().")
TURN_STUCK = Cause("turn-stuck", "The turn never passes on from the first state.")
TURNS_DO_NOT_WRAP = Cause(
    "turns-do-not-wrap", "After the last state, the turn does not go back to the first."
)


def expect_batch(planners: Planners, world: World, iterations: int = 3) -> None:
    """Each iteration must back up every state, from the values of the iteration before."""
    history = watch(planners, world, iterations, _miscount)
    for count, (before, after) in enumerate(pairwise(history), 1):
        backups = [world.backup(state, before) for state in world.states]
        if wrong := [b for b in backups if not b.agrees(after[b.state], b.value)]:
            smallest = min(wrong, key=lambda backup: len(backup.outcomes))
            cause = _batch_cause(world, while_numbers(history))
            with planners.making(world, count):
                raise wrong_backup(smallest, before, after[smallest.state], cause)


def _miscount(world: World, history: History) -> str:
    """Explain values that are not 0 after 0 iterations."""
    if all(values == history[0] for values in history):
        return COUNT_IGNORED
    return ONE_TOO_MANY if _is_batch(world, [dict.fromkeys(world.states, 0.0), *history]) else ""


def _is_batch(world: World, history: History) -> bool:
    return all(b.agrees(actual, b.value) for b, actual, _ in _batch_evidence(world, history))


def _batch_cause(world: World, history: History) -> str:
    """Name the one mistake that explains all the iterations."""
    if len(history) > 1 and are_zero(history):
        return NOTHING_PLANNED
    if len(history) > 2 and are_zero(history[:2]) and _is_batch(world, history[1:]):
        return ONE_TOO_FEW
    cause = common_cause(_batch_evidence(world, history))
    if not cause and common_cause(_batch_evidence(world, history[1:])) == IN_PLACE:
        return SAME_TABLE
    return NOT_CHAINED if cause == NO_FUTURE else cause


def _batch_evidence(world: World, history: History) -> SeenBackups:
    for before, after in pairwise(history):
        newest = dict(before)
        for state in world.live:
            backup, in_place = world.backup(state, before), world.backup(state, newest).value
            yield backup, after[state], {**backup.wrong_values(), IN_PLACE: in_place}
            newest[state] = after[state]


def expect_cyclic(planners: Planners, world: World, iterations: int) -> None:
    """Iteration i must back up state number i % n, in place, and no other."""
    history, states = watch(planners, world, iterations, _miscount), world.states
    for turn, (before, after) in enumerate(pairwise(history)):
        state = states[turn % len(states)]
        if not is_backup_of(state, world, before, after):
            cause = _cyclic_cause(world, while_numbers(history))
            with planners.making(world, turn + 1):
                raise wrong_turn(state, world, before, after, cause)


def _cyclic_cause(world: World, history: History) -> str:
    """Name the one mistake that explains all the turns, from the first on."""
    if len(history) < 2:
        return ""
    if are_zero(history):
        return NO_TURNS
    if len(changed(world, history[0], history[1])) > 1:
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
    skips_first = Cause(
        "first-turn-missed", "The first state misses its turn. The first iteration is number 0."
    )
    return {
        TERMINAL_TURN_SKIPPED: (lambda turn: live[turn % len(live)]),
        TURNS_TOO_EARLY: (lambda turn: states[(turn + 1) % n]),
        ONE_TOO_FEW: lambda turn: states[(turn - 1) % n] if turn else None,
        skips_first: lambda turn: states[turn % n] if turn else None,
        FIRST_STATE_NEVER_BACKED_UP: lambda turn: states[turn % n] if turn % n else None,
        STATES_SORTED: lambda turn: sorted(states, key=str)[turn % n],
        TURN_STUCK: lambda turn: states[0],
        TURNS_DO_NOT_WRAP: (lambda turn: states[turn] if turn < n else None),
    }


def _cyclic_evidence(world: World, history: History) -> SeenBackups:
    states = world.states
    for turn, (before, after) in enumerate(pairwise(history)):
        place = turn % len(states)
        if (state := states[place]) in world.live:
            backup, stale = world.backup(state, before), world.backup(state, history[turn - place])
            yield backup, after[state], {**backup.wrong_values(), STALE_ROUND: stale.value}
