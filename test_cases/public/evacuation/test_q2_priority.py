"""Question 2: who acts first, and where they step. The fields here are made up, not searched."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from answers import ROWS_AND_COLUMNS_SWAPPED, calling
from rooms import (
    CENTRE,
    DIRECTIONS,
    all_cells,
    beside,
    field_of,
    numbers,
    side_by_side,
    some_ids,
    walled,
)

from autograder.evidence import Evidence
from autograder.failures import Cause, Failure, StudentError, relying_on, situation
from autograder.prerequisites import needs

INCOMPLETE = Cause("order-incomplete", "The list must hold each agent's id once.")
NOT_BY_DISTANCE = Cause(
    "order-not-by-distance", "The order must follow the field, from the smallest distance up."
)
TIES_NOT_BY_ID = Cause(
    "order-ties-not-by-id",
    "Ties go to the lowest id, whatever the order of the dictionary or of the cells.",
)
INFINITY_NOT_LAST = Cause("infinity-not-last", "Infinity is the largest distance.")
IDS_ASSUMED = Cause("ids-assumed", "The ids may have gaps, and 0 is an id like any other.")

MOVE_FOR_CELL = Cause("move-for-cell", "The answer is the cell to go to, not the move.")
EXIT_AVOIDED = Cause("exit-avoided", "An exit's distance is 0, and that counts as nearer too.")
DIRECTION_ORDER = Cause(
    "direction-order", "The directions are tried in another order than up, right, down, left."
)
NEAREST_FOR_FIRST = Cause(
    "nearest-for-first",
    "The first neighbour that is nearer is the one to take, even if another is nearest.",
)
ONLY_ONE_NEARER = Cause("only-one-nearer", "A neighbour can be nearer by more than 1.")
STEPS_ON_TAKEN = Cause("steps-on-taken-cell", "Nobody may step onto a taken cell.")
GIVES_UP = Cause(
    "gives-up-when-blocked",
    "When one nearer cell is taken, the other directions must still be tried.",
)
STEPS_AWAY = Cause("steps-away", "An agent never steps away from the exit.")
STEPS_TO_EQUAL = Cause("steps-to-equal", "An equal distance is not strictly nearer.")
CUT_OFF_STEPS = Cause("cut-off-agent-steps", "An agent who is cut off has nowhere nearer to go.")
STEPS_OFF_EXIT = Cause("steps-off-exit", "Nothing is nearer than an exit.")
DIAGONAL_STEP = Cause("diagonal-step", "There are no diagonal moves.")
STEP_WRAPS = Cause("step-wraps", "A step leads over the edge: in numpy, index -1 is the far side.")
BORDER_EXCLUDED = Cause(
    "border-excluded", "The first and last rows and columns are part of the grid."
)


class LineUp(NamedTuple):
    positions: dict
    distances: np.ndarray
    order: list  # the right one
    cause: Cause


def line_ups(rng, agents, values, cause):
    """Scatter agents, whose distances are `values`. The dictionary lists them in two ways."""
    side = 2 if len(agents) < 4 else 4
    cells = rng.sample(all_cells((side, side)), len(agents))
    field = field_of(dict(zip(cells, values, strict=True)), (side, side))
    turns = list(zip(agents, cells, strict=True))
    return [LineUp(dict(t), field, agents, cause) for t in (turns[::-1], turns[1::2] + turns[::2])]


def expect_order(lab, line_up):
    positions, distances, expected, cause = line_up
    with calling("turn_order", positions, distances):
        actual = lab.order(positions, distances)
        if actual != expected:
            raise Failure(
                expected=str(expected),
                actual=str(actual[:20]),
                cause=cause if sorted(actual) == sorted(expected) else INCOMPLETE,
            )


def test_nearest_first(lab, rng):
    """turn_order puts agents who are nearer to an exit first."""
    cases = line_ups(rng, [2, 1], [1, 2], NOT_BY_DISTANCE)
    for count in (2, 3, 5, 8, 8):
        values = sorted(rng.sample(range(1, 15), count))
        cases += line_ups(rng, some_ids(rng, count), values, NOT_BY_DISTANCE)
    lab.expect_all(expect_order, cases, excused=True)


@needs("nearest_first")
def test_any_ids(lab, rng):
    """turn_order works with any ids."""
    cases = []
    for agents in ([1, 0], [0, 1], [7, 0, 3], [*some_ids(rng, 4), 1000], [1000, 0, 5]):
        cases += line_ups(rng, agents, range(1, len(agents) + 1), IDS_ASSUMED)
    with situation("The order is right with other ids.", IDS_ASSUMED, explains=StudentError):
        lab.expect_all(expect_order, cases)


@needs(after=["nearest_first", "any_ids"])
def test_ties_by_id(lab, rng, passed):
    """Among agents who are equally near, the lowest id acts first."""
    cases = []
    for agents in ([1, 2], [9, 10], *(sorted(some_ids(rng, 6)) for _ in range(4))):
        cases += line_ups(rng, agents, [3] * len(agents), TIES_NOT_BY_ID)
    if passed("nearest_first"):
        low, high = sorted(some_ids(rng, 2)), [31, 300]
        cases += line_ups(rng, high + low, [2, 2, 3, 3], TIES_NOT_BY_ID)
    with relying_on(passed, "nearest_first"):
        lab = replace(lab, afresh=not passed("nearest_first"))
        lab.expect_all(expect_order, cases, excused=not passed("any_ids"))


@needs("nearest_first", after=["any_ids", "ties_by_id"])
def test_cut_off_go_last(lab, rng, passed):
    """An agent with no way out still has a turn, after the others."""
    cases = []
    for values in ([2, np.inf], [1, 5000, np.inf]):
        agents = sorted(some_ids(rng, len(values)), reverse=True)
        cases += line_ups(rng, agents, values, INFINITY_NOT_LAST)
    if passed("ties_by_id"):
        cases += line_ups(rng, [30, *sorted(some_ids(rng, 4))], [4] + [np.inf] * 4, TIES_NOT_BY_ID)
    lab.expect_all(expect_order, cases, excused=not passed("any_ids"))


class Choice(NamedTuple):
    distances: np.ndarray
    expected: tuple
    mistakes: dict  # from a wrong answer to its cause
    taken: frozenset = frozenset()
    cell: tuple = CENTRE
    only_these: bool = False  # any other wrong answer has cost points already


def expect_step(lab, choice):
    distances, expected, mistakes, taken, cell, only_these = choice
    call = f"next_cell({cell}, distances, taken={set(taken)})"
    with situation(f"The grader called {call}.\n{side_by_side(distances=numbers(distances))}"):
        actual = lab.next_cell(cell, distances, set(taken))
        if actual != expected and (actual in mistakes or not only_these):
            seen = mistakes.get(actual)
            evidence = Evidence.from_signs({cause: cause == seen for cause in mistakes.values()})
            raise Failure(expected=str(expected), actual=str(actual), evidence=evidence)


def crossing(here, elsewhere, **neighbours):
    """Return a walled 3 x 3 field with `here` in the centre, and its neighbours' distances."""
    field = walled(np.full((3, 3), float(elsewhere)))
    field[CENTRE] = here
    for direction, value in neighbours.items():
        field[near(direction)] = value
    return field


