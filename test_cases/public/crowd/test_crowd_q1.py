"""Question 1: the constraints."""

import math

import numpy as np
from calls import NO_OBSTACLES, text
from rows import agents_in, expect_row, expect_rows, normalised
from scenes import lattice_with_pairs, scattered, slanted

from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs

NOT_UNIT = Cause(
    "normal-not-unit", "The normal is not of length 1: the row is scaled, and b is not."
)
PAIR_GAP_ONE_RADIUS = Cause("pair-gap-one-radius", "The gap takes off only one radius.")
PAIR_GAP_BETWEEN_CENTRES = Cause(
    "pair-gap-between-centres", "The gap is taken between centres; it lies between edges."
)
WALL_GAP_FROM_CENTRE = Cause(
    "wall-gap-from-centre", "The gap is taken from the centre; it starts at the edge."
)
GAP_WITHOUT_AGENT_RADIUS = Cause(
    "gap-without-agent-radius", "The gap leaves out the agent's radius."
)
GAP_WITHOUT_OBSTACLE_RADIUS = Cause(
    "gap-without-obstacle-radius", "The gap leaves out the obstacle's radius."
)
OBSTACLE_OF_AGENT_SIZE = Cause(
    "obstacle-of-agent-size", "The obstacle is taken to be of an agent's size."
)
NO_OBSTACLE_VELOCITY = Cause("no-obstacle-velocity", "The obstacle's velocity is left out.")
OBSTACLE_VELOCITY_SIGN = Cause(
    "obstacle-velocity-sign", "The obstacle's velocity has the wrong sign."
)
OBSTACLE_VELOCITY_NOT_PROJECTED = Cause(
    "obstacle-velocity-not-projected",
    "Only the part of the obstacle's velocity along the normal counts.",
)


def sizes(rng):
    """Return a radius and a time step, neither of them the usual one."""
    return rng.choice((0.025, 0.03, 0.035)), rng.choice((0.004, 0.008, 0.02))


def called(function, positions, radius, dt, reach, obstacles=None):
    crowd = text(positions) if len(positions) < 4 else f"<{len(positions)} agents>"
    balls = "" if obstacles is None else f" obstacles={text(obstacles)},"
    return f"The grader called {function}({crowd}, radius={radius},{balls} dt={dt}, reach={reach})."


def test_pair_row(lab, rng, stored):
    """A pair's row says that gap + dt * (its rate of change) is 0 or more."""
    for case in range(3):
        radius, dt = sizes(rng)
        apart = 2 * radius + rng.uniform(0.005, 0.015)
        positions = np.round([(0.4, 0.5), (0.4, 0.5) + apart * slanted(rng)], 3)
        size = math.dist(*positions) - 2 * radius
        wrong_bounds = {
            PAIR_GAP_ONE_RADIUS: -(size + radius) / dt,
            PAIR_GAP_BETWEEN_CENTRES: -(size + 2 * radius) / dt,
            NOT_UNIT: -size / dt / (size + 2 * radius),
        }
        with situation(called("pair_constraints", positions, radius, dt, 0.2)):
            rows = lab.rows("pair_constraints", positions, radius, dt, 0.2)
            expect_row(rows, stored(f"pair {case}", rows)[0], size, dt, wrong_bounds)


@needs("pair_row")
def test_pairs_within_reach(lab, rng, stored):
    """Each pair whose gap is below reach has one row, and no other pair has any."""
    radius, dt = sizes(rng)
    in_line = [(0.3, 0.5), (0.31 + 2 * radius, 0.5), (0.355 + 4 * radius, 0.5)]
    crowd = scattered(rng, 14, radius, side=0.45)
    for positions, reach in ((in_line, 0.0501), (in_line, 0.0401), (crowd, 0.06013)):
        with situation(called("pair_constraints", positions, radius, dt, reach)):
            rows = lab.rows("pair_constraints", positions, radius, dt, reach)
            expect_rows(rows, stored(f"reach {reach}", rows))


@needs("pair_row", after=["pairs_within_reach"])
def test_many_agents(lab, rng, stored, passed):
    """Among 40,000 agents, the close pairs are found in time, and A is sparse."""
    radius, dt, reach = 0.001, 0.0005, 0.0005
    positions, _ = lattice_with_pairs(rng, 200, 20, radius, gap=0.0002)
    too_slow = Cause(
        "all-pairs-or-dense", "Trying every pair, or a dense A, takes too much time or memory."
    )
    with situation(called("pair_constraints", positions, radius, dt, reach)):
        with situation("Only 20 pairs are close.", too_slow, explains=Failure):
            rows = lab.rows("pair_constraints", positions, radius, dt, reach)
        if not lab.was_sparse:
            raise Failure(
                cause=Cause(
                    "dense-constraints", "A is a dense array; it must be a scipy.sparse matrix."
                )
            )
        if len(rows) > 1000:
            raise Failure(expected="20 rows", actual=f"{len(rows)} rows", cause=too_slow)
        with relying_on(passed, "pairs_within_reach"):
            for expected in stored("close pairs", rows):
                size = math.dist(*positions[agents_in(expected)]) - 2 * radius
                expect_row(rows, expected, size, dt, {})


