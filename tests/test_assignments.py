"""Every requirement of `grader.py verify`, for every assignment, as a test of its own.

Each cause that is named on the way must also have an id.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from support.grading import COURSE

from autograder.authoring import verify
from autograder.commands.verify import all_requirements
from autograder.judge.grading import grade
from autograder.model.assignment import Assignment

REQUIREMENTS = [
    pytest.param(problem, id=f"{assignment.name}: {name}")
    for assignment in Assignment.load_all(COURSE)
    for name, problem in all_requirements(assignment, seeds=2)
]


@pytest.fixture(scope="session")
def judge():
    """One process for all the grades, since starting a judge takes longer than most of them."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield process


@pytest.mark.slow
@pytest.mark.parametrize("problem", REQUIREMENTS)
def test_the_assignment_meets_the_requirement(problem, judge, monkeypatch):
    checks = []

    def grade_and_note(job):
        result = judge.submit(grade, job).result()
        checks.extend([*result.obstacles, *result.checks()])
        return result

    monkeypatch.setattr(verify, "grade_separately", grade_and_note)
    assert problem() is None
    assert [check.cause for check in checks if check.cause and not check.cause_id] == []
