"""Question 1: the distance field. Each check looks only at the cells that its rule is about."""

from dataclasses import replace

import numpy as np
import pytest
from answers import ROWS_AND_COLUMNS_SWAPPED, calling_distance_field
from rooms import DIRECTIONS, all_cells, numbers, side_by_side, walled

from autograder.evidence import Evidence
from autograder.failures import Blocked, Cause, Failure, StudentError, relying_on, situation
from autograder.model.results import Grids
from autograder.prerequisites import needs

ROOMS = 12
CORRIDOR = 300
WINDING = 13  # the side of a room that one route fills

DISTANCE_FROM_ONE = Cause(
    "distance-from-one", "The count starts at 1, but an exit is 0 moves from itself."
)
NEGATIVE_DISTANCE = Cause("negative-distance", "These are values, but a distance is not below 0.")
DIAGONAL_DISTANCE = Cause(
    "diagonal-distance", "Diagonal moves are counted, but there are only four."
)
STRAIGHT_LINE_DISTANCE = Cause(
    "straight-line-distance", "This is the distance as the crow flies, not a number of moves."
)
NOT_REACHED = Cause("cells-not-reached", "The search never reaches some cells.")
FIRST_ROUTE_KEPT = Cause(
    "first-route-kept",
    "A cell keeps the first route found to it, and that is not always the shortest.",
)
EXIT_NOT_ZERO = Cause("exit-not-zero", "The exit's own cell does not end up at 0.")
FIELD_WRAPS = Cause(
    "field-wraps", "A shortcut leads over the edge: in numpy, index -1 is the far side."
)
FIELD_EDGES = Cause(
    "field-edges",
    "The same rooms are right inside a square wall. Look at the limits of the rows and columns.",
)
THROUGH_WALL = Cause("route-through-wall", "A route passes through a wall.")
DETOUR_MISSED = Cause(
    "detour-missed", "The shortest route is missed. It may have to turn away from the exit."
)
WALL_NOT_INFINITE = Cause("wall-not-infinite", "A wall must hold np.inf, and nothing else.")
CUT_OFF_NOT_INFINITE = Cause(
    "cut-off-not-infinite", "A cell that is cut off must hold np.inf, and nothing else."
)
NOT_NEAREST_EXIT = Cause(
    "not-nearest-exit", "Some cells are measured to an exit that is not their nearest."
)
DISTANCE_CAPPED = Cause("distance-capped", "Something limits how large a distance can grow.")


