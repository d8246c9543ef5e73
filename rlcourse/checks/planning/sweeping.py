"""Checks of prioritized sweeping: is each backup one that the queue could have asked for?

Where two errors are equal, either state may come first. The agents that are made for n and for
n + 1 iterations may even settle that tie differently. So the judge keeps every run that the rules
allow, and each agent's values must be those of one of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from autograder.evidence import Evidence, only
from autograder.expect import show
from autograder.failures import Cause, Failure
from rlcourse.checks.planning.planners import (
    ALL_AT_ONCE,
    NOTHING_PLANNED,
    ONE_TOO_MANY,
    History,
    Planners,
    are_zero,
    changed,
    expect_numbers,
    is_backup_of,
    watch,
    while_numbers,
    wrong_turn,
)
from rlcourse.checks.planning.worlds import Values, World
from rlcourse.classic.mdp import State
from rlcourse.diagnosis.backup import TOLERANCE, common_cause

THETA = 1e-5  # the default

# Each mistake is also a way to run the queue, so that it can be recognised.
PUSHES = Cause(
    "queued-twice",
    "A state is in the queue twice. For a predecessor, use the queue's `update`, not `push`.",
)
NOT_ITS_OWN = Cause(
    "not-own-predecessor", "A state that can lead to itself is one of its own predecessors."
)
SUCCESSORS = Cause(
    "successors-queued", "The states that it leads to are queued again, not those that lead to it."
)
ONLY_REACHED = Cause(
    "unreached-not-queued",
    "A state that nothing leads to is never queued again. It is a predecessor too.",
)
NEVER_AGAIN = Cause("predecessors-not-queued", "No predecessor is ever queued again.")
ONLY_ONCE = Cause(
    "backed-up-only-once",
    "A state that has been backed up is never queued again. It may need many backups.",
)
SMALLEST_FIRST = Cause(
    "smallest-error-first",
    "The smallest error comes first. The queue pops the lowest priority, so a state's priority"
    " must be minus the absolute value of its error.",
)
SIGNED = Cause("signed-error", "An error keeps its sign. Take its absolute value.")
FALLS = Cause(
    "priority-falls",
    "A state in the queue becomes less urgent. It must keep the larger of its errors.",
)
SEEDS_FEW = Cause(
    "start-uses-theta", "At the start, only errors above theta are queued. Every state must be."
)
NO_THETA = Cause(
    "theta-ignored",
    "A predecessor is queued even if its error is not above the theta that was given.",
)
EARLY_ERROR = Cause(
    "error-of-other-action",
    "An error is taken from an action that is not the best. Finish the loop over the actions"
    " before you queue the state.",
)
MISTAKES = (
    PUSHES,
    NOT_ITS_OWN,
    SUCCESSORS,
    ONLY_REACHED,
    NEVER_AGAIN,
    ONLY_ONCE,
    SMALLEST_FIRST,
    SIGNED,
    FALLS,
    SEEDS_FEW,
    NO_THETA,
    EARLY_ERROR,
)
EARLY_VALUES = Cause(
    "values-set-early",
    "Values are set while the queue is filled. Only a state that is popped changes.",
)


class Entry(NamedTuple):
    state: State
    urgency: float


Queue = tuple[Entry, ...]  # the most urgent first


class _Run(NamedTuple):
    """Where one order of the ties has led."""

    values: tuple[tuple[State, float], ...]
    queue: Queue

    @classmethod
    def of(cls, values: Values, queue: Queue) -> "_Run":
        return cls(tuple(values.items()), queue)


@dataclass(frozen=True)
class _Rules:
    """How the queue is run in one world: as the handout says, or with one mistake."""

    world: World
    theta: float
    mistake: str = ""

    def follow(self, history: History) -> tuple[int, set[Queue]]:
        """Return how many iterations fit these rules, and what the queue may hold after them."""
        runs = {_Run.of(history[0], self._sorted(self._first_entries(history[0])))}
        for done, (before, after) in enumerate(pairwise(history)):
            later = [new for run in runs for new in self._after(run, after)]
            if not any(values is after for values, _ in later):
                return done, {run.queue for run in runs if dict(run.values) == before}
            runs = {_Run.of(*new) for new in later}
        return len(history) - 1, {run.queue for run in runs}

    def _after(self, run: _Run, seen: Values) -> Iterator[tuple[Values, Queue]]:
        """Yield each way in which a run may go on. Where the values `seen` fit, they are used."""
        before, queue = dict(run.values), run.queue
        if not queue:
            yield (seen if is_backup_of(None, self.world, before, seen) else before), queue
        for place, (state, urgency) in enumerate(queue):
            size = max(map(abs, [urgency, *before.values()]))
            if abs(urgency - queue[0].urgency) > self.world.slack + 10 * TOLERANCE * size:
                break
            values = seen
            if not is_backup_of(state, self.world, before, seen):
                values = before | {state: self.world.backup(state, before).value}
            rest = [*queue[:place], *queue[place + 1 :]]
            for other in self._predecessors(state, values):
                rest = self._offer(rest, self._entry(other, values))
            yield values, self._sorted(rest)

    def _first_entries(self, values: Values) -> list[Entry]:
        if self.mistake == EARLY_ERROR:
            backups = [self.world.backup(state, values) for state in self.world.live]
            return [Entry(b.state, max(abs(b.q(a)) for a in b.outcomes)) for b in backups]
        entries = [self._entry(state, values) for state in self.world.live]
        return [e for e in entries if self.mistake != SEEDS_FEW or e.urgency > self.theta]

    def _entry(self, state: State, values: Values) -> Entry:
        difference = self.world.backup(state, values).value - values[state]
        return Entry(state, difference if self.mistake == SIGNED else abs(difference))

    def _predecessors(self, state: State, values: Values) -> list[State]:
        world = self.world
        right = [other for other in world.live if state in world.successors(other)]
        if not self.mistake:
            return right
        reached = {to for other in world.live for to in world.successors(other)}
        wrong: dict[str, list[State]] = {
            NOT_ITS_OWN: [other for other in right if other != state],
            SUCCESSORS: [other for other in world.live if other in world.successors(state)],
            ONLY_REACHED: [other for other in right if other in reached],
            NEVER_AGAIN: [],
            ONLY_ONCE: [other for other in right if not values[other]],
        }
        return wrong.get(self.mistake, right)

    def _offer(self, entries: list[Entry], new: Entry) -> list[Entry]:
        if new.urgency <= (0 if self.mistake == NO_THETA else self.theta):
            return entries
        if self.mistake == PUSHES:
            return [*entries, new]
        for old in entries:
            if old.state == new.state and old.urgency >= new.urgency and self.mistake != FALLS:
                return entries
        return [*(old for old in entries if old.state != new.state), new]

    def _sorted(self, entries: list[Entry]) -> Queue:
        sign, states = 1 if self.mistake == SMALLEST_FIRST else -1, self.world.states
        return tuple(sorted(entries, key=lambda e: (sign * e.urgency, states.index(e.state))))


def expect_sweeping(planners: Planners, world: World, iterations: int, excused: str = "") -> None:
    """Each iteration must back up the most urgent state. One of MISTAKES may be `excused`."""
    history = watch(planners, world, iterations, _early_values)
    rules = _Rules(world, planners.options.get("theta", THETA), excused)
    done, queues = rules.follow(history)
    if done == iterations:
        return
    before, after = history[done : done + 2]
    # Where ties leave a choice, show the state that the agent seems to have taken.
    taken = changed(world, before, after)
    queue = min(queues, key=lambda q: (not q or q[0].state not in taken, repr(q)))
    evidence = Evidence() if excused else _evidence(rules, history)
    cause = only(evidence.fits)
    failure = wrong_turn(queue[0].state if queue else None, world, before, after, cause)
    failure.evidence = evidence
    errors = ", ".join(f"{state!r}: {show(urgency)}" for state, urgency in queue)
    failure.lines.insert(0, f"Before the last iteration, the queue should hold {{{errors}}}.")
    with planners.making(world, done + 1):
        raise failure


def _early_values(world: World, history: History) -> str:
    """Explain values that are not 0 after 0 iterations."""
    if len(changed(world, dict.fromkeys(world.states, 0.0), history[0])) == 1:
        return ONE_TOO_MANY
    first = world.backup(world.live[0], dict.fromkeys(world.states, 0.0))
    return EARLY_VALUES if first.agrees(history[0][first.state], first.value) else ""


def _evidence(rules: _Rules, history: History) -> Evidence:
    """Say which mistakes explain all the iterations."""
    world, history = rules.world, while_numbers(history)
    if len(history) < 2:
        return Evidence()
    if are_zero(history):
        return Evidence([NOTHING_PLANNED])
    if len(changed(world, history[0], history[1])) > 1:
        return Evidence([ALL_AT_ONCE])
    last = len(history) - 1
    fitting = [m for m in MISTAKES if replace(rules, mistake=m).follow(history)[0] == last]
    others = [mistake for mistake in MISTAKES if mistake not in fitting]
    return Evidence(fitting or _wrong_arithmetic(world, history), others)


def _wrong_arithmetic(world: World, history: History) -> list[str]:
    """Return the mistake in a backup that explains every change, if there is one."""
    seen = []
    for before, after in pairwise(history):
        for state in changed(world, before, after):
            backup = world.backup(state, before)
            seen.append((backup, after[state], backup.wrong_values()))
    is_right = all(backup.agrees(new, backup.value) for backup, new, _ in seen)
    return [] if is_right or not (cause := common_cause(seen)) else [cause]


def expect_settled(planners: Planners, world: World, iterations: int) -> None:
    """With so many iterations the queue runs empty, and then no error is above theta."""
    [values] = planners.history(world, [iterations])
    with planners.making(world, iterations):
        expect_numbers(values)
        for state in world.states:
            backup = world.backup(state, values)
            error = abs(backup.value - values[state])
            if error > planners.options.get("theta", THETA) + backup.tolerance:
                raise Failure(
                    "\n".join(["From your last values:", *map(backup.working, backup.outcomes)]),
                    expected=f"V({state!r}) is within theta of {show(backup.value)}",
                    actual=f"getValue({state!r}) = {show(values[state])}",
                )
