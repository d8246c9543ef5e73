"""Question 1: the distance field. Each check looks only at the cells that its rule is about."""

import numpy as np
from answers import calling_distance_field, field_from
from rooms import all_cells, numbers, side_by_side

from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from autograder.results import Grids

ROOMS = 12
CORRIDOR = 300

DISTANCE_FROM_ONE = Cause(
    "distance-from-one", "The count starts at 1, but an exit is 0 moves from itself."
)
DIAGONAL_DISTANCE = Cause(
    "diagonal-distance", "Diagonal moves are counted, but there are only four."
)
STRAIGHT_LINE_DISTANCE = Cause(
    "straight-line-distance", "This is the distance as the crow flies, not a number of moves."
)


def random_room(rng, shape, exits=1):
    cells = rng.sample(all_cells(shape), exits + shape[0] * shape[1] // 4)
    walls = np.zeros(shape, bool)
    for cell in cells[exits:]:
        walls[cell] = True
    return walls, cells[:exits]


def room_from(*rows):
    marks = np.array([list(row) for row in rows])
    return marks == "#", [cell for cell in all_cells(marks.shape) if marks[cell] == "G"]


def expect_field(actual, expected, where, cause):
    wrong = where & (actual != expected)
    if not wrong.any():
        return
    cell = tuple(np.argwhere(wrong)[0].tolist())
    raise Failure(
        side_by_side(expected=numbers(expected), yours=numbers(actual)),
        expected=f"{expected[cell]:g} at {cell}",
        actual=f"{actual[cell]:g}",
        cause=cause,
        grids=Grids(numbers(np.where(where, expected, actual)), numbers(actual)),
    )


def mistake_in_open_room(actual, expected, exit_cell):
    gaps = np.abs(np.indices(actual.shape) - np.reshape(exit_cell, (2, 1, 1)))
    mistakes = {
        DISTANCE_FROM_ONE: expected + 1,
        DIAGONAL_DISTANCE: gaps.max(axis=0),
        STRAIGHT_LINE_DISTANCE: np.hypot(*gaps),
    }
    for cause, field in mistakes.items():
        if np.allclose(actual, field):
            return cause
    if actual[exit_cell] != 0:
        return Cause(
            "exit-not-zero",
            "The exit's own cell does not end up at 0. Exits are given as (row, column).",
        )
    if (actual < expected).any():
        return Cause(
            "field-wraps", "A shortcut leads over the edge: in numpy, index -1 is the far side."
        )
    if np.isinf(actual).any():
        return Cause(
            "cells-not-reached",
            "The search never reaches some cells. Are all four directions and edges right?",
        )
    return Cause(
        "first-route-kept",
        "A cell keeps the first route found to it, and that is not always the shortest.",
    )


def test_open_room(lab, rng, stored, room_size):
    """With no walls, the distance is the rows plus the columns to the exit."""
    rooms = [((2, 2), (0, 0)), ((3, 3), (0, 0)), ((3, 4), (2, 3)), ((1, 2), (0, 1))]
    rooms += [(shape, rng.choice(all_cells(shape))) for shape in [room_size, room_size[::-1]] * 3]
    for number, (shape, exit_cell) in enumerate(rooms):
        walls = np.zeros(shape, bool)
        with calling_distance_field(walls, [exit_cell]):
            actual = field_from(lab, walls, [exit_cell])
            expected = stored(f"room {number}", actual)
            expect_field(
                actual, expected, ~walls, mistake_in_open_room(actual, expected, exit_cell)
            )


@needs("open_room")
def test_way_round_walls(lab, rng, stored, room_size):
    """A route goes round walls, however far that leads from the exit."""
    rooms = [room_from(".#G", "..."), room_from(".....", ".###.", ".#G#.", ".#...")]
    rooms += [random_room(rng, room_size) for _ in range(ROOMS)]
    for number, (walls, exits) in enumerate(rooms):
        with calling_distance_field(walls, exits):
            actual = field_from(lab, walls, exits)
            expected = stored(f"room {number}", actual)
            reachable = np.isfinite(expected)
            cause = (
                Cause("route-through-wall", "A route passes through a wall.")
                if (actual < expected)[reachable].any()
                else Cause(
                    "detour-missed",
                    "The shortest route is missed. It may have to turn away from the exit.",
                )
            )
            expect_field(actual, expected, reachable, cause)


@needs("open_room", after=["way_round_walls"])
def test_no_way_out(lab, rng, stored, passed, room_size):
    """Walls, and cells from which no route leads out, are infinitely far."""
    rooms = [room_from("G.#"), room_from("G.#.."), room_from("G#.", "#..")]
    rooms += [random_room(rng, room_size) for _ in range(ROOMS)]
    for number, (walls, exits) in enumerate(rooms):
        with relying_on(passed, "way_round_walls"), calling_distance_field(walls, exits):
            actual = field_from(lab, walls, exits)
            expected = stored(f"room {number}", actual)
            expect_field(
                actual,
                expected,
                walls,
                Cause("wall-not-infinite", "A wall must hold np.inf, and nothing else."),
            )
            cause = Cause(
                "cut-off-not-infinite", "A cell that is cut off must hold np.inf, and nothing else."
            )
            expect_field(actual, expected, np.isinf(expected), cause)


@needs("open_room", after=["way_round_walls"])
def test_nearest_exit(lab, rng, stored, passed, room_size):
    """With several exits, the nearest one counts."""
    rooms = [room_from("G...G")]
    rooms += [random_room(rng, room_size, exits=rng.randint(2, 4)) for _ in range(ROOMS)]
    for number, (walls, exits) in enumerate(rooms):
        if walls.any() and not passed("way_round_walls"):
            continue
        with calling_distance_field(walls, exits):
            actual = field_from(lab, walls, exits)
            expected = stored(f"room {number}", actual)
            cause = Cause(
                "not-nearest-exit", "Some cells are measured to an exit that is not their nearest."
            )
            expect_field(actual, expected, np.isfinite(expected), cause)


@needs("open_room")
def test_long_way(lab, rng):
    """A route can be hundreds of moves long."""
    length = CORRIDOR + rng.randrange(20)
    with situation(
        f"The grader passed a corridor of 1 x {length} cells, with its exit at the end."
    ):
        actual = field_from(lab, np.zeros((1, length), bool), [(0, length - 1)])[0, ::-1]
        for distance, found in enumerate(actual):
            if found != distance:
                raise Failure(
                    expected=f"{distance} at (0, {length - 1 - distance})",
                    actual=f"{found:g}",
                    cause=Cause(
                        "distance-capped", "Something limits how large a distance can grow."
                    ),
                )
