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
def draw(rng):
    """A numpy generator for the check's data."""
    return np.random.default_rng(rng.getrandbits(64))