def near(direction):
    return beside(CENTRE, direction)


def any_step(cause):
    return dict.fromkeys(map(near, DIRECTIONS), cause)


def test_steps_nearer(lab, rng):
    """next_cell steps to the one neighbour that is nearer."""
    choices = []
    for elsewhere in (50, np.inf):
        for direction, move in DIRECTIONS.items():
            here, goal = rng.randint(2, 40), near(direction)
            field = crossing(here, elsewhere, **{direction: here - 1})
            mistakes = {move: MOVE_FOR_CELL, goal[::-1]: ROWS_AND_COLUMNS_SWAPPED}
            choices.append(Choice(field, goal, mistakes))
    lab.expect_all(expect_step, choices)


@needs("steps_nearer")
def test_steps_onto_exit(lab):
    """An agent beside an exit steps onto it."""
    fields = {way: crossing(1, np.inf, **{way: 0}) for way in DIRECTIONS}
    lab.expect_all(
        expect_step, [Choice(fields[way], near(way), {CENTRE: EXIT_AVOIDED}) for way in fields]
    )


@needs("steps_nearer")
def test_order_of_directions(lab, rng):
    """Of several nearer neighbours, the first of up, right, down and left is chosen."""
    for lead, cause in ((0, DIRECTION_ORDER), (2, NEAREST_FOR_FIRST)):
        choices = []
        for here in rng.sample(range(5, 40), 2):
            for first, second in combinations(DIRECTIONS, 2):
                field = crossing(here, here + 1, **{first: here - 1, second: here - 1 - lead})
                choices.append(Choice(field, near(first), {near(second): cause}))
        lab.expect_all(expect_step, choices)
    fields = {way: crossing(here, np.inf, **{way: here - 3}) for way in DIRECTIONS}
    lab.expect_all(
        expect_step, [Choice(fields[way], near(way), {CENTRE: ONLY_ONE_NEARER}) for way in fields]
    )


