"""Question 3: the whole step."""

import math

import numpy as np
from calls import NO_OBSTACLES, agree, text
from scenes import lattice_with_pairs, scattered, slanted, unit
from test_crowd_q2 import expect_velocities

from autograder.expect import array
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs

MISSED = Cause(
    "step-not-rechecked",
    "A gap that was out of reach closed within the step. Check the answer, and solve again.",
)
BOTH_SIDES = Cause(
    "reach-counts-one-side",
    "The gap was out of reach, and closed: it shrinks by the speeds of both its sides.",
)
CAPPED = Cause(
    "speed-capped", "Is a speed capped or scaled? Only the projection may change a velocity."
)
POSITIONS_FOR_VELOCITIES = Cause(
    "positions-for-velocities", "The step returns the new positions, not the velocities."
)
VELOCITIES_NOT_PROJECTED = Cause(
    "velocities-not-projected", "The desired velocities come back unchanged."
)
WEIGHTS_NOT_PASSED = Cause("weights-not-passed", "The weights are not passed on.")
FORCES_FOR_PRESSURES = Cause(
    "forces-for-pressures", "These are the contacts' forces, not the agents' pressures."
)


def rows_are_right(passed, *more):
    return relying_on(passed, "pairs_within_reach", "wall_rows", "obstacle_rows", *more)


def least_gap(positions, radius, obstacles=NO_OBSTACLES):
    apart = np.linalg.norm(positions[:, None] - positions, axis=2) + np.eye(len(positions))
    to_balls = np.linalg.norm(positions[:, None] - obstacles[:, :2], axis=2) - obstacles[:, 2]
    to_walls = np.minimum(positions, 1 - positions)
    return min(apart.min() - radius, to_balls.min(initial=1), to_walls.min()) - radius


def expect_no_overlap(positions, radius, obstacles=NO_OBSTACLES, cause=""):
    if (overlap := -least_gap(positions, radius, obstacles) / radius) > 1e-6:
        raise Failure(
            expected="no overlap after the step, beyond a millionth of a radius",
            actual=f"an overlap of {overlap:.3g} radii",
            cause=cause,
        )


@needs(
    "pair_row",
    "nearest_velocities",
    after=[
        "pairs_within_reach",
        "wall_rows",
        "obstacle_rows",
        "moving_obstacles",
        "nothing_in_reach",
        "weights",
    ],
)
def test_known_answers(step, rng, passed):
    """The step gives the answers that can be worked out by hand."""
    radius, dt = rng.choice((0.02, 0.025)), rng.choice((0.01, 0.005))
    count, along, start = rng.randint(3, 5), slanted(rng), np.array([0.5, 0.45])

    def expect(story, positions, desired, expected, cause="", **more):
        positions, desired = np.array(positions), np.array(desired, dtype=float)
        with situation(f"{story} The radius is {radius} and dt is {dt}."):
            velocities, _ = step(positions, desired, radius, dt, **more)
            mistakes = {
                POSITIONS_FOR_VELOCITIES: positions + dt * expected,
                cause or VELOCITIES_NOT_PROJECTED: desired,
            }
            if "weights" in more:
                mistakes[WEIGHTS_NOT_PASSED] = desired.mean(axis=0)
            expect_velocities(velocities, np.broadcast_to(expected, desired.shape), mistakes)

    with rows_are_right(passed):
        expect(f"An agent alone wants {text(along)}.", [start], [along], along)
        expect(
            f"{count} agents touch in a line, and only the rear one wants to walk, along it.",
            [start + 2 * radius * k * along for k in range(count)],
            [along, *np.zeros((count - 1, 2))],
            along / count,
        )
        expect(
            f"Agent 0 wants (1, 0), and agent 1 stands idle {text(0.4 * dt)} ahead of it.",
            [start, start + np.array([2 * radius + 0.4 * dt, 0])],
            [(1, 0), (0, 0)],
            np.array([(0.7, 0), (0.3, 0)]),
            Cause("reach-too-short", "A gap that closes within the step is out of reach."),
        )
        expect(
            "An agent touches the bottom wall, and wants (0.6, -0.8).",
            [(0.3, radius)],
            [(0.6, -0.8)],
            np.array([0.6, 0]),
            Cause("step-without-walls", "The walls are left out of the step."),
        )
        expect(
            "An agent wants (1, 0), and touches an obstacle whose normal there is (-1, 1) / √2.",
            [start + (0.1 + radius) * unit(0.75 * math.pi)],
            [(1, 0)],
            np.array([0.5, 0.5]),
            Cause("step-without-obstacles", "The obstacles are left out of the step."),
            obstacles=np.array([(*start, 0.1, 0, 0)]),
        )
        if passed("moving_obstacles"):
            expect(
                f"An idle agent touches an obstacle that comes straight at it with {text(along)}.",
                [start + (0.1 + radius) * along],
                [(0, 0)],
                along,
                obstacles=np.array([(*start, 0.1, *along)]),
            )
        if passed("weights"):
            expect(
                "Agent 0, of weight 3, wants (1, 0), and touches an idle agent of weight 1 ahead.",
                [start, start + np.array([2 * radius, 0])],
                [(1, 0), (0, 0)],
                np.array([0.75, 0]),
                weights=np.array([3.0, 1.0]),
            )


