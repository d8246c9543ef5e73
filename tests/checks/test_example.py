"""The worked example of docs/authors.md."""

import pytest
from support.commands import ROOT
from support.grading import grade

from autograder.authoring.verify import requirements
from autograder.model.assignment import Assignment
from autograder.model.course import Course

SARSA = Assignment.load(Course(ROOT / "examples" / "expected-sarsa"))


def test_the_docs_show_all_of_its_checks_in_under_60_lines():
    (checks,) = SARSA.public.glob("*.py")
    text = checks.read_text(encoding="utf-8")
    assert text.count("\n") < 60
    assert f"```python\n{text}```" in (ROOT / "docs" / "authors.md").read_text(encoding="utf-8")


def test_its_solution_passes_public_and_hidden_checks():
    result = grade(SARSA, SARSA.solutions, verifying=True)
    assert (result.score, [check.hidden for check in result.checks()]) == (6, [False, True] * 4)


@pytest.mark.slow
@pytest.mark.parametrize("name", dict(requirements(SARSA, seeds=2)))
def test_it_passes_verify(name):
    assert dict(requirements(SARSA, seeds=2))[name]() is None