def random_room(rng, shape, exits=1):
    cells = rng.sample(all_cells(shape), exits + shape[0] * shape[1] // 4)
    walls = np.zeros(shape, bool)
    for cell in cells[exits:]:
        walls[cell] = True
    return walls, cells[:exits]


def empty_room(shape, exit_cell):
    return np.zeros(shape, bool), [exit_cell]


def room_from(*rows):
    marks = np.array([list(row) for row in rows])
    return marks == "#", [cell for cell in all_cells(marks.shape) if marks[cell] == "G"]


def on_the_way(field):
    """Mark the cells that have a way out, and are not exits."""
    return (field > 0) & (field < np.inf)


def expect_field(actual, expected, where, signs):
    """Fail unless the cells `where` are right. `signs` tells which mistakes this looks like."""
    wrong = where & (actual != expected)
    if not wrong.any():
        return
    cell = tuple(np.argwhere(wrong)[0].tolist())
    raise Failure(
        side_by_side(expected=numbers(expected), yours=numbers(actual)),
        expected=f"{expected[cell]:g} at {cell}",
        actual=f"{actual[cell]:g}",
        evidence=Evidence.from_signs(signs),
        grids=Grids(numbers(np.where(where, expected, actual)), numbers(actual)),
    )


def are_route_lengths(field):
    """Tell whether every cell, but for an exit, has a neighbour that holds 1 less."""
    around = [np.roll(walled(field), move, (0, 1))[1:-1, 1:-1] for move in DIRECTIONS.values()]
    return np.isfinite(field).all() and ((field == 0) | (around == field - 1).any(axis=0)).all()


def test_open_room(lab, rng, stored, room_size):
    """Inside an empty room, a cell's distance is the rows plus the columns to the exit."""
    places = [
        ((2, 2), (0, 0)),
        ((3, 3), (0, 1)),
        ((3, 3), (2, 0)),
        ((3, 4), (2, 3)),
        ((1, 2), (0, 1)),
    ]
    places += [(shape, rng.choice(all_cells(shape))) for shape in [room_size, room_size[::-1]] * 3]

    def check(lab, place):
        shape, exit_cell = place
        with calling_distance_field(*empty_room(*place)):
            actual = lab.field(*empty_room(*place))
            expected = stored(f"{shape} with its exit at {exit_cell}", actual)
            gaps = np.abs(np.indices(shape) - np.reshape(exit_cell, (2, 1, 1)))
            mirrored = np.abs(np.indices(shape) - np.reshape(exit_cell[::-1], (2, 1, 1)))
            fields = {
                DISTANCE_FROM_ONE: expected + 1,
                NEGATIVE_DISTANCE: -expected,
                DIAGONAL_DISTANCE: gaps.max(axis=0),
                STRAIGHT_LINE_DISTANCE: np.hypot(*gaps),
                ROWS_AND_COLUMNS_SWAPPED: mirrored.sum(axis=0),
            }
            signs = {cause: np.allclose(actual, field) for cause, field in fields.items()}
            signs[NOT_REACHED] = np.isinf(actual[expected > 0]).any()
            signs[FIRST_ROUTE_KEPT] = (actual >= expected).all() and are_route_lengths(actual)
            expect_field(actual, expected, expected > 0, signs)

    lab.expect_all(check, places, excused=True)


@pytest.fixture
def later_lab(lab, failure_of):
    """The lab for the checks after the open room, which spares them that check's mistake."""
    if not (failure := failure_of("open_room")):
        return lab
    return replace(lab, afresh=True, swaps_exits=failure.cause == ROWS_AND_COLUMNS_SWAPPED)


@pytest.fixture
def expect_rooms(later_lab, stored, passed):
    """Return a function that gives `judge(actual, expected, walls)` each room's field.

    After a mistake in the open room, the fields are read on the student's own scale, such as one
    that counts from 1.
    """

    def expect(rooms, judge, excused):
        counts_right = passed("open_room")

        def check(lab, numbered_room):
            number, room = numbered_room
            with calling_distance_field(*room):
                actual = lab.field(*room)
                expected = stored(f"room {number}", actual)
                judge(actual if counts_right else rescaled(actual, lab), expected, room[0])

        with relying_on(passed, "open_room"):
            later_lab.expect_all(check, list(enumerate(rooms)), excused)

    return expect


def rescaled(field, lab):
    one, two = lab.field(*room_from("G..."))[0, 1:3].tolist()
    if not 1e-6 < abs(two - one) < 1e6:
        raise Blocked("open_room")
    return np.where(np.isfinite(field), 1 + (field - one) / (two - one), field)


@needs(after=["open_room"])
def test_grid_edges(expect_rooms, rng, passed, room_size):
    """A grid can have any height and width, and nothing lies beyond its edge."""
    rooms = [room_from("G..."), room_from("...G"), room_from(*"G..."), room_from(*"...G")]
    if passed("open_room"):
        for height, width in (room_size, room_size[::-1]):
            corners = [(row, column) for row in (0, height - 1) for column in (0, width - 1)]
            inner = rng.sample(all_cells((height, width)), 3)
            rooms += [empty_room((height, width), cell) for cell in corners + inner]

    def judge(actual, expected, walls):
        where = expected > 0
        is_short = (actual < expected)[where].any() and (actual > 0)[where].all()
        expect_field(actual, expected, where, {FIELD_WRAPS: is_short})

    try:
        expect_rooms(rooms, judge, excused=False)
    except Failure as failure:
        if not failure.cause and (failure.status == "failed" or type(failure) is StudentError):
            expect_rooms(rooms, judge, excused=True)
            failure.cause = FIELD_EDGES
        raise


@needs(after=["open_room", "grid_edges"])
def test_exit_is_zero(later_lab, rng, passed, room_size):
    """An exit holds 0, and no other cell does."""
    shape = (room_size[0], room_size[0])
    rooms = [empty_room(shape, cell) for cell in rng.sample(all_cells(shape), 3)]

    def check(lab, room):
        with calling_distance_field(*room):
            field, (exit_cell,) = lab.field(*room), room[1]
            if (found := field[exit_cell]) != 0:
                raise Failure(expected="0 at the exit", actual=f"{found:g}", cause=EXIT_NOT_ZERO)
            if (zeros := np.sum(field == 0)) > 1:
                raise Failure(expected="one cell holds 0", actual=f"{zeros} do")

    with relying_on(passed, "open_room"):
        later_lab.expect_all(check, rooms, excused=not passed("grid_edges"))


@needs(after=["open_room", "grid_edges"])
def test_way_round_walls(expect_rooms, rng, passed, room_size):
    """A route goes round walls, however far that leads from the exit."""
    # These have one route to each cell, so that even a search in the wrong order can pass.
    rooms = [
        room_from(".#G", "..."),
        room_from(".....", ".###.", ".#G#.", ".#..."),
        room_from("...", "##.", "G#.", "..."),
    ]
    if passed("open_room"):
        rooms += [random_room(rng, room_size) for _ in range(ROOMS)]

    def judge(actual, expected, walls):
        where = on_the_way(expected)
        is_short = (actual < expected)[where].any()
        signs = {THROUGH_WALL: is_short and (actual > 0)[where].all(), DETOUR_MISSED: not is_short}
        expect_field(actual, expected, where, signs)

    expect_rooms(rooms, judge, excused=not passed("grid_edges"))


@needs(after=["open_room", "grid_edges", "way_round_walls"])
def test_no_way_out(expect_rooms, rng, passed, room_size):
    """Walls, and cells from which no route leads out, are infinitely far."""
    rooms = [room_from("G.#"), room_from("G.#.."), room_from("G#.", "#..")]
    rooms += [random_room(rng, room_size) for _ in range(ROOMS)]

    def judge(actual, expected, walls):
        expect_field(actual, expected, walls, {WALL_NOT_INFINITE: True})
        expect_field(actual, expected, np.isinf(expected), {CUT_OFF_NOT_INFINITE: True})

    with relying_on(passed, "way_round_walls"):
        expect_rooms(rooms, judge, excused=not passed("grid_edges"))


@needs(after=["open_room", "grid_edges", "exit_is_zero", "way_round_walls"])
def test_nearest_exit(expect_rooms, rng, passed, room_size):
    """With several exits, the nearest one counts."""
    rooms = [room_from("G...G"), room_from("..GG.."), room_from("G...G....G")]
    if passed("open_room") and passed("way_round_walls"):
        rooms += [random_room(rng, room_size, exits=rng.randint(2, 4)) for _ in range(ROOMS)]

    def judge(actual, expected, walls):
        is_longer = (actual >= expected)[on_the_way(expected)].all()
        where = np.isfinite(expected) if passed("exit_is_zero") else on_the_way(expected)
        expect_field(actual, expected, where, {NOT_NEAREST_EXIT: is_longer})

    with relying_on(passed, "exit_is_zero"):
        expect_rooms(rooms, judge, excused=not passed("grid_edges"))


def winding_route(side):
    """Return the cells of a route that runs to and fro through a square, from its exit on."""
    route = []
    for row in range(side):
        columns = range(side) if row % 4 < 2 else range(side - 1, -1, -1)
        route += [(row, column) for column in (columns[-1:] if row % 2 else columns)]
    return route


@needs(after=["open_room", "grid_edges", "way_round_walls"])
def test_long_way(later_lab, rng, passed):
    """A route can be hundreds of moves long."""
    length = CORRIDOR + rng.randrange(20)
    routes = [("a corridor", (1, length), [(0, column) for column in reversed(range(length))])]
    if passed("way_round_walls"):
        routes.append(("a winding corridor", (WINDING, WINDING), winding_route(WINDING)))
    counts_right = passed("open_room")
    lab = replace(later_lab, eased=not passed("grid_edges"))
    for name, shape, route in routes:
        walls = np.ones(shape, bool)
        walls[tuple(np.transpose(route))] = False
        story = f"The grader passed {name} in a grid of {shape}, with its exit at {route[0]}."
        with relying_on(passed, "open_room", "grid_edges"), situation(story):
            field = lab.field(walls, route[:1])
            found = field if counts_right else rescaled(field, lab)
            for distance, cell in enumerate(route[1:], start=1):
                if found[cell] != distance:
                    raise Failure(
                        expected=f"{distance} at {cell}",
                        actual=f"{found[cell]:g}",
                        cause=DISTANCE_CAPPED if distance > WINDING else "",
                    )
