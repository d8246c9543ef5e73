"""Rooms of another size, in which the public checks run again."""

import pytest


@pytest.fixture
def room_size():
    return 9, 6
