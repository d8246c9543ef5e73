import pytest
from networks import HARNESS, Network

from autograder.failures import Failure


@pytest.fixture
def network(student):
    """A new network with the sizes that Pacman needs on smallGrid."""
    model = student.load("model")
    if not student.has(model, "DeepQNetwork"):
        raise Failure("model.py has no class DeepQNetwork.")
    return Network(student, model, student.library(HARNESS).Inspector())
