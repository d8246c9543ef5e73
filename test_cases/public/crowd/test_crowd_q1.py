"""Question 1: the constraints."""

import math
from itertools import product

import numpy as np
from calls import NO_OBSTACLES, blaming_size, text
from rows import agents_in, expect_row, expect_rows, normalised
from scenes import lattice_with_pairs, scattered, slanted

from autograder.expect import expect_all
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
WALL_MISSED = Cause("wall-missed", "A wall is left out.")
TOO_SLOW = Cause(
    "all-pairs-or-dense", "Trying every pair, or a dense A, takes too much time or memory."
)
DENSE = Cause("dense-constraints", "A is a dense array; it must be a scipy.sparse matrix.")
NO_CONTACTS = Cause("no-contacts-unhandled", "The case of no contacts at all is not handled.")

WITHIN_REACH = ["pairs_within_reach", "walls_within_reach", "obstacles_within_reach"]
BALLS = ((0.2, 0.2, 0.07), (0.42, 0.25, 0.1), (0.3, 0.45, 0.05))
EXACT_RADIUS = 1 / 32  # with it, a gap can be exactly 0
TOUCHING = (0, -1e-9, -2e-9)  # the gaps that steps leave


def sizes(rng):
    """Return a radius and a time step, neither of them the usual one."""
    return rng.choice((0.025, 0.03, 0.035)), rng.choice((0.004, 0.008, 0.02))


def called(function, positions, radius, dt, reach, obstacles=None):
    crowd = text(positions) if len(positions) < 4 else f"<{len(positions)} agents>"
    balls = "" if obstacles is None else f" obstacles={text(obstacles)},"
    return f"The grader called {function}({crowd}, radius={radius},{balls} dt={dt}, reach={reach})."


def test_pair_row(lab, rng, stored):
    """A pair's row says that gap + dt * (its rate of change) is 0 or more."""

    def check(case):
        radius, dt = sizes(rng)
        apart = 2 * radius + rng.uniform(0.005, 0.015)
        pair = np.round([(0.4, 0.5), (0.4, 0.5) + apart * slanted(rng)], 3)
        positions = np.insert(pair, case, (0.9, 0.1), axis=0)
        size = math.dist(*pair) - 2 * radius
        wrong_bounds = {
            PAIR_GAP_ONE_RADIUS: -(size + radius) / dt,
            PAIR_GAP_BETWEEN_CENTRES: -(size + 2 * radius) / dt,
            NOT_UNIT: -size / dt / (size + 2 * radius),
        }
        with situation(called("pair_constraints", positions, radius, dt, 0.2)):
            rows = lab.rows("pair_constraints", positions, radius, dt, 0.2)
            expect_row(rows, stored(f"pair {case}", rows)[0], size, dt, wrong_bounds)

    expect_all(check, (2, 0, 1))


def expect_rows_within_reach(lab, stored, function, other, dt, cases):
    """Each case holds the positions, the radius and the reach, and then any obstacles."""

    def check(number):
        positions, radius, reach, *obstacles = cases[number]
        with situation(called(function, positions, radius, dt, reach, *obstacles)):
            rows = lab.rows(function, positions, radius, *obstacles, dt, reach)
            expect_rows(rows, stored(f"case {number}", rows), other)

    expect_all(check, range(len(cases)))


@needs("pair_row")
def test_pairs_within_reach(lab, rng, stored):
    """Each pair whose gap is below reach has one row, and no other pair has any."""
    radius, dt = sizes(rng)
    in_line = [(0.3, 0.5), (0.31 + 2 * radius, 0.5), (0.355 + 4 * radius, 0.5)]
    cases = [(in_line, radius, 0.0501), (in_line, radius, 0.0401)]
    cases += [(scattered(rng, 14, radius, side=0.45), radius, 0.06013) for _ in range(2)]
    for gap in TOUCHING:
        cases.append(([(0.5, 0.25), (0.5, 0.25 + 2 * EXACT_RADIUS + gap)], EXACT_RADIUS, 0.1))
    expect_rows_within_reach(lab, stored, "pair_constraints", "", dt, cases)


