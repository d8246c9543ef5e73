"""Other grids and mazes for the public checks to run on again, and the bridge's answer."""

import pytest
from test_q3_crawler_and_bridge import read_bridge_answer

from autograder.failures import Cause, Failure


@pytest.fixture
def grid(rng):
    rows = [
        [rng.randint(6, 9), " ", " ", "#"],
        [" ", "#", " ", " "],
        [" ", " ", "S", rng.randint(1, 2)],
    ]
    return rows, 4


@pytest.fixture
def tiny_maze():
    return [
        "%%%%%%",
        "%G  .%",
        "% %% %",
        "%  .P%",
        "%%%%%%",
    ]


@pytest.fixture
def open_maze():
    return [
        "%%%%%%%%%",
        "%.     G%",
        "%  %  . %",
        "%  %    %",
        "% .   % %",
        "%P     .%",
        "%%%%%%%%%",
    ]


def test_bridge_answer(student, question, settings):
    """No pair is reliable enough, as the sweep in the project's tests shows."""
    answer = read_bridge_answer(student, question, settings)
    if answer != "NOT POSSIBLE":
        raise Failure(
            expected="'NOT POSSIBLE'",
            actual=str(answer),
            cause=Cause(
                "too-few-episodes", "Fifty episodes are too few to find the far end reliably."
            ),
        )
