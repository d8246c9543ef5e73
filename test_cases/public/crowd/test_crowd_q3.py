"""Question 3: the whole step."""

import math
from functools import partial

import numpy as np
from calls import NO_OBSTACLES, agree, blaming_size, evidence_from, expect_velocities, text
from scenes import HAIR, lattice_with_pairs, scattered, slanted, unit
from stepping import (
    MOTION,
    OBSTACLES,
    PAIRS,
    ROW_RULES,
    SEVERAL_CONTACTS,
    WALLS,
    WEIGHTS,
    Scene,
    Stepper,
)

from autograder.expect import array, expect_all
from autograder.failures import Blocked, Cause, Failure, relying_on, situation
from autograder.prerequisites import needs

MISSED = Cause(
    "step-not-rechecked",
    "A gap that had no row closed within the step. Solve again until the answer's speeds fit the"
    " reach, and count walls and moving obstacles too.",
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
REACH_TOO_SHORT = Cause("reach-too-short", "A gap that closes within the step is out of reach.")
WITHOUT_WALLS = Cause("step-without-walls", "The walls are left out of the step.")
WITHOUT_OBSTACLES = Cause("step-without-obstacles", "The obstacles are left out of the step.")
WEIGHTS_NOT_PASSED = Cause("weights-not-passed", "The weights are not passed on.")
SEPARATE_PROJECTIONS = Cause(
    "separate-projections",
    "Pairs, walls and obstacles must go into one projection, not one after another.",
)
FORCES_FOR_PRESSURES = Cause(
    "forces-for-pressures", "These are the contacts' forces, not the agents' pressures."
)
TOO_LARGE = Cause(
    "reach-too-long",
    "Something grows too fast with the crowd: a dense matrix, or a reach that is far too long.",
)

MIDDLE = np.array([0.5, 0.45])
EVERYTHING = (PAIRS, WALLS, OBSTACLES, SEVERAL_CONTACTS)
EARLIER = (*ROW_RULES, SEVERAL_CONTACTS)

pytestmark = needs(after=[*EARLIER, MOTION, "nothing_in_reach", WEIGHTS, "untouched_agents"])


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


def in_scene(stepper, scene):
    return situation(f"{scene.story}\nThe radius is {stepper.radius} and dt is {stepper.dt}.")


def expect_answer(stepper, scene):
    expected = np.broadcast_to(scene.expected, np.shape(scene.positions))
    moved = {POSITIONS_FOR_VELOCITIES: scene.positions + stepper.dt * expected}
    with in_scene(stepper, scene):
        expect_velocities(stepper.take(scene)[0], expected, moved | (scene.mistakes or {}))


def expect_answers(stepper, scenes):
    expect_all(partial(expect_answer, stepper), stepper.usable(scenes))


def line(count, radius, along, gap=HAIR, start=MIDDLE):
    return np.array([start + (2 * radius + gap) * k * along for k in range(count)])


def ball(centre, velocity=(0, 0), size=0.1):
    return np.array([(*centre, size, *velocity)])


def test_free_step(lab, rng, passed):
    """With nothing in reach, every agent keeps its desired velocity."""
    alone, both = [slanted(rng)], [slanted(rng), slanted(rng)]
    apart = [(0.3, 0.5), (0.6, 0.7)]
    scenes = [
        Scene(f"An agent alone wants {text(alone[0])}.", (), [MIDDLE], alone, alone),
        Scene(f"Two agents far apart want {text(both)}.", (), apart, both, both),
    ]
    with relying_on(passed, *EARLIER, "nothing_in_reach"):
        expect_answers(Stepper(lab, passed, 0.02, 0.01, may_add_bystanders=False), scenes)


def pair_scenes(rng, radius, dt):
    for count in (2, rng.randint(3, 5), 2):
        along = slanted(rng)
        desired = np.array([along, *np.zeros((count - 1, 2))])
        yield Scene(
            f"{count} agents touch in a line, and only the rear one wants to walk, along it.",
            (PAIRS,) if count == 2 else (PAIRS, SEVERAL_CONTACTS),
            line(count, radius, along),
            desired,
            along / count,
            {VELOCITIES_NOT_PROJECTED: desired},
        )
    for share in (0.4, 0.8):
        yield Scene(
            f"Agent 0 wants (1, 0), and agent 1 stands idle {text(share * dt)} ahead of it.",
            (PAIRS,),
            line(2, radius, unit(0), share * dt),
            [(1, 0), (0, 0)],
            [((1 + share) / 2, 0), ((1 - share) / 2, 0)],
            {REACH_TOO_SHORT: [(1, 0), (0, 0)]},
        )
    for weight in (3, 9):
        yield Scene(
            f"Agent 0, of weight {weight}, wants (1, 0), and touches an idle agent of weight 1.",
            (PAIRS, WEIGHTS),
            line(2, radius, unit(0)),
            [(1, 0), (0, 0)],
            (weight / (weight + 1), 0),
            {WEIGHTS_NOT_PASSED: (0.5, 0)},
            weights=[weight, 1],
        )


def lone_scenes(rng, radius, dt):
    for speed in (0, 0.3):
        gap = speed * dt + HAIR
        yield Scene(
            f"An agent is {text(gap)} from the bottom wall, and wants (0.6, -0.8).",
            (WALLS,),
            [(0.3, radius + gap)],
            [(0.6, -0.8)],
            (0.6, -speed),
            {WITHOUT_WALLS: (0.6, -0.8)},
        )
        normal = unit(0.75 * math.pi)
        yield Scene(
            f"An agent wants (1, 0), and is {text(gap)} from an obstacle whose normal there is"
            " (-1, 1) / √2.",
            (OBSTACLES,),
            [MIDDLE + (0.1 + radius + gap) * normal],
            [(1, 0)],
            (0.5, 0.5) - speed * normal,
            {WITHOUT_OBSTACLES: (1, 0)},
            obstacles=ball(MIDDLE),
        )
    along = slanted(rng)
    yield Scene(
        f"An idle agent touches an obstacle that comes straight at it with {text(along)}.",
        (OBSTACLES, MOTION),
        [MIDDLE + (0.1 + radius + HAIR) * along],
        [(0, 0)],
        along,
        obstacles=ball(MIDDLE, along),
    )


@needs(after=["free_step"])
def test_known_answers(lab, rng, passed):
    """The step joins the rows and the projection, in cases that can be worked out by hand."""
    radius, dt = rng.choice((0.02, 0.025)), rng.choice((0.01, 0.005))
    scenes = [*pair_scenes(rng, radius, dt), *lone_scenes(rng, radius, dt)]
    with relying_on(passed, *EARLIER):
        expect_answers(Stepper(lab, passed, radius, dt), scenes)


@needs(after=["known_answers"])
def test_packed_crowd(lab, rng, stored, passed):
    """In a packed corner, the step is the projection onto all the constraints at once."""
    radius, obstacles = 0.03, ball((0.17, 0.15), size=0.05)
    stepper = Stepper(lab, passed, radius, dt=0.03)
    pinned = [
        Scene(
            f"Agent 1 wants ({-speed}, 0), and presses the idle agent 0 against {name}.",
            EVERYTHING,
            line(2, radius, unit(0), start=(edge + radius + HAIR, 0.5)),
            [(0, 0), (-speed, 0)],
            (0, 0),
            {SEPARATE_PROJECTIONS: [[(x, 0), (-speed / 2, 0)] for x in (0, -speed / 2)]},
            obstacles=balls,
        )
        for name, edge, balls in (("a wall", 0, obstacles), ("an obstacle", 0.4, ball((0.3, 0.5))))
        for speed in (1, 0.6)
    ]
    positions = scattered(rng, 18, radius, obstacles, side=0.4)
    desired = [unit(rng.uniform(3.2, 4.7)) for _ in positions]
    story = "18 agents press into a corner, round an obstacle."
    corner = Scene(story, EVERYTHING, positions, desired, obstacles=obstacles)
    with relying_on(passed, *EARLIER, "known_answers"):
        expect_answers(stepper, pinned)
        with in_scene(stepper, corner):
            velocities, _ = stepper.take(corner)
            expect_velocities(velocities, stored("packed", velocities), {})
            expect_no_overlap(positions + stepper.dt * velocities, radius, obstacles)


def flung_scenes(radius, far):
    """Fling agent 0 at each kind of thing, which is `far` away."""
    jaw = (2 * radius + HAIR) * unit(math.pi / 2 + 0.03)
    squeezed = Scene(
        "Two heavy agents of speed 1 squeeze out a third at about 30 times that speed",
        (PAIRS, WEIGHTS),
        np.array([(0, 0), jaw, jaw * (1, -1)]),
        [(0, 0), (0, -1), (0, 1)],
        weights=[1, 1e4, 1e4],
    )
    running = Scene("An agent wants (30, 0)", (), np.zeros((1, 2)), [(30, 0)], weights=[1])
    centre, away = np.array([0.5, 0.5]), f"{far / radius:.0f} radii away."
    for story, uses, places, desired, _, _, weights, _ in (squeezed, running):
        yield Scene(
            f"{story}, towards another, {away}",
            (PAIRS, *uses),
            [*(centre + places), (0.5 + far + 2 * radius, 0.5)],
            [*desired, (0, 0)],
            weights=[*weights, 1],
        )
        by_wall = places + np.array([1 - radius - far, 0.5])
        yield Scene(
            f"{story}, towards a wall, {away}", (WALLS, *uses), by_wall, desired, weights=weights
        )
        yield Scene(
            f"{story}, towards an obstacle, {away}",
            (OBSTACLES, *uses),
            centre + places,
            desired,
            weights=weights,
            obstacles=ball((0.6 + radius + far, 0.5)),
        )
    for along in (unit(0), unit(math.pi / 2)):
        yield Scene(
            f"An obstacle of speed 30 comes at an idle agent from {away}",
            (OBSTACLES, MOTION),
            [centre],
            [(0, 0)],
            obstacles=ball(centre + (0.1 + radius + far) * along, -30 * along),
        )


def squeezed_twice(radius, dt):
    """Each contact shows only in the answer that has the one before it, so two solves are few."""

    def squeeze(place, angle, gain):
        """Return a ball that stands almost in the way of a push, and the angle of the way out."""
        tilt = math.atan(1 / gain)
        anvil = place + (2 * radius + HAIR) * unit(angle - tilt)
        return ball(anvil, size=radius), angle - tilt + math.copysign(math.pi / 2, gain)

    # The first is pushed by 1 radius and flies 16. The second is pushed by 1.5 and flies 90.
    first = np.array([0.3, 0.4])
    hammer = ball(first - (4.5 * radius, 0), (3.5 * radius / dt, 0), radius)
    first_anvil, angle = squeeze(first, 0, gain=16)
    second = first + 16.5 * radius * unit(angle)
    second_anvil, angle = squeeze(second, angle, gain=-60)
    return Scene(
        "A moving obstacle squeezes out an agent, who squeezes out another, 14.5 radii away.\n"
        "That one flies towards a third, 80 radii away. One more solve may not be enough.",
        (PAIRS, OBSTACLES, MOTION, SEVERAL_CONTACTS),
        np.array([second, first, second + 82 * radius * unit(angle)]),
        np.zeros((3, 2)),
        obstacles=np.vstack([hammer, first_anvil, second_anvil]),
    )


@needs(after=["known_answers"])
def test_no_contact_is_missed(lab, rng, stored, passed):
    """An agent who runs fast, or is flung by one squeeze or two in a row, overlaps nothing."""
    radius = dt = rng.choice((0.004, 0.005))
    far, stepper = rng.uniform(17, 20) * radius, Stepper(lab, passed, radius, dt)

    def expect_clear(scene):
        with in_scene(stepper, scene):
            velocities, _ = stepper.take(scene)
            speed = np.linalg.norm(velocities[0])
            if agree(speed, 0) and not passed("known_answers"):
                raise Blocked("known_answers")  # to stand still is no way to stay clear
            cause = MISSED if agree(speed, 0) or speed > far / dt else CAPPED
            drift = np.pad(scene.obstacles[:, 3:], ((0, 0), (0, 3)))
            # An agent may also jump clean through, so the whole of its way is looked at.
            for time in np.linspace(0, dt, 41)[1:]:
                places, balls = scene.positions + time * velocities, scene.obstacles + time * drift
                expect_no_overlap(places, radius, balls, cause)

    glancing = Scene(
        "Agent 0 wants (30, 0). It pushes an idle neighbour aside, and a wall far off slows it.",
        (PAIRS, WALLS, SEVERAL_CONTACTS),
        line(2, radius, unit(1.2), start=(1 - radius - far, 0.5)),
        [(30, 0), (0, 0)],
    )
    with relying_on(passed, *EARLIER, "known_answers"):
        scenes = [*flung_scenes(radius, far), squeezed_twice(radius, dt)]
        expect_all(expect_clear, stepper.usable(scenes))
        if all(map(passed, glancing.uses)):
            with in_scene(stepper, glancing):
                velocities, _ = stepper.take(glancing)
                expect_velocities(velocities, stored("glancing", velocities), {})


def head_on_scenes(radius, dt, along):
    # The reach is the student's choice, so the gaps grow slowly enough for one to lie just past it.
    start = np.array([0.45, 0.45])
    for closing in np.geomspace(1, 30, 40):
        gap, excess = 0.97 * closing * dt, 0.03 * closing
        desired = np.array([along, -along]) * closing / 2
        yield Scene(
            f"Two agents, {text(gap)} apart, each want {text(closing / 2)} towards the other.",
            (PAIRS,),
            line(2, radius, along, gap, start),
            desired,
            0.97 * desired,
        )
        for share in (0.42, 0.58):
            own, other = share * closing, (1 - share) * closing
            yield Scene(
                f"An agent wants {text(own)} towards an obstacle, which is {text(gap)} away\n"
                f"and comes to meet it at {text(other)}.",
                (OBSTACLES, MOTION, "no_contact_is_missed"),
                [start],
                [own * along],
                np.array([(own - excess) * along]),
                obstacles=ball(start + (gap + radius + 0.05) * along, -other * along, 0.05),
            )


@needs(after=["no_contact_is_missed"])
def test_head_on(lab, rng, passed):
    """At any speed, the reach allows for a gap that closes from both sides."""
    radius = dt = rng.choice((0.004, 0.005))
    along = unit(math.pi / 4 + rng.randrange(4) * math.pi / 2)
    stepper = Stepper(lab, passed, radius, dt)

    def check(scene):
        with in_scene(stepper, scene):
            velocities, _ = stepper.take(scene)
            is_slow = 0 < np.linalg.norm(velocities[0]) < np.linalg.norm(scene.expected[0])
            mistakes = {BOTH_SIDES: scene.desired} | ({CAPPED: velocities} if is_slow else {})
            expect_velocities(velocities, scene.expected, mistakes)

    with relying_on(passed, *EARLIER, "known_answers", "no_contact_is_missed"):
        try:
            expect_all(check, stepper.usable(list(head_on_scenes(radius, dt, along))))
        except Failure as failure:
            if failure.cause == BOTH_SIDES:
                # Along an axis, a speed that is measured by x or y alone cannot be the cause.
                expect_all(check, stepper.usable(list(head_on_scenes(radius, dt, unit(0)))))
                failure.cause = ""
            raise


def pressure_scenes(rng, radius, dt):
    for count in (rng.randint(3, 5), 2, 1):
        yield Scene(
            f"From the left wall, {count} touching agents stand in a line. Each wants (-1, 0).",
            (WALLS,) if count == 1 else (PAIRS, WALLS),
            line(count, radius, unit(0), start=(radius + HAIR, 0.4)),
            [(-1, 0)] * count,
            # The contact in front of agent k holds back everyone from k on.
            [2 * (count - k) - 1 for k in range(count)],
        )
    yield Scene(
        "An agent wants (-30, 0), and the left wall slows it to 20.",
        (WALLS, "no_contact_is_missed"),
        [(radius + 20 * dt, 0.5)],
        [(-30, 0)],
        [10],
    )
    yield Scene("Two agents walk far apart.", (), [MIDDLE, (0.3, 0.7)], [(1, 0)] * 2, [0, 0])


@needs(WALLS, "forces", "pressures", after=["no_contact_is_missed"])
def test_step_pressures(lab, rng, passed):
    """The step also returns the pressure on each agent."""
    stepper = Stepper(lab, passed, radius=0.02, dt=0.01)

    def check(scene):
        count = len(scene.positions)
        with in_scene(stepper, scene):
            pressures = array(stepper.take(scene)[1], (count,), "The array of pressures")
            if not agree(pressures, scene.expected):
                raise Failure(
                    expected=f"the pressures {text(scene.expected)}",
                    actual=text(pressures.round(4)),
                    evidence=evidence_from(
                        np.sort(pressures), {FORCES_FOR_PRESSURES: np.arange(count) + 1}
                    ),
                )

    with relying_on(passed, *EARLIER, "untouched_agents", "known_answers"):
        expect_all(check, stepper.usable(list(pressure_scenes(rng, stepper.radius, stepper.dt))))


@needs("many_agents", SEVERAL_CONTACTS, after=["head_on"])
def test_large_step(lab, rng, passed):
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
    scene = Scene("The grader took a step of 4,900 agents.", (), positions, desired)
    stepper = Stepper(lab, passed, radius, dt)
    with relying_on(passed, *EARLIER, "known_answers"), in_scene(stepper, scene):
        with blaming_size(TOO_LARGE):
            velocities, _ = stepper.take(scene)
        expect_velocities(velocities, expected, {})


@needs(after=["pressures", "packed_crowd", "no_contact_is_missed"])
def test_crowd_leaves(lab, lattice, stored, passed):
    """Step after step, a crowd leaves the room without overlap, and on time."""
    positions, steps, radius, dt = np.array(lattice), 0, 0.02, 0.01
    story = f"{len(lattice)} agents walk to an exit of radius 0.1 at (1, 0.5)."
    earlier = (*EARLIER, "nothing_in_reach", "pressures", "untouched_agents", "free_step")
    with (
        relying_on(passed, *earlier, "known_answers", "packed_crowd", "no_contact_is_missed"),
        situation(story),
    ):
        while len(positions) and steps < 120:
            to_exit = (1, 0.5) - positions
            desired = to_exit / np.linalg.norm(to_exit, axis=1, keepdims=True)
            steps += 1
            with situation(f"At step {steps}, {len(positions)} are inside."):
                weights = np.ones(len(positions))
                velocities, _ = lab.step(positions, desired, weights, radius, NO_OBSTACLES, dt)
                positions = positions + dt * velocities
                expect_no_overlap(positions, radius)
            positions = positions[np.linalg.norm(positions - (1, 0.5), axis=1) > 0.1]
        if abs(steps - (expected := stored("steps", steps))) > 2:
            raise Failure(
                expected=f"all have left after {expected} steps, give or take 2",
                actual=f"{len(positions)} are inside after {steps} steps",
            )