@needs("pair_row", after=["pairs_within_reach"])
def test_many_agents(lab, rng, stored, passed):
    """Among 40,000 agents, the close pairs are found in time, and A is sparse."""
    radius, dt, reach = 0.001, 0.0005, 0.0023  # enough even if it is taken between centres
    positions, _ = lattice_with_pairs(rng, 200, 20, radius, gap=0.0002)
    with situation(called("pair_constraints", positions, radius, dt, reach)):
        with blaming_size(TOO_SLOW):
            rows = lab.rows("pair_constraints", positions, radius, dt, reach)
        if not lab.was_sparse:
            raise Failure(cause=DENSE)
        with relying_on(passed, "pairs_within_reach"):
            if len(rows) > 1000:
                raise Failure(expected="20 rows", actual=f"{len(rows)} rows")
            for expected in stored("close pairs", rows):
                size = math.dist(*positions[agents_in(expected)]) - 2 * radius
                expect_row(rows, expected, size, dt, {})


def test_wall_rows(lab, rng, stored):
    """A row for a wall says that gap + dt * (its rate of change) is 0 or more."""

    def check(case):
        wall, others = case
        radius, dt = sizes(rng)
        size = rng.choice((0.006, 0.007, 0.009))
        near = radius + size
        places = {"left": (near, 0.4), "right": (1 - near, 0.3)}
        places |= {"bottom": (0.6, near), "top": (0.7, 1 - near)}
        positions = [*others, places[wall]]
        with situation(called("wall_constraints", positions, radius, dt, 0.2)):
            rows = lab.rows("wall_constraints", positions, radius, dt, 0.2)
            expected = stored(f"{wall}, agent {len(others)}", rows)[0]
            if not rows:
                raise Failure(
                    expected=f"a row for the {wall} wall", actual="no rows", cause=WALL_MISSED
                )
            no_radius = {WALL_GAP_FROM_CENTRE: -near / dt}
            expect_row(rows, expected, size, dt, no_radius, f"the {wall} wall")

    expect_all(check, product(("left", "right", "bottom", "top"), ([], [(0.5, 0.5)])))


@needs("wall_rows")
def test_walls_within_reach(lab, rng, stored):
    """Each agent has one row for each of the four walls that is within reach, and no other."""
    radius, dt = sizes(rng)
    near, reach = radius + 0.007, 0.0601
    cases = [
        ([(0.5, 0.5), (1 - near, radius + 0.05), (radius + 0.07, 0.4)], radius, reach),
        ([(near, near), (1 - radius - 0.055, 1 - near), (0.4, 0.93 - radius)], radius, reach),
        (scattered(rng, 20, radius), radius, reach),
        ([(0.45, 0.4), (0.6, 0.55)], radius, 0.7),
    ]
    for gap in TOUCHING:
        edge = EXACT_RADIUS + gap
        places = [(edge, 0.5), (1 - edge, 0.5), (0.5, edge), (0.5, 1 - edge)]
        cases.append((places, EXACT_RADIUS, reach))
    expect_rows_within_reach(lab, stored, "wall_constraints", "a wall", dt, cases)


def test_obstacle_rows(lab, rng, stored):
    """A row for an obstacle says that gap + dt * (its rate of change) is 0 or more."""

    def check(case):
        ball, others = case
        radius, dt = sizes(rng)
        obstacles = np.array([(0.6, 0.4, ball, 0, 0)])
        place = np.round((0.6, 0.4) + (ball + radius + 0.01) * slanted(rng), 3)
        positions, size = [*others, place], math.dist(place, (0.6, 0.4)) - ball - radius
        wrong_bounds = {
            GAP_WITHOUT_AGENT_RADIUS: -(size + radius) / dt,
            GAP_WITHOUT_OBSTACLE_RADIUS: -(size + ball) / dt,
            OBSTACLE_OF_AGENT_SIZE: -(size + ball - radius) / dt,
            NOT_UNIT: -size / dt / (size + ball + radius),
        }
        with situation(called("obstacle_constraints", positions, radius, dt, 0.3, obstacles)):
            rows = lab.rows("obstacle_constraints", positions, radius, obstacles, dt, 0.3)
            expect_row(
                rows, stored(f"ball {ball}", rows)[0], size, dt, wrong_bounds, "the obstacle"
            )

    expect_all(check, [(0.08, []), (0.11, [(0.1, 0.9)]), (0.13, [])])