def test_wall_rows(lab, rng, stored):
    """Each agent has a row for each of the four walls that is within reach."""
    radius, dt = sizes(rng)
    size = rng.choice((0.006, 0.007, 0.009))
    near, reach = radius + size, 0.0601
    places = [(near, 0.4), (1 - near, 0.3), (0.6, near), (0.7, 1 - near)]
    for wall, place in zip(("left", "right", "bottom", "top"), places, strict=True):
        no_radius = {WALL_GAP_FROM_CENTRE: -near / dt}
        with situation(called("wall_constraints", [place], radius, dt, reach)):
            rows = lab.rows("wall_constraints", [place], radius, dt, reach)
            with situation(
                "It is near one wall.", "" if rows else Cause("wall-missed", "A wall is left out.")
            ):
                expect_row(rows, stored(wall, rows)[0], size, dt, no_radius, f"the {wall} wall")
    in_corner = [(0.5, 0.5), (1 - near, radius + 0.05), (radius + 0.07, 0.4)]
    for positions in (in_corner, scattered(rng, 20, radius)):
        with situation(called("wall_constraints", positions, radius, dt, reach)):
            rows = lab.rows("wall_constraints", positions, radius, dt, reach)
            expect_rows(rows, stored(f"{len(positions)} agents", rows), "a wall")


def test_obstacle_rows(lab, rng, stored):
    """Each agent has a row for each obstacle that is within reach."""
    radius, dt = sizes(rng)
    ball = rng.choice((0.08, 0.11, 0.13))
    obstacles = np.array([(0.6, 0.4, ball, 0, 0)])
    positions = np.round([(0.6, 0.4) + (ball + radius + 0.01) * slanted(rng)], 3)
    size = math.dist(positions[0], (0.6, 0.4)) - ball - radius
    wrong_bounds = {
        GAP_WITHOUT_AGENT_RADIUS: -(size + radius) / dt,
        GAP_WITHOUT_OBSTACLE_RADIUS: -(size + ball) / dt,
        OBSTACLE_OF_AGENT_SIZE: -(size + ball - radius) / dt,
        NOT_UNIT: -size / dt / (size + ball + radius),
    }
    with situation(called("obstacle_constraints", positions, radius, dt, 0.3, obstacles)):
        rows = lab.rows("obstacle_constraints", positions, radius, obstacles, dt, 0.3)
        expect_row(rows, stored("one agent", rows)[0], size, dt, wrong_bounds, "the obstacle")
    _expect_crowd_rows(lab, rng, stored, speed=0)


@needs("obstacle_rows")
def test_moving_obstacles(lab, rng, stored):
    """A gap also changes as its obstacle moves."""
    radius, dt = sizes(rng)
    outward = slanted(rng)
    positions = np.round([(0.5, 0.5) + (0.11 + radius) * outward], 3)
    velocity = np.round(0.8 * outward + 0.5 * outward[::-1] * (1, -1), 2)
    obstacles = np.array([(0.5, 0.5, 0.1, *velocity)])
    size = math.dist(positions[0], (0.5, 0.5)) - 0.1 - radius
    with situation(called("obstacle_constraints", positions, radius, dt, 0.3, obstacles)):
        rows = lab.rows("obstacle_constraints", positions, radius, obstacles, dt, 0.3)
        (expected,) = stored("one agent", rows)
        still, moving = -size / dt, normalised(expected)[1]
        wrong_bounds = {
            NO_OBSTACLE_VELOCITY: still,
            OBSTACLE_VELOCITY_SIGN: 2 * still - moving,
            OBSTACLE_VELOCITY_NOT_PROJECTED: (still + np.hypot(*velocity)),
        }
        expect_row(rows, expected, size, dt, wrong_bounds, "the obstacle")
    _expect_crowd_rows(lab, rng, stored, speed=1)


@needs("pair_row", after=["wall_rows", "obstacle_rows"])
def test_nothing_in_reach(lab, passed):
    """With no gap in reach, A has no rows and still 2n columns."""
    far_ball = np.array([(0.8, 0.2, 0.05, 0, 0)])
    for positions in ([(0.5, 0.5)], [(0.3, 0.5), (0.6, 0.7)]):
        for function, obstacles in (
            ("pair_constraints", None),
            ("wall_constraints", None),
            ("obstacle_constraints", far_ball),
            ("obstacle_constraints", NO_OBSTACLES),
        ):
            balls = [] if obstacles is None else [obstacles]
            call = called(function, positions, 0.02, 0.01, 0.04, obstacles)
            with (
                relying_on(passed, "wall_rows", "obstacle_rows"),
                situation(
                    call,
                    Cause(
                        "no-contacts-unhandled", "The case of no contacts at all is not handled."
                    ),
                ),
            ):
                rows = lab.rows(function, positions, 0.02, *balls, 0.01, 0.04)
                if rows:
                    raise Failure(expected="no rows", actual=f"{len(rows)} rows")


def _expect_crowd_rows(lab, rng, stored, speed):
    radius, dt = sizes(rng)
    balls = ((0.2, 0.2, 0.07), (0.42, 0.25, 0.1), (0.3, 0.45, 0.05))
    obstacles = np.array([(*ball, *np.round(speed * slanted(rng), 2)) for ball in balls])
    positions, reach = scattered(rng, 14, radius, obstacles, side=0.6), 0.08013
    with situation(called("obstacle_constraints", positions, radius, dt, reach, obstacles)):
        rows = lab.rows("obstacle_constraints", positions, radius, obstacles, dt, reach)
        expect_rows(rows, stored("crowd", rows), "an obstacle")