@needs("known_answers")
def test_packed_crowd(step, rng, stored, passed):
    """In a packed corner, the step is the projection onto all the constraints at once."""
    radius, dt, obstacles = 0.03, 0.03, np.array([(0.17, 0.15, 0.05, 0, 0)])
    positions = scattered(rng, 18, radius, obstacles, side=0.4)
    desired = np.array([unit(rng.uniform(3.2, 4.7)) for _ in positions])
    together = Cause(
        "separate-projections",
        "Pairs, walls and obstacles must go into one projection, not one after another.",
    )
    with (
        rows_are_right(passed),
        situation("18 agents press into a corner, round an obstacle.", together),
    ):
        velocities, _ = step(positions, desired, radius, dt, obstacles=obstacles)
        expect_velocities(velocities, stored("packed", velocities), {})
        expect_no_overlap(positions + dt * velocities, radius, obstacles)


@needs("known_answers", "forces", "pressures")
def test_step_pressures(step, rng, passed):
    """The step also returns the pressure on each agent."""
    count = rng.randint(3, 5)
    positions = [(0.02 + 0.04 * k, 0.4) for k in range(count)]
    # The contact in front of agent k holds back everyone from k on.
    expected = [2 * (count - k) - 1 for k in range(count)]
    story = f"{count} agents touch in a line from the left wall, and all want (-1, 0)."
    with rows_are_right(passed), situation(story):
        _, pressures = step(positions, [(-1, 0)] * count, 0.02, 0.01)
        pressures = array(pressures, (count,), "The array of pressures")
        if not agree(pressures, expected):
            are_forces = agree(np.sort(pressures), np.arange(1, count + 1))
            raise Failure(
                expected=text(expected),
                actual=text(pressures.round(4)),
                cause=FORCES_FOR_PRESSURES if are_forces else "",
            )


@needs("known_answers")
def test_no_contact_is_missed(step, rng, passed):
    """Even an agent who is flung across many radii in one step runs into nothing."""
    radius = dt = rng.choice((0.004, 0.005))
    far = rng.uniform(17, 20) * radius
    if passed("weights"):
        story = "Two heavy agents of speed 1 squeeze out a third at about 30 times that speed"
        jaw = 2 * radius * unit(math.pi / 2 + 0.03)
        places, desired = np.array([(0, 0), jaw, jaw * (1, -1)]), [(0, 0), (0, -1), (0, 1)]
        weights = [1, 1e4, 1e4]
    else:
        story, places, desired, weights = "An agent wants (30, 0)", np.zeros((1, 2)), [(30, 0)], [1]

    def expect_clear(story, positions, desired, weights, obstacles=NO_OBSTACLES):
        with (
            rows_are_right(passed),
            situation(f"{story}, {far / radius:.0f} radii away. dt is one radius."),
        ):
            velocities, _ = step(positions, desired, radius, dt, weights, obstacles)
            moved = obstacles + np.pad(dt * obstacles[:, 3:], ((0, 0), (0, 3)))
            ahead = positions + dt * velocities
            # An agent may also jump clean through, so the whole of its way is looked at.
            for share in np.linspace(0, 1, 41)[1:]:
                between = positions + share * (ahead - positions)
                expect_no_overlap(between, radius, obstacles + share * (moved - obstacles), MISSED)

    centre = np.array([0.5, 0.5])
    idle = [*(centre + places), (0.5 + far + 2 * radius, 0.5)]
    expect_clear(f"{story}, towards another", np.array(idle), [*desired, (0, 0)], [*weights, 1])
    by_wall = places + np.array([1 - radius - far, 0.5])
    expect_clear(f"{story}, towards a wall", by_wall, desired, weights)
    ball = np.array([(0.6 + radius + far, 0.5, 0.1, 0, 0)])
    expect_clear(f"{story}, towards an obstacle", centre + places, desired, weights, ball)
    if passed("moving_obstacles"):
        ball[0, 3] = -30
        story = "An obstacle of speed 30 comes at an idle agent"
        expect_clear(story, np.array([centre]), [(0, 0)], [1], ball)


