"""Another maze for the public check to run on again. The planning checks draw new MDPs anyway."""

import pytest


@pytest.fixture
def pacman_maze():
    return [
        "%%%%%%",
        "%.  G%",
        "% %% %",
        "%P.  %",
        "%%%%%%",
    ]