@needs("steps_nearer")
def test_waits_otherwise(lab, rng):
    """With no strictly nearer neighbour, the agent stays where it is."""
    corners = dict.fromkeys([(1, 1), (1, 3), (3, 1), (3, 3)], DIAGONAL_STEP)
    choices = []
    for here in rng.sample(range(2, 40), 2):
        corners_nearer = crossing(here, here - 1, **dict.fromkeys(DIRECTIONS, np.inf))
        choices += [
            Choice(crossing(here, here + 1), CENTRE, any_step(STEPS_AWAY)),
            Choice(crossing(here, here), CENTRE, any_step(STEPS_TO_EQUAL)),
            Choice(crossing(np.inf, np.inf), CENTRE, any_step(CUT_OFF_STEPS)),
            Choice(crossing(0, here), CENTRE, any_step(STEPS_OFF_EXIT)),
            Choice(corners_nearer, CENTRE, corners),
        ]
    lab.expect_all(expect_step, choices)


@needs("steps_nearer", after=["waits_otherwise"])
def test_avoids_taken_cells(lab, rng, passed):
    """A taken cell is passed over, for the next nearer one if there is any."""
    here, lenient, choices = rng.randint(2, 40), not passed("waits_otherwise"), []
    for direction in DIRECTIONS:
        field, goal = crossing(here, np.inf, **{direction: here - 1}), near(direction)
        choices.append(Choice(field, CENTRE, {goal: STEPS_ON_TAKEN}, {goal}, only_these=lenient))
    for pair in combinations(DIRECTIONS, 2):
        field = crossing(here, np.inf, **dict.fromkeys(pair, here - 1))
        for blocked, free in (map(near, pair), map(near, pair[::-1])):
            mistakes = {blocked: STEPS_ON_TAKEN, CENTRE: GIVES_UP}
            choices.append(Choice(field, free, mistakes, {CENTRE, blocked}))
    lab.expect_all(expect_step, choices, excused=lenient)


@needs("steps_nearer", after=["waits_otherwise"])
def test_stays_on_the_grid(lab, passed, room_size):
    """At an edge of the grid, nothing beyond it is a neighbour."""
    lenient = not passed("waits_otherwise")
    # Square grids come first: there, a height in place of the width cannot be the cause.
    for shapes, excluded in (
        ([(3, 3), (4, 4)], BORDER_EXCLUDED),
        ([room_size, room_size[::-1]], ROWS_AND_COLUMNS_SWAPPED),
    ):
        choices = []
        for shape in shapes:
            bottom, right = shape[0] - 1, shape[1] - 1
            for cell, far_side, inward in (
                ((0, 1), (bottom, 1), "down"),
                ((1, right), (1, 0), "left"),
                ((bottom, 1), (0, 1), "up"),
                ((1, 0), (1, right), "right"),
            ):
                over = dict.fromkeys([far_side, beside(cell, inward, -1)], STEP_WRAPS)
                field = field_of({cell: 5, far_side: 1}, shape)
                choices.append(Choice(field, cell, over, cell=cell, only_these=lenient))
                for start, end in ((cell, beside(cell, inward)), (beside(cell, inward), cell)):
                    field = field_of({start: 5, end: 4}, shape)
                    choices.append(Choice(field, end, {start: excluded}, cell=start))
        lab.expect_all(expect_step, choices, excused=lenient)
