"""Every requirement of `grader.py verify`, for every assignment, as a test of its own."""

import pytest
from support.grading import COURSE

from autograder.assignment import Assignment
from autograder.commands.verify import all_requirements

REQUIREMENTS = [
    pytest.param(problem, id=f"{assignment.name}: {name}")
    for assignment in Assignment.load_all(COURSE)
    for name, problem in all_requirements(assignment, seeds=2)
]


@pytest.mark.slow
@pytest.mark.parametrize("problem", REQUIREMENTS)
def test_the_assignment_meets_the_requirement(problem):
    assert problem() is None
