import numpy as np
import pytest
from problems import Solver


@pytest.fixture
def lab(student):
    return student.load("bellmanLab")


@pytest.fixture
def solver(student, lab):
    return Solver(student.harness, lab)


@pytest.fixture
def helped(solver, passed):
    """The solver, with a right q_from_values if yours has failed."""
    return solver._replace(replaces_q=not passed("q_from_values"))


@pytest.fixture
def draw(rng):
    """A numpy generator for the check's data."""
    return np.random.default_rng(rng.getrandbits(64))
