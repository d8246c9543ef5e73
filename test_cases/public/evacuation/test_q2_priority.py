"""Question 2: who acts first, and where they step. The fields here are made up, not searched."""

from itertools import combinations

import numpy as np
from answers import as_cell, calling, order_from
from rooms import DIRECTIONS, all_cells, beside, field_of, numbered, numbers, side_by_side

from autograder.failures import Cause, Failure, situation
from autograder.prerequisites import needs

MIDDLE = (1, 1)

DIRECTION_ORDER = Cause(
    "direction-order", "The directions are tried in another order than up, right, down, left."
)
NEAREST_FOR_FIRST = Cause(
    "nearest-for-first",
    "The first neighbour that is nearer is the one to take, even if another is nearest.",
)


def expect_order(lab, distances, turns, cause):
    """`turns` lists (id, cell) in the right order. The student gets them in other orders."""
    expected = [agent for agent, _ in turns]
    for given in (turns[::-1], turns[1::2] + turns[::2]):
        with calling("turn_order", dict(given), distances):
            actual = order_from(lab, dict(given), distances)
            if actual != expected:
                complete = sorted(actual) == sorted(expected)
                raise Failure(
                    expected=str(expected),
                    actual=str(actual[:20]),
                    cause=cause
                    if complete
                    else Cause("order-incomplete", "The list must hold each agent's id once."),
                )


def line_up(rng, agents, values):
    """Scatter agents, whose distances are `values`, over a room. Return its field and the turns."""
    shape = (1, 2) if len(agents) == 2 else (3, 4)
    cells = rng.sample(all_cells(shape), len(agents))
    field = field_of(dict(zip(cells, values, strict=True)), shape)
    return field, list(zip(agents, cells, strict=True))


def test_nearest_first(lab, rng):
    """turn_order puts agents who are nearer to an exit first."""
    cause = Cause(
        "order-not-by-distance", "The order must follow the field, from the smallest distance up."
    )
    expect_order(lab, *line_up(rng, [1, 0], [1, 2]), cause)
    for count in (2, 3, 5, 8, 8):
        values = sorted(rng.sample(range(1, 15), count))
        expect_order(lab, *line_up(rng, rng.sample(range(30), count), values), cause)


@needs("nearest_first")
def test_ties_by_id(lab, rng):
    """Among agents who are equally near, the lowest id acts first."""
    cause = Cause(
        "order-ties-not-by-id",
        "Ties go to the lowest id, whatever the order of the dictionary or of the cells.",
    )
    for agents in ([0, 1], [9, 10], *(sorted(rng.sample(range(30), 6)) for _ in range(4))):
        expect_order(lab, *line_up(rng, agents, [3] * len(agents)), cause)


@needs("nearest_first")
def test_cut_off_go_last(lab, rng):
    """An agent with no way out still has a turn, after the others."""
    for values in ([2, np.inf], [1, 5000, np.inf]):
        agents = sorted(numbered(values, rng), reverse=True)
        expect_order(
            lab,
            *line_up(rng, agents, values),
            Cause("infinity-not-last", "Infinity is the largest distance."),
        )


def expect_step(lab, cell, distances, taken, expected, cause):
    call = f"next_cell({cell}, distances, taken={taken or 'set()'})"
    with situation(f"The grader called {call}.\n{side_by_side(distances=numbers(distances))}"):
        actual = as_cell(lab.next_cell(cell, distances, taken))
        if actual != expected:
            raise Failure(expected=str(expected), actual=str(actual), cause=cause)


def crossing(here, elsewhere, **neighbours):
    """Return a 3 x 3 field with `here` in the middle, and the named neighbours' distances."""
    field = np.full((3, 3), float(elsewhere))
    field[MIDDLE] = here
    for direction, value in neighbours.items():
        field[beside(MIDDLE, direction)] = value
    return field


def test_steps_nearer(lab, rng):
    """next_cell steps to the one neighbour that is nearer."""
    for direction in DIRECTIONS:
        for here, elsewhere in ((rng.randint(2, 40), 50), (1, np.inf)):
            field = crossing(here, elsewhere, **{direction: here - 1})
            cause = Cause(
                "step-not-nearer",
                "The answer is the cell, as (row, column), whose distance is smaller.",
            )
            expect_step(lab, MIDDLE, field, set(), beside(MIDDLE, direction), cause)


