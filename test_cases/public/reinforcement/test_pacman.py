"""A table of Q-values is enough to win at Pacman, if the maze is small."""

from functools import partial

import pytest
from outcomes import EARLIER, expect_learning

from autograder.prerequisites import needs
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.training import expect_wins
from rlcourse.worlds.maps import LAYOUTS, read_map

TRAINING_GAMES = 400


@pytest.fixture
def pacman_maze():
    return read_map(LAYOUTS / "tinyGrid.lay")


@needs("update_rule", after=EARLIER)
def test_table_wins_at_pacman(student, pacman_maze, rng, passed, failure_of):
    """With no new code, PacmanQAgent learns to win on a tiny maze."""
    agents = ClassicAgents(student, "qlearningAgents", "PacmanQAgent")
    attempt = partial(expect_wins, maze=pacman_maze, games=TRAINING_GAMES, rng=rng)
    expect_learning(agents, attempt, passed, failure_of)
