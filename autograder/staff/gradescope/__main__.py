"""`python -m autograder.staff.gradescope FOLDER [--trial]` grades inside Gradescope's container.

If anything goes wrong here, the results.json that run_autograder wrote remains. It has no score.
Only staff can read what is printed.

What a student sees depends on the public checks alone. Each hidden check is a test of its own,
which takes back the points of a rule that passed in public.
"""

import dataclasses
import faulthandler
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec.structs import replace

from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.points import round_points, show_score
from autograder.model.results import CheckResult, Result
from autograder.reports.text import hand_note, next_step, render_text
from autograder.staff.gradescope import RESERVED_MB, SETTINGS_FILE, Settings, Visibility
from autograder.staff.intake.choice import read_folder
from autograder.staff.intake.submission import write_code
from autograder.support.errors import GraderFault, UsageError
from autograder.support.files import write_atomically

WORKER_USER = "nobody"
# The grader stops this long before Gradescope's timeout, which would record a zero.
RESERVED_SECONDS = 30

# Gradescope's default format would show a student's text as HTML.
_FORMATS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def main(home: Path, *, trial: bool) -> None:
    """Grade the submission under `home`, or with `trial`, only prove that grading works."""
    settings = msgspec.json.decode((home / "source" / SETTINGS_FILE).read_bytes(), type=Settings)
    faulthandler.dump_traceback_later(settings.minutes * 60 - RESERVED_SECONDS, exit=True)
    assignment = _load_assignment(Course(home / "source" / "course"), settings)
    if trial:
        result = _grade(assignment, {})
        print(f"The autograder works, at the confinement level {result.confinement!r}.")
        return
    submission = read_folder(home / "submission", assignment)
    if submission.hold:
        score, tests = 0.0, []
        lines = ["Nothing was graded. Upload again, with exactly one copy of each file."]
    else:
        result = _grade(assignment, submission.files)
        print(render_text(result, f"python grader.py -A {assignment.name} --reveal").plain)
        for concern in result.concerns:
            print(concern)
        score, tests = round_points(result.score), _tests(result, settings.hidden_results)
        lines = _public_summary(result)
    output = "\n".join(lines + submission.problems + submission.notes)
    results = {"score": score, "output": output, **_FORMATS, "tests": tests}
    write_atomically(home / "results" / "results.json", json.dumps(results, indent=2).encode())


def _load_assignment(course: Course, settings: Settings) -> Assignment:
    """Load the assignment, with a memory limit that fits the container."""
    assignment = Assignment.load(course, settings.assignment)
    manifest = assignment.manifest
    memory_mb = min(manifest.limits.memory_mb, settings.memory_mb - RESERVED_MB)
    limits = replace(manifest.limits, memory_mb=memory_mb)
    return dataclasses.replace(assignment, manifest=replace(manifest, limits=limits))


def _grade(assignment: Assignment, code: dict[str, bytes]) -> Result:
    user = WORKER_USER if os.geteuid() == 0 else None
    with TemporaryDirectory() as folder:
        write_code(code, Path(folder))
        job = Job(assignment, Path(folder), require_confinement=True, second_try=True, run_as=user)
        return grade(job)


def _public_summary(result: Result) -> list[str]:
    """Return the score that the student gets at home, and what to work on next."""
    score, questions = 0.0, []
    for question in result.questions:
        checks = [check for check in question.checks if not check.hidden]
        score += sum(check.points for check in checks if check.status == "passed")
        questions.append(replace(question, checks=checks))
    lines = [f"Public checks: {show_score(score, result.max_score)}"]
    if result.marked_by_hand:
        lines.append(hand_note(result))
    if result.hidden_checks != "none":
        lines.append("Hidden checks test the same rules on other data, so this score is not final.")
    if advice := next_step(replace(result, questions=questions)):
        lines.append(advice)
    return lines


def _tests(result: Result, hidden_results: Visibility) -> list[dict[str, Any]]:
    """Return one Gradescope test for each check. The total does not come from these."""
    passed_in_public = {c.rule for c in result.checks() if not c.hidden and c.status == "passed"}
    tests = []
    for question in result.questions:
        for check in question.checks:
            passed, points = check.status == "passed", round_points(check.points)
            test: dict[str, Any] = {
                "name": f"{question.name}: {check.claim} [{check.name}]",
                "status": "passed" if passed else "failed",
            }
            if check.hidden:
                score = -points if check.rule in passed_in_public and not passed else 0
                test.update(score=score, max_score=0, visibility=hidden_results)
                test["output"] = check.message  # the details are in the log
            else:
                score = points if passed else 0
                test.update(score=score, max_score=points, visibility="visible")
                test["output"] = _public_output(check, result.assignment)
            tests.append(test)
    return tests


def _public_output(check: CheckResult, assignment: str) -> str:
    parts = [check.message]
    if check.output:
        parts.append(f"Your code printed:\n{check.output}")
    if check.status not in ("passed", "blocked"):
        parts.append(f"Rerun: python grader.py -A {assignment} -t {check.rule}")
    return "\n\n".join(parts)


if __name__ == "__main__":
    # The container sees every core of its host, and numpy would start a thread for each.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        main(Path(sys.argv[1]).absolute(), trial="--trial" in sys.argv)
    except (GraderFault, UsageError) as fault:
        sys.exit(f"The grader itself failed, so there is no grade.\n{fault}")
