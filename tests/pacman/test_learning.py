"""The reference agents learn our mazes, and the engine keeps nothing that grows as they do."""

import gc
import random

import pytest
from support.commands import ROOT

from rlcourse.loader import load_student_file
from rlcourse.worlds.pacman import GameState, RandomGhost, getLayout, play


def trainer(extractor, training, maze, seed):
    """Return a function that plays the next game."""
    random.seed(seed)
    agents = load_student_file(ROOT / "solutions" / "qlearningAgents.py")
    agent = agents.ApproximateQAgent(extractor=extractor, numTraining=training)
    start = GameState.initial(getLayout(maze))
    ghosts = [RandomGhost(index) for index in range(1, start.getNumAgents())]
    return lambda: play(start, agent, ghosts)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("extractor", "training", "maze", "seeds", "games", "least"),
    [
        ("IdentityExtractor", 300, "tinyGrid", 5, 20, 0.95),
        ("IdentityExtractor", 2000, "smallGrid", 1, 100, 0.95),
        ("SimpleExtractor", 50, "mediumGrid", 10, 10, 0.95),
        ("LookaheadExtractor", 10, "mediumClassic", 1, 30, 0.95),
        slow("IdentityExtractor", 2000, "smallGrid", 10, 10, 0.95),
        slow("SimpleExtractor", 50, "mediumClassic", 10, 40, 0.85),
        slow("LookaheadExtractor", 50, "mediumClassic", 1, 1000, 0.97),
    ],
)
def test_win_rate(extractor, training, maze, seeds, games, least):
    wins = 0
    for seed in range(seeds):
        next_game = trainer(extractor, training, maze, seed)
        wins += sum([next_game().isWin() for _ in range(training + games)][training:])
    assert wins >= least * seeds * games


def test_old_states_are_let_go():
    def states_alive():
        gc.collect()
        return sum(type(thing) is GameState for thing in gc.get_objects())

    next_game = trainer("SimpleExtractor", 100, "mediumClassic", 0)
    counts = []
    for _ in range(2):
        for _ in range(50):  # about 20,000 states
            next_game()
        counts.append(states_alive())
    assert counts[1] - counts[0] < 100
