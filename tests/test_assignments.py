"""Every claim of `grader.py verify`, for every assignment, as a test of its own."""

import pytest
from support.grading import COURSE

from autograder.assignment import Assignment
from autograder.soundness import claims

CLAIMS = [
    pytest.param(objection, id=f"{assignment.name}: {name}")
    for assignment in Assignment.load_all(COURSE)
    for name, objection in claims(assignment, seeds=2)
]


@pytest.mark.slow
@pytest.mark.parametrize("objection", CLAIMS)
def test_the_assignment_is_sound(objection):
    assert objection() is None
