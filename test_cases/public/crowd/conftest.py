"""What the checks ask for by name."""

import numpy as np
import pytest
from calls import NO_OBSTACLES, Lab, is_sequence


@pytest.fixture
def lab(student):
    return Lab(student)


@pytest.fixture
def step(lab, passed):
    """Call projected_step, by default with equal weights and no obstacles.

    Code that fails on an empty set of constraints has paid for that. It gets two bystanders in a
    corner, who touch each other, the walls and an obstacle.
    """
    bystanders = 0 if passed("nothing_in_reach") else 2

    def call(positions, desired, radius, dt, weights=None, obstacles=NO_OBSTACLES):
        count = len(positions)
        corner = np.array([(1 - radius, 1 - radius), (1 - 3.1 * radius, 1 - radius)])[:bystanders]
        ball = np.array([(1 - radius, 1 - 3.1 * radius, radius, 0, 0)])[:bystanders]
        velocities, pressures = lab.step(
            np.vstack([positions, corner]),
            np.vstack([desired, 0 * corner]),
            np.concatenate([np.ones(count) if weights is None else weights, np.ones(bystanders)]),
            radius,
            np.vstack([obstacles, ball]),
            dt,
        )
        if bystanders and is_sequence(pressures):
            pressures = pressures[:-bystanders]
        return velocities[:count], pressures

    return call


@pytest.fixture
def lattice():
    return [(0.1 + 0.05 * i, 0.13 + 0.07 * j) for i in range(5) for j in range(10)]
