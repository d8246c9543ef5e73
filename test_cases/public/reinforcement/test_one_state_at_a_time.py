"""Cyclic value iteration and prioritized sweeping, which back up one state in each iteration."""

from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pytest
from difficulties import (
    ANSWERS,
    BASICS,
    COPING,
    DIFFICULTIES,
    UNREACHED_STATE,
    blaming,
    calls_that_passed,
    if_raised,
    world_of_zeros,
)

from autograder.evidence import only
from autograder.expect import expect_all
from autograder.failures import Blocked, Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks.planning.iterations import expect_cyclic
from rlcourse.checks.planning.queries import expect_answers, expect_steady
from rlcourse.checks.planning.sweeping import (
    MISTAKES,
    NOT_ITS_OWN,
    PUSHES,
    SIGNED,
    THETA,
    expect_settled,
    expect_sweeping,
)
from rlcourse.checks.planning.worlds import END, World
from rlcourse.worlds.gridworld import Gridworld

pytestmark = needs(after=[*BASICS, *ANSWERS, *COPING, "questions_change_nothing"])

NO_PREDECESSORS = Cause(
    "no-predecessors-unhandled", "The code fails for a state that has no predecessors."
)
EMPTY_QUEUE = Cause("empty-queue", "The planning goes on after the queue is empty.")


def test_cyclic_turns(cyclic, worlds, rng, passed):
    """The states take turns, and each is backed up in place."""
    world = replace(worlds, loops=True).draw(rng, 3)
    unsorted = {state: world.steps[state] for state in (END, "B", "A", "C")}
    with relying_on(passed, "backup_rule"):
        expect_cyclic(cyclic, replace(world, steps=unsorted), 9)


@needs("cyclic_turns")
def test_cyclic_in_any_mdp(cyclic, worlds, rng, passed):
    """The cyclic agent copes with any order of states, and with all that the batch one does."""
    worlds = replace(worlds, loops=True)
    expect_cyclic(cyclic, replace(worlds, ends_later=True).draw(rng, 3), 6)
    for difficulty, kind in mastered(worlds, passed):
        world = kind.draw(rng, 2)
        with difficulty.blamed():
            expect_cyclic(cyclic, world, len(world.states))
    if passed("negative_rewards"):
        with world_of_zeros(worlds, rng) as world:
            expect_cyclic(cyclic, world, 3)
    expect_inherited_rules(cyclic, worlds, rng, passed, first_backup=2)


def expect_inherited_rules(agents, worlds, rng, passed, first_backup):
    """This agent's answers too must follow from its values, and those must be its own."""
    world, other = worlds.draw(rng, 4), worlds.draw(rng, 4)
    expect_answers(agents, [world], lambda world: calls_that_passed(world, passed), [4])
    if passed("questions_change_nothing"):
        expect_steady(agents, world, other, [], rng, first_backup)


def mastered(worlds, passed, but=()):
    """Yield each difficulty that has not cost points yet, with its hardest kind of world."""
    for difficulty in DIFFICULTIES:
        if passed(difficulty.rule) and difficulty.rule not in but:
            yield difficulty, difficulty.kinds(worlds)[-1]


def queue_mistake(failure):
    """Return the one mistake of the queue that gives every value of the failed case, if any."""
    return only([cause for cause in failure.evidence.fits if cause in MISTAKES])


@contextmanager
def relying_on_backups(passed):
    """Let a failure wait for backup_rule, unless a mistake of the queue explains every value."""
    try:
        yield
    except Failure as failure:
        if queue_mistake(failure):
            raise
        with relying_on(passed, "backup_rule"):
            raise


def test_largest_error_first(sweeping, worlds, rng, passed):
    """The first iteration backs up the state with the largest error, and no other."""
    small, middle, large = sorted(rng.sample(range(1, 30), 3))
    sketch = {"A": (middle, ["B", END]), "B": (large, [END, "C"]), "C": (small, ["A", END])}
    with relying_on_backups(passed):
        expect_sweeping(sweeping, worlds.sketched(rng, sketch), 1)
        expect_sweeping(sweeping, replace(worlds, loops=True).draw(rng, 5), 1)


@needs("largest_error_first")
def test_predecessors_follow(sweeping, worlds, rng, passed):
    """After a backup, the states that lead to that state move up in the queue."""
    a, b, c = (rng.randint(low, low + 2) for low in (10, 3, 26))
    # C's backups keep raising the errors of B and of C itself, and B's raise that of A.
    sketch = {"A": (a, ["B", "A"]), "B": (b, [END, "C"]), "C": (c, ["C", END])}
    loops, follow = replace(worlds, loops=True), partial(expect_sweeping, sweeping, iterations=12)
    first = [worlds.sketched(rng, sketch), loops.draw(rng, 5)]
    with relying_on_backups(passed):
        try:
            expect_all(follow, first)
        except Failure as failure:
            if failure.status == "failed":  # mistakes can look alike in two worlds, so try more
                ring = {"A": (a, ["B"]), "B": (c, ["A", "C"]), "C": (b, ["C"])}
                more = [worlds.sketched(rng, each) for each in (sketch, ring, ring)]
                expect_all(follow, [*first, *more, loops.draw(rng, 4), loops.draw(rng, 5)])
            raise


