"""Question 3: one step of a whole crowd. Walls ring every room, and no field comes from q1."""

from itertools import combinations

import numpy as np
from answers import calling, positions_from
from rooms import (
    DIRECTIONS,
    all_cells,
    beside,
    field_of,
    free_cells,
    numbered,
    walled,
)

from autograder.failures import Cause, Failure, relying_on
from autograder.prerequisites import needs

CENTRE = (2, 2)
CROWDS = 6
CONFLICTS = (
    "avoids_taken_cells",
    "waits_otherwise",
    "no_shared_cell",
    "queue_moves_together",
    "one_at_the_exit",
)


def corridor(*distances):
    """Return a walled corridor whose cells are (1, 1), (1, 2)..."""
    return walled(np.array([distances], float))


def expect_move(lab, positions, distances, allowed, cause):
    """Fail unless the agents end up in one of the `allowed` ways."""
    with calling("move_crowd", positions, distances):
        actual = positions_from(lab, positions, distances)
        if actual not in allowed:
            expected = ({agent: after[agent] for agent in positions} for after in allowed)
            raise Failure(expected=" or ".join(map(str, expected)), actual=str(actual), cause=cause)


def contest(ways, agents, distance):
    """Set two agents on either side of one cell. Return where they stand, and how each wins it."""
    positions = {agent: beside(CENTRE, way) for agent, way in zip(agents, ways, strict=True)}
    field = field_of({CENTRE: distance} | dict.fromkeys(positions.values(), distance + 1), (5, 5))
    return positions, field, [positions | {agent: CENTRE} for agent in sorted(agents)]


def random_crowd(rng, shape):
    row, column = rng.choice(all_cells(shape))
    field = walled(np.fromfunction(lambda r, c: abs(r - row) + abs(c - column), shape))
    return numbered(rng.sample(free_cells(field), rng.randint(5, 10)), rng), field


@needs(after=["nearest_first", "steps_nearer"])
def test_one_move_each(lab, rng, passed):
    """Each agent moves one cell at most, and all of them are in the result."""
    a, b = rng.sample(range(30), 2)
    cause = Cause(
        "not-one-turn-each",
        "Each agent gets exactly one turn, and moves to the cell that next_cell names.",
    )
    with relying_on(passed, "nearest_first", "steps_nearer"):
        expect_move(lab, {a: (1, 4)}, corridor(1, 2, 3, 4), [{a: (1, 3)}], cause)
        after = {a: (1, 4), b: (1, 1)}
        expect_move(lab, {a: (1, 5), b: (1, 2)}, corridor(1, 2, 3, 4, 5), [after], cause)


@needs("one_move_each", after=["avoids_taken_cells"])
def test_no_shared_cell(lab, rng, passed):
    """Two agents never end a step on the same cell."""
    with relying_on(passed, "avoids_taken_cells"):
        for ways in combinations(DIRECTIONS, 2):
            cause = Cause(
                "new-cell-not-taken",
                "A cell counts as taken from the moment that someone steps onto it.",
            )
            expect_move(lab, *contest(ways, rng.sample(range(30), 2), 3), cause)
        stuck = numbered([(1, 1), (1, 2), (1, 3)], rng)
        cause = Cause("waiting-cell-not-taken", "An agent who waits still takes up its cell.")
        expect_move(lab, stuck, corridor(4, 5, 6), [stuck], cause)


@needs("one_move_each")
def test_queue_moves_together(lab, rng, passed):
    """A cell is free as soon as its agent has left it, so a queue moves up as one."""
    for length in (2, 2, 4, 6):
        for field, ahead in (
            (corridor(*range(1, length + 2)), "left"),
            (corridor(*range(length + 1, 0, -1)), "right"),
        ):
            cells = [cell for cell in free_cells(field) if field[cell] > 1]
            queue = numbered(cells, rng)
            after = {agent: beside(cell, ahead) for agent, cell in queue.items()}
            cause = Cause(
                "left-cell-not-freed",
                "The front must move first, and the cell that it leaves is free at once.",
            )
            with relying_on(passed, "nearest_first"):
                expect_move(lab, queue, field, [after], cause)


