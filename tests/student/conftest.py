import pytest
from support.grading import COURSE

from autograder.model.assignment import Assignment
from autograder.staff.publishing.release import Release


@pytest.fixture(scope="session")
def qlearning_files():
    return Release(Assignment.load(COURSE, "qlearning")).files
