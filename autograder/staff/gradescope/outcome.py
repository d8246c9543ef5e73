"""A result in the form of Gradescope's results.json.

What a student sees depends on the public checks alone. Each hidden check is a test of its own,
which takes back the points of a rule that passed in public.
"""

from typing import Any

from msgspec.structs import replace

from autograder.intake import Submission
from autograder.judge.report import next_step
from autograder.results import CheckResult, Result
from autograder.staff.gradescope.settings import Visibility

# The default format for the output at the top would render a student's text as HTML.
_PLAIN = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def graded(result: Result, submission: Submission, hidden_results: Visibility) -> dict[str, Any]:
    passed = {c.rule for c in result.checks() if not c.hidden and c.status == "passed"}
    tests = [
        _hidden_test(question.name, check, check.rule in passed) | {"visibility": hidden_results}
        if check.hidden
        else _public_test(question.name, check, result.assignment)
        for question in result.questions
        for check in question.checks
    ]
    lines = [*_summary(_public_part(result)), *submission.problems, *submission.notes]
    return {"score": result.score, "output": "\n".join(lines), **_PLAIN, "tests": tests}


def not_graded(submission: Submission) -> dict[str, Any]:
    """The upload is at fault, and the student can mend it."""
    advice = "Nothing was graded. Upload again, with exactly one copy of each file."
    lines = [advice, *submission.problems, *submission.notes]
    return {"score": 0, "output": "\n".join(lines), **_PLAIN, "tests": []}


def _public_part(result: Result) -> Result:
    questions = []
    for question in result.questions:
        checks = [check for check in question.checks if not check.hidden]
        score = sum(check.points for check in checks if check.status == "passed")
        questions.append(replace(question, checks=checks, score=score))
    return replace(result, questions=questions, score=sum(q.score for q in questions))


def _summary(public: Result) -> list[str]:
    lines = [f"Public checks: {round(public.score, 2):g}/{public.max_score:g}"]
    if public.hidden_checks != "none":
        lines.append("Hidden checks test the same rules on other data, so this is provisional.")
    return [*lines, *filter(None, [next_step(public)])]


def _public_test(question: str, check: CheckResult, assignment: str) -> dict[str, Any]:
    passed = check.status == "passed"
    story = [check.message]
    if check.output:
        story.append(f"Your code printed:\n{check.output}")
    if not passed and check.status != "blocked":
        story.append(f"Rerun: python grader.py -A {assignment} -t {check.rule}")
    return {
        "name": f"{question}: {check.title} [{check.name}]",
        "score": check.points if passed else 0,
        "max_score": check.points,
        "status": "passed" if passed else "failed",
        "output": "\n\n".join(story),
        "visibility": "visible",
    }


def _hidden_test(question: str, check: CheckResult, passed_in_public: bool) -> dict[str, Any]:
    passed = check.status == "passed"
    return {
        "name": f"{question}: {check.title} [{check.name}]",
        "score": -check.points if passed_in_public and not passed else 0,
        "max_score": 0,
        "status": "passed" if passed else "failed",
        "output": check.message,  # the whole story is in the log, which only staff can read
    }
