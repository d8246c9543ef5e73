"""Question 2: the projection, its forces, and the pressures."""

import numpy as np
from calls import agree, evidence_from, expect_velocities, text
from scenes import slanted

from autograder.expect import array, expect_all
from autograder.failures import Cause, Failure, situation
from autograder.prerequisites import needs

BEHIND = [[-1, 0, 1, 0]]  # agent 0 is right behind agent 1, and may not close in

QP_LINEAR_SIGN = Cause("qp-linear-sign", "q has the wrong sign: multiply out |v - desired|^2.")
QP_FACTOR_OF_TWO = Cause(
    "qp-factor-of-two", "P and q disagree by a factor of 2: solve_qp halves the term with P."
)
QP_LINEAR_DOUBLED = Cause(
    "qp-linear-doubled", "q is twice too large: solve_qp halves the term with P."
)
VELOCITY_ORDER = Cause(
    "velocity-order", "The velocities are in the wrong order: v is vx0, vy0, vx1, vy1."
)
CONSTRAINT_IGNORED = Cause("constraint-ignored", "The constraint has no effect.")
ONE_AGENT_GIVES_WAY = Cause(
    "one-agent-gives-way", "One agent gives way alone; least squares shares the change."
)
ONE_BY_ONE = Cause(
    "constraints-one-by-one", "All the constraints must be met together, not one by one."
)
WEIGHTS_IGNORED = Cause(
    "weights-ignored", "The weights are ignored, or not given to both coordinates of their agent."
)
WEIGHTS_SQUARED = Cause("weights-squared", "The weights are squared.")
WEIGHTS_INVERTED = Cause("weights-inverted", "The weights are inverted.")
WEIGHTS_IN_QUADRATIC_ONLY = Cause("weights-in-quadratic-only", "The weights are in P but not in q.")
WEIGHTS_IN_LINEAR_ONLY = Cause("weights-in-linear-only", "The weights are in q but not in P.")
FORCE_SIGN = Cause("force-sign", "The forces have the wrong sign.")
FORCES_DOUBLED = Cause(
    "forces-doubled", "The forces are doubled: the sum of squares is to be halved."
)
FORCE_WITHOUT_CONTACT = Cause(
    "force-without-contact", "A contact can only push, and only while its constraint is tight."
)
PUSHES_CANCEL = Cause("pushes-cancel", "The pushes are added as vectors, so opposite ones cancel.")
PUSH_SIZE_NOT_LENGTH = Cause("push-size-not-length", "A push's size is its length, not |x| + |y|.")
FORCE_NOT_SCALED = Cause(
    "force-not-scaled", "A row need not have length 1, so its force must be scaled."
)
NO_SQUARE_ROOT = Cause("no-square-root", "The square root is left out.")


def called(desired, weights, A, b):
    if len(desired) > 2:
        return f"The grader called project with {len(desired)} agents and {len(b)} constraints."
    return (
        f"The grader called project(desired={text(desired)}, weights={text(weights)},"
        f" A={text(A)}, b={text(b)})."
    )


def tangle(rng, weighted):
    """Return a problem of 6 agents and 9 constraints, in which standing still is allowed."""
    A = np.zeros((9, 6, 2))
    for number, row in enumerate(A):
        i = number % 6
        j = (i + rng.randint(1, 5)) % 6
        row[i] = slanted(rng)
        row[j] = -row[i]
    desired = np.array([slanted(rng) for _ in range(6)])
    weights = np.array([rng.uniform(0.5, 5) if weighted else 1 for _ in range(6)])
    return desired, weights, A.reshape(9, 12), np.array([-rng.uniform(0, 0.2) for _ in A])


def expect_projection(lab, problem, expected, mistakes):
    with situation(called(*problem)):
        expect_velocities(lab.project(*problem)[0], np.array(expected), mistakes)


def expect_tangles(lab, rng, stored, weighted):
    def check(number):
        problem = tangle(rng, weighted)
        with situation(called(*problem)):
            velocities, _ = lab.project(*problem)
            expected = stored(f"tangle {number}", velocities)
            is_one_by_one = not (weighted or agree(velocities, expected)) and meets_each_row(
                lab, *problem
            )
            expect_velocities(
                velocities, expected, {ONE_BY_ONE: velocities} if is_one_by_one else {}
            )

    expect_all(check, range(3))


def meets_each_row(lab, desired, weights, A, b):
    """Tell whether the answer is right if all rows but one have room to spare."""
    for number, row in enumerate(A):
        bounds = np.where(np.arange(len(b)) == number, b, -10)
        push = max(b[number] - row @ desired.ravel(), 0) * row / (row @ row)
        if not agree(lab.project(desired, weights, A, bounds)[0], desired + push.reshape(-1, 2)):
            return False
    return True


