"""Another crowd, with which the public checks run again."""

import pytest


@pytest.fixture
def lattice(rng):
    left, bottom = rng.uniform(0.6, 0.64), rng.uniform(0.25, 0.3)
    return [(left + 0.05 * i, bottom + 0.06 * j) for i in range(3) for j in range(8)]
