"""Calling the student's functions, and validating what they return."""

from collections import defaultdict
from contextlib import contextmanager

import numpy as np

from autograder.evidence import Evidence
from autograder.expect import NO_RETURN, array, shaped, show
from autograder.failures import Failure, StudentError, WorkerLost

NO_OBSTACLES = np.empty((0, 5))
TOLERANCE = 1e-3  # for velocities, forces and pressures


def text(numbers):
    """Write a number or a small array, to five digits."""
    if np.ndim(numbers) == 0:
        return f"{round(float(numbers), 7) + 0.0:.5g}"
    return f"[{', '.join(map(text, numbers))}]"


def agree(actual, expected):
    return np.allclose(actual, expected, rtol=0, atol=TOLERANCE)


def evidence_from(actual, mistakes):
    """`mistakes` maps each cause to the answer that it gives, or to several, stacked."""
    signs = {}
    for cause, wrong in mistakes.items():
        answers = wrong if np.ndim(wrong) > np.ndim(actual) else [wrong]
        signs[cause] = any(agree(actual, answer) for answer in answers)
    return Evidence.from_signs(signs)


def expect_velocities(actual, expected, mistakes):
    """Fail on the agent who is furthest off."""
    if not agree(actual, expected):
        worst = int(np.abs(actual - expected).sum(axis=1).argmax())
        raise Failure(
            expected=f"agent {worst} has the velocity {text(np.round(expected[worst], 4))}",
            actual=text(np.round(actual[worst], 4)),
            evidence=evidence_from(actual, mistakes),
        )


@contextmanager
def blaming_size(cause):
    """Give `cause` to code that runs out of time or memory, and to no other failure."""
    try:
        yield
    except (WorkerLost, StudentError) as failure:
        if isinstance(failure, WorkerLost) or failure.kind.endswith("MemoryError"):
            failure.cause = cause
        raise


def is_sequence(value):
    return value.ndim > 0 if isinstance(value, np.ndarray) else isinstance(value, list | tuple)


def two_parts(answer, function, parts):
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        cause = NO_RETURN if answer is None else ""
        raise Failure(f"{function} must return ({parts}).", actual=show(answer), cause=cause)
    return answer


class Lab:
    """The student's crowdLab.py."""

    def __init__(self, student):
        self._harness, self._module = student.harness, student.load("crowdLab")
        self.was_sparse = False

    def replace(self, function, by):
        """Put a function of harness.py in the place of one of the student's."""
        setattr(self._module, function, getattr(self._harness, by))

    def lengthen_reach(self, function, extra):
        longer = self._harness.with_longer_reach(getattr(self._module, function), extra)
        setattr(self._module, function, longer)

    def rows(self, function, positions, *arguments):
        """Return the constraints as (entries, bound), where entries maps a column to its value."""
        positions = np.array(positions, dtype=float)
        answer = self._harness.constraints(getattr(self._module, function), positions, *arguments)
        A, b = two_parts(answer, function, "A, b")
        self.was_sparse = isinstance(A, dict)
        shape, triples = _sparse_entries(A) if self.was_sparse else _dense_entries(A)
        b = array(b, (None,), "b")
        if shape != (len(b), positions.size):
            raise Failure(
                "A needs a row for each number in b, and two columns for each agent.",
                expected=f"the shape {(len(b), positions.size)}",
                actual=show(shape),
            )
        rows = defaultdict(lambda: defaultdict(float))
        for row, column, value in triples:
            if not (0 <= row < len(b) and 0 <= column < positions.size):
                raise Failure("A has an entry outside its shape.")
            rows[int(row)][int(column)] += value
        return [(dict(rows[row]), bound) for row, bound in enumerate(b.tolist())]

    def project(self, desired, weights, A, b):
        """Return the validated velocities, and the forces as they came."""
        arrays = (np.array(each, dtype=float) for each in (desired, weights, A, b))
        answer = self._harness.project(self._module.project, *arrays)
        velocities, forces = two_parts(answer, "project", "velocities, forces")
        return array(velocities, np.shape(desired), "The array of velocities"), forces

    def contact_pressures(self, A, forces):
        arrays = (np.array(each, dtype=float) for each in (A, forces))
        answer = self._harness.contact_pressures(self._module.contact_pressures, *arrays)
        return array(answer, (len(A[0]) // 2,), "The array of pressures")

    def step(self, positions, desired, weights, radius, obstacles, dt):
        """Return the validated velocities, and the pressures as they came."""
        answer = self._module.projected_step(positions, desired, weights, radius, obstacles, dt)
        velocities, pressures = two_parts(answer, "projected_step", "velocities, pressures")
        return array(velocities, positions.shape, "The array of velocities"), pressures


def _sparse_entries(A):
    values = array(A.get("values"), (None,), "A")
    rows, columns = (array(A.get(key), values.shape, "A") for key in ("rows", "columns"))
    triples = zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True)
    return shaped(A.get("shape"), tuple[int, int], "The shape of A"), triples


def _dense_entries(A):
    A = array(A, (None, None), "A")
    return A.shape, [(row, column, float(A[row, column])) for row, column in np.argwhere(A)]