@needs("obstacle_rows")
def test_obstacles_within_reach(lab, rng, stored):
    """Each agent has one row for each obstacle that is within reach, and no other."""
    radius, dt = sizes(rng)
    obstacles, reach = np.array([(*ball, 0, 0) for ball in BALLS]), 0.08013
    between_two = [(0.25, 0.33)]
    cases = [(between_two, radius, reach, obstacles), (between_two, radius, 0.3, obstacles)]
    for _ in range(2):
        cases.append((scattered(rng, 14, radius, obstacles, side=0.6), radius, reach, obstacles))
    for gap in TOUCHING:
        place, ball = (0.625 + EXACT_RADIUS + gap, 0.5), np.array([(0.5, 0.5, 0.125, 0, 0)])
        cases.append(([place], EXACT_RADIUS, 0.2, ball))
    expect_rows_within_reach(lab, stored, "obstacle_constraints", "an obstacle", dt, cases)


@needs("obstacle_rows", after=["obstacles_within_reach"])
def test_moving_obstacles(lab, rng, stored, passed):
    """A gap also changes as its obstacle moves."""
    radius, dt = sizes(rng)

    def check(speed):
        outward = slanted(rng)
        positions = np.round([(0.5, 0.5) + (0.11 + radius) * outward], 3)
        velocity = np.round(speed * outward + 0.5 * outward[::-1] * (1, -1), 2)
        obstacles = np.array([(0.5, 0.5, 0.1, *velocity)])
        size = math.dist(positions[0], (0.5, 0.5)) - 0.1 - radius
        with situation(called("obstacle_constraints", positions, radius, dt, 0.3, obstacles)):
            rows = lab.rows("obstacle_constraints", positions, radius, obstacles, dt, 0.3)
            expected = stored(f"speed {speed}", rows)[0]
            still, moving = -size / dt, normalised(expected)[1]
            wrong_bounds = {
                NO_OBSTACLE_VELOCITY: still,
                OBSTACLE_VELOCITY_SIGN: 2 * still - moving,
                OBSTACLE_VELOCITY_NOT_PROJECTED: (still + np.hypot(*velocity)),
            }
            expect_row(rows, expected, size, dt, wrong_bounds, "the obstacle")

    expect_all(check, (0.8, 1.3, -0.6))
    if passed("obstacles_within_reach"):
        obstacles = np.array([(*ball, *np.round(slanted(rng), 2)) for ball in BALLS])
        crowd = scattered(rng, 14, radius, obstacles, side=0.6), radius, 0.08013, obstacles
        expect_rows_within_reach(lab, stored, "obstacle_constraints", "an obstacle", dt, [crowd])


# That a function returns no rows says nothing, unless it returns the right ones elsewhere.
@needs("pair_row", "wall_rows", "obstacle_rows", after=WITHIN_REACH)
def test_nothing_in_reach(lab, passed):
    """With no gap in reach, A has no rows and still 2n columns."""
    far_ball = np.array([(0.8, 0.2, 0.05, 0, 0)])
    calls = [
        ("pair_constraints", "pairs_within_reach", []),
        ("wall_constraints", "walls_within_reach", []),
        ("obstacle_constraints", "obstacles_within_reach", [far_ball]),
        ("obstacle_constraints", "obstacles_within_reach", [NO_OBSTACLES]),
    ]
    for positions in ([(0.5, 0.5)], [(0.3, 0.5), (0.6, 0.7)]):
        for function, reach_rule, obstacles in calls:
            with situation(called(function, positions, 0.02, 0.01, 0.04, *obstacles), NO_CONTACTS):
                rows = lab.rows(function, positions, 0.02, *obstacles, 0.01, 0.04)
                with relying_on(passed, reach_rule):
                    if rows:
                        raise Failure(expected="no rows", actual=f"{len(rows)} rows")
