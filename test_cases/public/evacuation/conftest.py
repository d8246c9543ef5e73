"""What the checks ask for by name."""

import pytest


@pytest.fixture
def lab(student):
    return student.load("evacuationLab")


@pytest.fixture
def room_size():
    """The rows and columns of the random rooms."""
    return 5, 7
