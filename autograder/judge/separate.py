"""Grading in a judge process of its own, for whoever grades more than once."""

import json
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import msgspec

from autograder.judge.job import Job
from autograder.model.assignment import Assignment, HiddenData
from autograder.model.course import Course
from autograder.model.results import Result
from autograder.support.errors import GraderFault, UsageError

_WRONG_CALL = 2
_KILLED = -9  # as when the machine runs out of memory
_TRIES = 3
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; from autograder.judge.separate import _judge; _judge()"
)


def grade_separately(job: Job) -> Result:
    """Grade in a fresh process. Safe to call from many threads at once."""
    order = {field.name: getattr(job, field.name) for field in fields(job)}
    assignment = job.assignment
    order["assignment"] = [assignment.course.root, assignment.label, assignment.hidden_data]
    for _ in range(_TRIES):
        judge = subprocess.run(
            # -I keeps the current folder, which may hold a student's files, off the search path.
            [sys.executable, "-I", "-c", _BOOT, *filter(None, sys.path)],
            input=json.dumps(order, default=str).encode(),
            capture_output=True,
            check=False,
        )
        if judge.returncode != _KILLED:
            break
    if judge.returncode == 0:
        return msgspec.json.decode(judge.stdout, type=Result)
    reason = judge.stderr.decode(errors="replace").strip()
    if judge.returncode == _WRONG_CALL:
        raise UsageError(reason)
    raise GraderFault(reason or f"The judge ended with status {judge.returncode}.")


def _judge() -> None:
    from autograder.judge.grading import grade

    order = json.load(sys.stdin)
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # a check may print
    root, name, hidden_data = order.pop("assignment")
    try:
        assignment = Assignment.load(Course(Path(root)), name)
        if hidden_data:
            assignment = replace(assignment, hidden_data=HiddenData(*hidden_data))
        result = grade(Job(assignment, Path(order.pop("code")), **order))
    except UsageError as error:
        print(error)
        sys.exit(_WRONG_CALL)
    except GraderFault as fault:
        sys.exit(str(fault))
    answer.write(msgspec.json.encode(result))
    answer.flush()