def test_nearest_velocities(lab, rng, stored):
    """project returns the allowed velocities that are nearest to the desired ones."""
    wishes = list(zip(rng.sample((0.6, 0.8, 1.2), 2), rng.sample((0.3, -0.4), 2), strict=True))

    def with_room(wish):
        desired = np.array([wish, (0, 0)])
        mistakes = {
            QP_LINEAR_SIGN: -desired,
            QP_FACTOR_OF_TWO: desired / 2,
            QP_LINEAR_DOUBLED: 2 * desired,
            VELOCITY_ORDER: desired.T,
        }
        with situation("Here the constraint already holds, so nothing needs to change."):
            expect_projection(lab, (desired, [1, 1], BEHIND, [-3]), desired, mistakes)

    def when_tight(wish):
        (speed, drift), desired = wish, [wish, (0, 0)]
        shared = [(speed / 2 + 0.1, drift), (speed / 2 - 0.1, 0)]
        alone = [[(0.2, drift), (0, 0)], [wish, (speed - 0.2, 0)]]
        mistakes = {CONSTRAINT_IGNORED: desired, ONE_AGENT_GIVES_WAY: alone}
        expect_projection(lab, (desired, [1, 1], BEHIND, [-0.2]), shared, mistakes)

    expect_all(with_room, wishes)
    expect_all(when_tight, wishes)
    expect_tangles(lab, rng, stored, weighted=False)


@needs("nearest_velocities")
def test_weights(lab, rng, stored):
    """An agent with a greater weight gives way less."""

    def both_at(speed, drift=0.5):
        return [(speed, drift), (speed, 0)]

    def check(weight):
        mistakes = {
            WEIGHTS_IGNORED: both_at(0.5),
            WEIGHTS_SQUARED: both_at(weight**2 / (weight**2 + 1)),
            WEIGHTS_INVERTED: both_at(1 / (weight + 1)),
            WEIGHTS_IN_QUADRATIC_ONLY: both_at(1 / (weight + 1), 0.5 / weight),
            WEIGHTS_IN_LINEAR_ONLY: both_at(weight / 2, 0.5 * weight),
        }
        problem = [(1, 0.5), (0, 0)], [weight, 1], BEHIND, [0]
        expect_projection(lab, problem, both_at(weight / (weight + 1)), mistakes)

    expect_all(check, rng.sample((3, 4, 9), 2))
    expect_tangles(lab, rng, stored, weighted=True)


@needs("nearest_velocities", after=["weights"])
def test_forces(lab, rng, passed):
    """The forces account for the change: weight * (v - desired) = A.T @ forces."""

    def check(problem):
        desired, weights, A, b = problem
        with situation(called(*problem)):
            velocities, forces = lab.project(*problem)
            forces = array(forces, (len(b),), "The array of forces")
            change = (weights[:, None] * (velocities - desired)).ravel()
            pushes = np.transpose(A) @ forces
            if not np.allclose(pushes, change, rtol=0, atol=0.01):
                raise Failure(
                    expected=f"A.T @ forces = {text(change.round(3))}",
                    actual=f"A.T @ forces = {text(pushes.round(3))}",
                    evidence=evidence_from(
                        pushes, {FORCE_SIGN: -change, FORCES_DOUBLED: 2 * change}
                    ),
                )
            has_room = A @ velocities.ravel() - b > 0.01
            if forces.min() < -0.01 or (forces[has_room] > 0.01).any():
                raise Failure(
                    actual=f"forces = {text(forces.round(3))}", cause=FORCE_WITHOUT_CONTACT
                )

    pushing = np.array([(rng.choice((0.6, 0.8, 1.2)), 0), (0, 0)]), np.ones(2), BEHIND, [0]
    expect_all(check, [pushing, *(tangle(rng, weighted=passed("weights")) for _ in range(2))])


def test_pressures(lab, rng, stored):
    """An agent's pressure is the sum of the sizes of the pushes on it."""
    # Agent 1 is held between agent 0 and a wall, whose row is twice the usual length.
    A = [[-0.6, -0.8, 0.6, 0.8], [0, 0, -2, 0]]

    def check(forces):
        first, second = forces
        mistakes = {
            PUSHES_CANCEL: [first, np.hypot(0.6 * first - 2 * second, 0.8 * first)],
            PUSH_SIZE_NOT_LENGTH: [1.4 * first, 1.4 * first + 2 * second],
            FORCE_NOT_SCALED: [first, first + second],
            NO_SQUARE_ROOT: [[first, first + 4 * second], [first**2, first**2 + 4 * second**2]],
        }
        with situation(f"The grader called contact_pressures(A={text(A)}, forces={text(forces)})."):
            pressures = lab.contact_pressures(A, forces)
            if not agree(pressures, [first, first + 2 * second]):
                raise Failure(
                    expected=f"[{first}, {first} + 2 * {second}]",
                    actual=text(pressures),
                    evidence=evidence_from(pressures, mistakes),
                )

    expect_all(check, zip(rng.sample((2.5, 3), 2), rng.sample((0.7, 5), 2), strict=True))
    rows = tangle(rng, weighted=False)[2]
    with situation("The grader gave 9 forces among 6 agents."):
        pressures = lab.contact_pressures(rows, [rng.uniform(0, 3) for _ in rows])
        if not agree(pressures, expected := stored("pressures", pressures)):
            raise Failure(expected=text(expected), actual=text(pressures))


@needs("pressures")
def test_untouched_agents(lab):
    """An agent who is in no row has a pressure of 0."""
    A, expected = [[0, 0, 0.6, 0.8, 0, 0]], [0, 2, 0]
    with situation(f"The grader called contact_pressures(A={text(A)}, forces=[2])."):
        if not agree(pressures := lab.contact_pressures(A, [2]), expected):
            raise Failure(expected=str(expected), actual=text(pressures))