@needs("steps_nearer")
def test_order_of_directions(lab, rng):
    """Of several nearer neighbours, the first of up, right, down and left is chosen."""
    here = rng.randint(5, 40)
    for lead, cause in (
        (0, DIRECTION_ORDER),
        (2, NEAREST_FOR_FIRST),
    ):
        for first, second in combinations(DIRECTIONS, 2):
            field = crossing(here, here + 1, **{first: here - 1, second: here - 1 - lead})
            expect_step(lab, MIDDLE, field, set(), beside(MIDDLE, first), cause)
    for direction in DIRECTIONS:
        field = crossing(here, np.inf, **{direction: here - 3})
        cause = Cause("only-one-nearer", "A neighbour can be nearer by more than 1.")
        expect_step(lab, MIDDLE, field, set(), beside(MIDDLE, direction), cause)


@needs("steps_nearer")
def test_avoids_taken_cells(lab, rng):
    """A taken cell is passed over, for the next nearer one if there is any."""
    here = rng.randint(2, 40)
    for direction in DIRECTIONS:
        field = crossing(here, np.inf, **{direction: here - 1})
        taken = {beside(MIDDLE, direction)}
        expect_step(
            lab,
            MIDDLE,
            field,
            taken,
            MIDDLE,
            Cause("steps-on-taken-cell", "Nobody may step onto a taken cell."),
        )
    for pair in combinations(DIRECTIONS, 2):
        field = crossing(here, np.inf, **dict.fromkeys(pair, here - 1))
        for blocked, free in (pair, pair[::-1]):
            taken = {MIDDLE, beside(MIDDLE, blocked)}
            cause = Cause(
                "gives-up-when-blocked",
                "When one nearer cell is taken, the other directions must still be tried.",
            )
            expect_step(lab, MIDDLE, field, taken, beside(MIDDLE, free), cause)


@needs("steps_nearer")
def test_waits_otherwise(lab, rng):
    """With no strictly nearer neighbour, the agent stays where it is."""
    here = rng.randint(2, 40)
    corners_nearer = crossing(here, here - 1, **dict.fromkeys(DIRECTIONS, np.inf))
    for field, cause in (
        (crossing(here, here + 1), Cause("steps-away", "An agent never steps away from the exit.")),
        (
            crossing(here, here),
            Cause("steps-to-equal", "An equal distance is not strictly nearer."),
        ),
        (
            crossing(np.inf, np.inf),
            Cause("cut-off-agent-steps", "An agent who is cut off has nowhere nearer to go."),
        ),
        (crossing(0, 1), Cause("steps-off-exit", "Nothing is nearer than an exit.")),
        (corners_nearer, Cause("diagonal-step", "There are no diagonal moves.")),
    ):
        expect_step(lab, MIDDLE, field, set(), MIDDLE, cause)


@needs("steps_nearer")
def test_stays_on_the_grid(lab, room_size):
    """At an edge of the grid, nothing beyond it is a neighbour."""
    for shape in ((3, 3), room_size, room_size[::-1]):
        bottom, right = shape[0] - 1, shape[1] - 1
        for cell, far_side, inward in (
            ((0, 1), (bottom, 1), "down"),
            ((1, right), (1, 0), "left"),
            ((bottom, 1), (0, 1), "up"),
            ((1, 0), (1, right), "right"),
        ):
            cause = Cause(
                "step-wraps", "A step leads over the edge: in numpy, index -1 is the far side."
            )
            expect_step(lab, cell, field_of({cell: 5, far_side: 1}, shape), set(), cell, cause)
            for start, end in ((cell, beside(cell, inward)), (beside(cell, inward), cell)):
                field = field_of({start: 5, end: 4}, shape)
                cause = Cause(
                    "border-excluded", "The first and last rows and columns are part of the grid."
                )
                expect_step(lab, start, field, set(), end, cause)
