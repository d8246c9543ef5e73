"""What the checks ask for by name."""

import pytest
from calls import Lab


@pytest.fixture
def lab(student):
    return Lab(student)


@pytest.fixture
def lattice():
    return [(0.1 + 0.05 * i, 0.13 + 0.07 * j) for i in range(5) for j in range(10)]
