"""A table of Q-values is enough to win at Pacman, if the maze is small."""

import pytest
from test_q1_values import CHARGED_ONCE, workarounds
from test_q2_exploring import ACTING

from autograder.failures import relying_on
from autograder.prerequisites import needs
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.training import best_of_several, expect_wins
from rlcourse.maps import LAYOUTS, read_map

TRAINING_GAMES = 400


@pytest.fixture
def pacman_maze():
    return read_map(LAYOUTS / "tinyGrid.lay")


@needs("update_rule", after=[*CHARGED_ONCE, *ACTING])
def test_table_wins_at_pacman(student, pacman_maze, rng, passed):
    """With no new code, PacmanQAgent learns to win on a tiny maze."""
    agents = ClassicAgents(student, "qlearningAgents", "PacmanQAgent", **workarounds(passed))
    with relying_on(passed, *ACTING):
        best_of_several(lambda: expect_wins(agents, pacman_maze, TRAINING_GAMES, rng))