@needs("known_answers")
def test_head_on(step, rng, passed):
    """At any speed, a gap that closes from both sides gets the answer that its row would give."""
    radius = dt = rng.choice((0.004, 0.005))
    along, start = unit(math.pi / 4 + rng.randrange(4) * math.pi / 2), np.array([0.45, 0.45])

    def expect(story, positions, desired, expected, obstacles=NO_OBSTACLES):
        with rows_are_right(passed), situation(f"{story} The radius and dt are {dt}.", CAPPED):
            velocities, _ = step(np.array(positions), desired, radius, dt, obstacles=obstacles)
            expect_velocities(velocities, expected, {BOTH_SIDES: desired})

    # The reach is the student's choice, so the gaps grow slowly enough for one to lie just past it.
    for closing in np.geomspace(1, 30, 40):
        gap, excess = 0.97 * closing * dt, 0.03 * closing
        story = f"Two agents, {text(gap)} apart, each want {text(closing / 2)} towards the other."
        desired = np.array([along, -along]) * closing / 2
        expect(story, [start, start + (gap + 2 * radius) * along], desired, 0.97 * desired)
        for share in (0.42, 0.58) if passed("moving_obstacles") else ():
            own, other = share * closing, (1 - share) * closing
            ball = np.array([(*(start + (gap + radius + 0.05) * along), 0.05, *(-other * along))])
            story = (
                f"An agent wants {text(own)} towards an obstacle, which is {text(gap)} away\n"
                f"and comes to meet it at {text(other)}."
            )
            expect(
                story, [start], np.array([own * along]), np.array([(own - excess) * along]), ball
            )


@needs("known_answers", "many_agents", after=["head_on"])
def test_large_step(step, rng, passed):
    """A step of 4,900 agents, of whom few are close, is taken in time."""
    radius, dt = 0.002, 0.001
    positions, couples = lattice_with_pairs(rng, 70, 10, radius, gap=0.4 * dt)
    desired, expected = np.zeros((2, *positions.shape))
    for i, j in couples:
        desired[i] = (positions[j] - positions[i]) / math.dist(positions[i], positions[j])
        expected[i], expected[j] = 0.7 * desired[i], 0.3 * desired[i]
    if passed("head_on"):  # one agent walks in the open, so fast that a short reach is widened
        alone = min(set(range(0, len(positions), 2)) - {i for i, _ in couples})
        desired[alone] = expected[alone] = (2.2, 0)
    with rows_are_right(passed):
        with situation(
            "The grader took a step of 4,900 agents.",
            Cause("reach-too-long", "The reach is far too long."),
            explains=Failure,
        ):
            velocities, _ = step(positions, desired, radius, dt)
        expect_velocities(velocities, expected, {})


@needs("packed_crowd", after=["no_contact_is_missed"])
def test_crowd_leaves(step, lattice, stored, passed):
    """Step after step, a crowd leaves the room without overlap, and on time."""
    positions, steps, radius, dt = np.array(lattice), 0, 0.02, 0.01
    story = f"{len(lattice)} agents walk to an exit of radius 0.1 at (1, 0.5)."
    with rows_are_right(passed, "no_contact_is_missed"), situation(story):
        while len(positions) and steps < 120:
            to_exit = (1, 0.5) - positions
            desired = to_exit / np.linalg.norm(to_exit, axis=1, keepdims=True)
            steps += 1
            with situation(f"At step {steps}, {len(positions)} are inside."):
                positions = positions + dt * step(positions, desired, radius, dt)[0]
                expect_no_overlap(positions, radius)
            positions = positions[np.linalg.norm(positions - (1, 0.5), axis=1) > 0.1]
        if abs(steps - (expected := stored("steps", steps))) > 2:
            raise Failure(
                expected=f"all have left after {expected} steps, give or take 2",
                actual=f"{len(positions)} are inside after {steps} steps",
            )