@needs("one_move_each", after=["no_shared_cell"])
def test_one_at_the_exit(lab, rng, passed):
    """An agent who reaches the exit holds it until the step ends."""
    agent = rng.randrange(30)
    expect_move(lab, {agent: (1, 2)}, corridor(0, 1), [{agent: (1, 1)}], "")
    if passed("no_shared_cell"):
        for ways in combinations(DIRECTIONS, 2):
            cause = Cause(
                "exit-shared", "The exit is a cell like any other: it holds one agent in a step."
            )
            expect_move(lab, *contest(ways, rng.sample(range(30), 2), 0), cause)


@needs(
    "one_move_each",
    after=[
        "ties_by_id",
        "cut_off_go_last",
        "order_of_directions",
        "waits_otherwise",
        "queue_moves_together",
        "one_at_the_exit",
    ],
)
def test_priorities_in_a_crowd(lab, rng, stored, passed, room_size):
    """In a crowd too, ties go to the lowest id, and directions are tried in their order."""
    crowds = [random_crowd(rng, room_size) for _ in range(CROWDS)]
    if passed("ties_by_id") and passed("no_shared_cell"):
        for ways in combinations(DIRECTIONS, 2):
            for agents in ((9, 10), (10, 9)):
                positions, field, outcomes = contest(ways, agents, 3)
                expect_move(
                    lab,
                    positions,
                    field,
                    outcomes[:1],
                    Cause("move-ties-not-by-id", "Ties go to the lowest id."),
                )
    if passed("order_of_directions"):
        for first, second in combinations(DIRECTIONS, 2):
            values = {CENTRE: 5, beside(CENTRE, first): 4, beside(CENTRE, second): 3}
            after = {0: beside(CENTRE, first)}
            cause = Cause(
                "move-direction-order",
                "An agent takes the first nearer cell of up, right, down and left.",
            )
            expect_move(lab, {0: CENTRE}, field_of(values, (5, 5)), [after], cause)
    if passed("cut_off_go_last") and passed("waits_otherwise"):
        positions, after = {3: (1, 4), 7: (1, 2)}, {3: (1, 4), 7: (1, 1)}
        cause = Cause("cut-off-agent-moves", "An agent who is cut off stays where it is.")
        expect_move(lab, positions, corridor(1, 2, np.inf, np.inf), [after], cause)
    if all(map(passed, (*CONFLICTS, "ties_by_id", "order_of_directions"))):
        for number, (positions, field) in enumerate(crowds):
            with calling("move_crowd", positions, field):
                after = stored(f"crowd {number}", positions_from(lab, positions, field))
            cause = Cause(
                "moves-not-in-turn",
                "Agents act one by one in turn_order, each seeing the moves before its own.",
            )
            expect_move(lab, positions, field, [after], cause)


def expect_legal(before, after, field):
    for agent, (row, column) in after.items():
        if abs(row - before[agent][0]) + abs(column - before[agent][1]) > 1:
            raise Failure(f"Agent {agent} jumped to {(row, column)}.")
        if np.isinf(field[row, column]):
            raise Failure(f"Agent {agent} walked into the wall at {(row, column)}.")
    if len(set(after.values())) < len(after):
        raise Failure(f"Two agents share a cell: {after}.")


def exit_times(lab, inside, field, steps):
    times = []
    for step in range(1, steps + 1):
        with calling("move_crowd", inside, field):
            after = positions_from(lab, inside, field)
            expect_legal(inside, after, field)
        inside = {agent: cell for agent, cell in after.items() if field[cell] > 0}
        times += [step] * (len(after) - len(inside))
        if not inside:
            break
    return times


@needs("one_move_each", after=["queue_moves_together", "one_at_the_exit", "waits_otherwise"])
def test_exit_times(lab, rng, passed, room_size):
    """Step after step, a crowd leaves at the times that the handout's formula gives."""
    for _ in range(CROWDS):
        starts, field = random_crowd(rng, room_size)
        if not all(map(passed, CONFLICTS)):  # already charged, so one agent leaves alone
            starts = dict([starts.popitem()])
        expected = [0]
        for distance in sorted(int(field[cell]) for cell in starts.values()):
            expected.append(max(distance, expected[-1] + 1))
        times = exit_times(lab, starts, field, steps=expected[-1])
        with calling("move_crowd step after step, starting", starts, field):
            if times != expected[1:]:
                raise Failure(
                    expected=f"agents leave in the steps {expected[1:]}",
                    actual=str(times),
                    cause=Cause(
                        "waits-needlessly", "Someone waits although a nearer cell is free."
                    ),
                )
