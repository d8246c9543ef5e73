"""Grading for tests, and reading the result."""

from functools import cache

import pytest

from autograder.authoring.variants import Variant
from autograder.judge.job import Job
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from support.commands import ROOT

COURSE = Course(ROOT)


def grade(assignment, code, **options):
    return grade_separately(Job(assignment, code, **options))


def check(result, name):
    return next(check for check in result.checks() if check.name == name)


def scores(result):
    return {question.name: question.score for question in result.questions}


def qlearning(folder, *edits, file=None):
    """Lay out the Q-learning solution with (old, new) edits. Return the assignment and folder."""
    assignment = Assignment.load(COURSE, "qlearning")
    Variant(name="edited", edits=list(edits), file=file).write(assignment, folder)
    return assignment, folder


@cache
def confinement():
    bridge = ("bridge_answer",)
    return grade(Assignment.load(COURSE), COURSE.solutions, checks=bridge).confinement


def skip_unless_confined():
    if confinement() != "full":
        pytest.skip("this system has no Landlock or no libseccomp")
