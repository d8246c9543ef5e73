"""`python -m autograder.staff.gradescope FOLDER [--trial]`, which run_autograder and setup.sh run.

Whatever goes wrong here leaves the results.json that run_autograder wrote, which has no score.
What is printed is for the staff alone.
"""

import dataclasses
import faulthandler
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.files import write_atomically
from autograder.intake import Submission, Upload, read_folder
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.report import render_text
from autograder.results import Result
from autograder.staff.gradescope import outcome
from autograder.staff.gradescope.settings import FILE_NAME, RESERVED_MB, RESERVED_SECONDS, Settings

WORKER_USER = "nobody"


def main(home: Path, *, trial: bool) -> None:
    settings = msgspec.json.decode((home / "source" / FILE_NAME).read_bytes(), type=Settings)
    faulthandler.dump_traceback_later(settings.minutes * 60 - RESERVED_SECONDS, exit=True)
    assignment = _assignment(Course(home / "source" / "course"), settings)
    if trial:
        result = _grade(assignment, Submission(Upload("Gradescope", [])))
        print(f"The autograder works, at the confinement level {result.confinement!r}.")
        return
    submission = read_folder(home / "submission", assignment)
    if submission.hold:
        results = outcome.not_graded(submission)
    else:
        result = _grade(assignment, submission)
        print(render_text(result, f"python grader.py -A {assignment.name} --reveal").plain)
        results = outcome.graded(result, submission, settings.hidden_results)
    write_atomically(home / "results" / "results.json", json.dumps(results, indent=2).encode())


def _assignment(course: Course, settings: Settings) -> Assignment:
    """Load the assignment, with a limit on memory that fits the container."""
    assignment = Assignment.load(course, settings.assignment)
    manifest = assignment.manifest
    memory_mb = min(manifest.limits.memory_mb, settings.memory_mb - RESERVED_MB)
    limits = replace(manifest.limits, memory_mb=memory_mb)
    return dataclasses.replace(assignment, manifest=replace(manifest, limits=limits))


def _grade(assignment: Assignment, submission: Submission) -> Result:
    user = WORKER_USER if os.geteuid() == 0 else None
    with TemporaryDirectory() as folder:
        submission.write(Path(folder))
        return grade(Job(assignment, Path(folder), run_as=user, require_confinement=True))


if __name__ == "__main__":
    # The container sees every core of its host, and numpy would start a thread for each.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        main(Path(sys.argv[1]).absolute(), trial="--trial" in sys.argv)
    except (GraderFault, UsageError) as fault:
        sys.exit(f"The grader itself failed, so there is no grade.\n{fault}")
