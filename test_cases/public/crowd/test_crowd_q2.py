"""Question 2: the projection, its forces, and the pressures."""

import numpy as np
from calls import agree, text
from scenes import slanted

from autograder.expect import array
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
    for row in A:
        i, j = rng.sample(range(6), 2)
        row[i] = slanted(rng)
        row[j] = -row[i]
    desired = np.array([slanted(rng) for _ in range(6)])
    weights = np.array([rng.uniform(0.5, 5) if weighted else 1 for _ in range(6)])
    return desired, weights, A.reshape(9, 12), np.array([-rng.uniform(0, 0.2) for _ in A])


def expect_velocities(actual, expected, mistakes):
    """Fail on the agent who is furthest off. `mistakes` maps causes to what they would give."""
    if not agree(actual, expected):
        worst = int(np.abs(actual - expected).sum(axis=1).argmax())
        raise Failure(
            expected=f"agent {worst} has the velocity {text(np.round(expected[worst], 4))}",
            actual=text(np.round(actual[worst], 4)),
            cause=next((cause for cause, wrong in mistakes.items() if agree(actual, wrong)), ""),
        )


def test_nearest_velocities(lab, rng, stored):
    """project returns the allowed velocities that are nearest to the desired ones."""
    speed, drift = rng.choice((0.6, 0.8, 1.2)), rng.choice((0.3, -0.4))
    desired = np.array([(speed, drift), (0, 0)])
    with situation(called(desired, [1, 1], BEHIND, [-2])):
        velocities, _ = lab.project(desired, [1, 1], BEHIND, [-2])
        mistakes = {
            QP_LINEAR_SIGN: -desired,
            QP_FACTOR_OF_TWO: desired / 2,
            QP_LINEAR_DOUBLED: 2 * desired,
            VELOCITY_ORDER: desired.T,
        }
        with situation("The constraint already holds, so nothing needs to change."):
            expect_velocities(velocities, desired, mistakes)
    with situation(called(desired, [1, 1], BEHIND, [-0.2])):
        velocities, _ = lab.project(desired, [1, 1], BEHIND, [-0.2])
        shared = np.array([(speed / 2 + 0.1, drift), (speed / 2 - 0.1, 0)])
        mistakes = {
            CONSTRAINT_IGNORED: desired,
            ONE_AGENT_GIVES_WAY: [(0.2, drift), (0, 0)],
        }
        expect_velocities(velocities, shared, mistakes)
    problem = tangle(rng, weighted=False)
    with situation(
        called(*problem),
        Cause(
            "constraints-one-by-one", "All the constraints must be met together, not one by one."
        ),
    ):
        velocities, _ = lab.project(*problem)
        expect_velocities(velocities, stored("tangle", velocities), {})


@needs("nearest_velocities")
def test_weights(lab, rng, stored):
    """An agent with a greater weight gives way less."""
    weight = rng.choice((3, 4, 9))
    desired, weights = np.array([(1, 0.5), (0, 0)]), [weight, 1]

    def both_at(speed, drift=0.5):
        return np.array([(speed, drift), (speed, 0)])

    mistakes = {
        WEIGHTS_IGNORED: both_at(0.5),
        WEIGHTS_SQUARED: both_at(weight**2 / (weight**2 + 1)),
        WEIGHTS_INVERTED: both_at(1 / (weight + 1)),
        WEIGHTS_IN_QUADRATIC_ONLY: both_at(1 / (weight + 1), 0.5 / weight),
        WEIGHTS_IN_LINEAR_ONLY: both_at(weight / 2, 0.5 * weight),
    }
    with situation(called(desired, weights, BEHIND, [0])):
        velocities, _ = lab.project(desired, weights, BEHIND, [0])
        expect_velocities(velocities, both_at(weight / (weight + 1)), mistakes)
    problem = tangle(rng, weighted=True)
    with situation(called(*problem)):
        velocities, _ = lab.project(*problem)
        expect_velocities(velocities, stored("weighted tangle", velocities), {})


@needs("nearest_velocities", after=["weights"])
def test_forces(lab, rng, passed):
    """The forces account for the change: weight * (v - desired) = A.T @ forces."""
    pushing = np.array([(rng.choice((0.6, 0.8, 1.2)), 0), (0, 0)]), np.ones(2), BEHIND, [0]
    for desired, weights, A, b in (pushing, tangle(rng, weighted=passed("weights"))):
        with situation(called(desired, weights, A, b)):
            velocities, forces = lab.project(desired, weights, A, b)
            forces = array(forces, (len(b),), "The array of forces")
            change = (weights[:, None] * (velocities - desired)).ravel()
            pushes = np.transpose(A) @ forces
            causes = {
                FORCE_SIGN: -change,
                FORCES_DOUBLED: 2 * change,
            }
            if not np.allclose(pushes, change, rtol=0, atol=0.01):
                raise Failure(
                    expected=f"A.T @ forces = {text(change.round(3))}",
                    actual=f"A.T @ forces = {text(pushes.round(3))}",
                    cause=next((why for why, wrong in causes.items() if agree(pushes, wrong)), ""),
                )
            has_room = A @ velocities.ravel() - b > 0.01
            if forces.min() < -0.01 or (forces[has_room] > 0.01).any():
                raise Failure(
                    actual=f"forces = {text(forces.round(3))}",
                    cause=Cause(
                        "force-without-contact",
                        "A contact can only push, and only while its constraint is tight.",
                    ),
                )


def test_pressures(lab, rng, stored):
    """An agent's pressure is the sum of the sizes of the pushes on it."""
    first, second = rng.choice((2, 3)), rng.choice((0.5, 5))
    # Agent 1 is held between agent 0 and a wall, whose row is twice the usual length.
    A, forces = [[-0.6, -0.8, 0.6, 0.8], [0, 0, -2, 0]], [first, second]
    mistakes = {
        PUSHES_CANCEL: [first, np.hypot(0.6 * first - 2 * second, 0.8 * first)],
        PUSH_SIZE_NOT_LENGTH: [1.4 * first, 1.4 * first + 2 * second],
        FORCE_NOT_SCALED: [first, first + second],
        NO_SQUARE_ROOT: [first, first + 4 * second],
    }
    with situation(f"The grader called contact_pressures(A={text(A)}, forces={text(forces)})."):
        pressures = lab.contact_pressures(A, forces)
        if not agree(pressures, [first, first + 2 * second]):
            raise Failure(
                expected=f"[{first}, {first} + 2 * {second}]",
                actual=text(pressures),
                cause=next((why for why, wrong in mistakes.items() if agree(pressures, wrong)), ""),
            )
    A = np.pad(tangle(rng, weighted=False)[2], ((0, 0), (0, 2)))
    with situation("The grader gave 9 forces among 7 agents, of whom the last touches nothing."):
        pressures = lab.contact_pressures(A, [rng.uniform(0, 3) for _ in A])
        if not agree(pressures, expected := stored("pressures", pressures)):
            raise Failure(expected=text(expected), actual=text(pressures))
