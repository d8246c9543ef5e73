"""Every requirement of `grader.py verify`, for every assignment, as a test of its own.

Each cause that is named on the way must also have an id.
"""

import pytest
from support.grading import COURSE

from autograder.authoring import verify
from autograder.authoring.stubs import marked_answers
from autograder.commands.verify import all_requirements
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment

REQUIREMENTS = [
    pytest.param(problem, id=f"{assignment.name}: {name}")
    for assignment in Assignment.load_all(COURSE)
    for name, problem in all_requirements(assignment, seeds=2)
]


@pytest.mark.slow
@pytest.mark.parametrize("problem", REQUIREMENTS)
def test_the_assignment_meets_the_requirement(problem, monkeypatch):
    checks = []

    def grade_and_note(job):
        result = grade_separately(job)
        checks.extend([*result.obstacles, *result.checks()])
        return result

    monkeypatch.setattr(verify, "grade_separately", grade_and_note)
    assert problem() is None
    assert [check.cause for check in checks if check.cause and not check.cause_id] == []


@pytest.mark.parametrize("name", ["control", "reinforcement"])
def test_there_is_one_answer_to_q_learning(name):
    """These files differ only in the stubs that they give."""
    answers = set(marked_answers(COURSE.solutions / name / "qlearningAgents.py"))
    assert answers <= set(marked_answers(COURSE.solutions / "qlearningAgents.py"))
    assert len(answers) >= 6
