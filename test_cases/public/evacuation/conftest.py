"""What the checks ask for by name."""

import pytest
from answers import Lab


@pytest.fixture
def lab(student):
    return Lab(student, student.load("evacuationLab"))


@pytest.fixture
def room_size():
    """The rows and columns of the random rooms."""
    return 5, 7