@pytest.fixture
def excused(failure_of):
    """The mistake that predecessors_follow has charged for, if the other rules can be judged."""
    if not (failure := failure_of("predecessors_follow")):
        return ""
    if (mistake := failure.cause or queue_mistake(failure)) not in (PUSHES, NOT_ITS_OWN):
        raise Blocked("predecessors_follow")
    return mistake


LATER = needs("largest_error_first", after=["predecessors_follow"])


@LATER
def test_sweeping_theta(sweeping, worlds, rng, excused):
    """Only an error above theta is queued again, and an empty queue ends the planning."""
    # B's error is below theta from the start, and A's soon falls below it.
    sketch = {"A": (10, ["A", "B"]), "B": (rng.randint(1, 4), [END])}
    coarse = replace(sweeping, options={"theta": rng.randint(53, 59) / 10})
    with if_raised("IndexError", EMPTY_QUEUE):
        expect_sweeping(coarse, worlds.sketched(rng, sketch), 6, excused)
    if worlds.discount is None:  # after one backup, the error is exactly theta
        world = replace(worlds, discount=0.5).sketched(rng, {"A": (8, ["A"])})
        expect_sweeping(replace(sweeping, options={"theta": 4}), world, 2, excused)
    if worlds.noisy and worlds.ends and worlds.discount != 1 and not excused:
        grid = Gridworld([[" ", " ", rng.randint(1, 9)], ["S", " ", " "]])
        expect_settled(sweeping, World.of(grid, 0.9, worlds.slack), 1000)


@LATER
def test_errors_of_either_sign(sweeping, worlds, rng, excused, passed):
    """An error is the size of a backup's change, and a queued state never becomes less urgent."""
    a, b, c, d = (rng.randint(low, low + 2) for low in (30, 26, 22, 18))
    # B's error shrinks while it waits, because A is backed up first.
    sketch = {"A": (a, [END, "B"]), "B": (-b, ["A", "C"]), "C": (-c, ["D"]), "D": (d, [END, "B"])}
    with relying_on(passed, "negative_rewards"):
        expect_sweeping(sweeping, worlds.sketched(rng, sketch), 4, excused)
        with blaming("In this MDP the values keep falling.", SIGNED):
            world = worlds.sketched(rng, {"A": (-a, ["B"]), "B": (-b, ["A"])})
            expect_sweeping(sweeping, world, 4, excused)
        if passed("reward_of_each_step"):
            # A's worse actions are far from its value, but only its best one counts.
            sketch = {"A": ([-a, c, -a], [END, END, "B"]), "B": (b, ["C"]), "C": (d, ["A"])}
            expect_sweeping(sweeping, worlds.sketched(rng, sketch), 3, excused)


@LATER
def test_sweeping_unreached_state(sweeping, worlds, rng, excused):
    """A state that nothing leads to is backed up, and queued again, like any other."""
    a, b = rng.sample(range(5, 20), 2)
    sketch = {"A": (a, ["B", END]), "B": (b, [END, "B"]), "Z": (30, ["A", "B"])}
    unreached = situation(UNREACHED_STATE.description)
    with unreached, if_raised("KeyError", NO_PREDECESSORS):
        expect_sweeping(sweeping, worlds.sketched(rng, sketch), 6, excused)


@LATER
@needs(after=["sweeping_theta", "errors_of_either_sign"])
def test_sweeping_in_any_mdp(sweeping, worlds, rng, excused, passed):
    """The sweeping agent copes with all that the batch one does."""
    charged = {"exact_values": "sweeping_theta", "negative_rewards": "errors_of_either_sign"}
    but = ["unreached_state", *(rule for rule, own in charged.items() if not passed(own))]
    for difficulty, kind in mastered(replace(worlds, loops=True), passed, but):
        scaled = replace(sweeping, options={"theta": THETA * min(1, abs(kind.scale))})
        with difficulty.blamed():
            expect_sweeping(scaled, kind.draw(rng, 3), 4, excused)
    if passed("negative_rewards") and passed("errors_of_either_sign"):
        with world_of_zeros(worlds, rng) as world:
            expect_sweeping(sweeping, world, 2, excused)
    # After more iterations, a tie could give two right agents different values.
    expect_inherited_rules(sweeping, worlds, rng, passed, first_backup=1)
