"""Grading again whenever a file is saved, and saying what has changed."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.judge.job import Job
from autograder.launch.first_run import provide
from autograder.model.points import show_points
from autograder.model.results import Result
from autograder.student.history import students_files
from autograder.support.errors import GraderFault
from autograder.support.stamps import Stamp, stamp

POLL_SECONDS = 0.025
POLLS_FOR_A_READING = 16  # a save that leaves no sign in the folder itself is found by reading
REST_SECONDS = 0.04


def watch(job: Job, grade_and_report: Callable[[], Result]) -> None:
    """Grade now and after each save, until Ctrl-C."""
    last: Result | None = None
    for _ in _saves(job):
        if sys.stdout.isatty():
            from rich.console import Console

            Console().clear()
        try:
            result = grade_and_report()
        except GraderFault as fault:
            print(f"The grader itself failed, so there is no grade.\n{fault}")
        else:
            if last:
                print("", *changes(last, result), sep="\n")
            last = result
        print("\nSave a file to grade it again. Ctrl-C stops.", flush=True)


def _saves(job: Job) -> Iterator[None]:
    """Yield whenever the files have changed and come to rest. An editor saves in several steps."""
    graded = None
    while True:
        signs, seen = _signs(job.code), _read(job)
        if seen is None or seen == graded:
            _wait_for_a_sign(job.code, signs)
            continue
        time.sleep(REST_SECONDS)
        if _read(job) == seen:
            graded = seen
            library = job.assignment.manifest.library
            provide([*library.packages, *library.preload], seen.values())  # the judge cannot
            yield


def _read(job: Job) -> dict[str, bytes] | None:
    with suppress(OSError):  # a file is just being replaced
        return students_files(job.assignment, job.code)
    return None


def _wait_for_a_sign(folder: Path, signs: list[Stamp]) -> None:
    for _ in range(POLLS_FOR_A_READING):
        time.sleep(POLL_SECONDS)
        if _signs(folder) != signs:
            return


def _signs(folder: Path) -> list[Stamp]:
    """Return what most saves change. To look at this takes far less than to read the files."""
    with suppress(OSError):
        return [stamp(path) for path in folder.glob("*.py")]
    return []


def changes(before: Result, after: Result) -> Iterator[str]:
    """Say how the score and the checks differ."""
    from autograder.reports.text import deciding_checks  # it would delay every run's start

    old_score, score = show_points(before.score), show_points(after.score)
    if score == old_score:
        yield f"Since the last save: still {score} points."
    else:
        yield f"Since the last save: from {old_score} to {score} points."
    was = {check.rule: check for q in before.questions for check in deciding_checks(q)}
    groups: dict[str, list[str]] = defaultdict(list)
    for question in after.questions:
        for check in deciding_checks(question):
            old = was.get(check.rule, check)  # the assignment may have a new rule
            if check.status == "passed" and old.status != "passed":
                groups["Now passes"].append(check.rule)
            elif check.status != "passed" and old.status == "passed":
                groups["No longer passes"].append(check.rule)
            elif check.status not in ("passed", "blocked") and check.message != old.message:
                groups["Fails in a new way"].append(check.rule)
    for title, rules in groups.items():
        yield f"  {title}: {', '.join(rules)}"
