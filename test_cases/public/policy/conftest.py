import numpy as np
import pytest

from rlcourse.checks.functions import Function


@pytest.fixture
def lab(student):
    return student.load("policyLab")


@pytest.fixture
def function(lab):
    """`function(name)` is that function of the student's file."""
    return lambda name: Function(name, getattr(lab, name))


@pytest.fixture
def draw(rng):
    """`draw(2, 3)` is a random array of that shape, of numbers that are easy to read."""

    def draw(*shape):
        return np.reshape([rng.randint(-20, 20) / 10 for _ in range(np.prod(shape))], shape)

    return draw
