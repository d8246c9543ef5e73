"""The files that are made from the solutions: the stubs, and the stored expected values."""

import hashlib
import json
from pathlib import Path

from autograder.apart import grade_apart
from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.job import Job
from autograder.source import read_source
from autograder.stubs import make_stub
from autograder.variants import failures

# The fingerprints of the stubs as last written, which tell a stale stub from a student's work.
LEDGER = "stubs.json"


def stale_stubs(assignment: Assignment) -> list[Path]:
    """Return the files in student/ that are not the stubs of today's solutions."""
    course = assignment.course
    return [
        course.student / name
        for name in assignment.manifest.files
        if not (course.student / name).is_file()
        or read_source(course.student / name) != make_stub(course.solutions / name)
    ]


def write_stubs(assignment: Assignment) -> list[Path]:
    """Bring the stubs up to date and return those that changed. An edited file is refused."""
    solutions, ledger = assignment.course.solutions, assignment.public / LEDGER
    written = json.loads(ledger.read_bytes())["stubs"] if ledger.is_file() else {}
    stale = stale_stubs(assignment)
    for path in stale:
        if path.is_file() and _fingerprint(read_source(path)) != written.get(path.name):
            raise UsageError(f"{path} has been edited; move it away to get a fresh stub")
    for path in stale:
        write_atomically(path, make_stub(solutions / path.name).encode())
    stubs = {name: _fingerprint(make_stub(solutions / name)) for name in assignment.manifest.files}
    write_atomically(ledger, json.dumps({"format": 1, "stubs": stubs}, indent=2).encode() + b"\n")
    return stale


def record_values(assignment: Assignment) -> None:
    """Store what the solution returns to the checks that ask for stored values."""
    result = grade_apart(Job(assignment, assignment.course.solutions, record=True))
    if lost := failures(result):
        raise UsageError(f"the solution of {assignment.name} fails {lost}")


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
