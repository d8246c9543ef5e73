"""The files that `generate` makes: the stubs, the stored expected values, and a first seed."""

import secrets
from pathlib import Path

from autograder.apart import grade_apart
from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.job import Job
from autograder.ledger import read_ledger, write_ledger
from autograder.source import read_source
from autograder.variants import failures


def stale_stubs(assignment: Assignment) -> dict[Path, str]:
    """Return today's stub for each file in student/ that differs from it. Refuse an edited one."""
    ledger, stale = read_ledger(assignment), {}
    for name, stub in assignment.stubs().items():
        path = assignment.course.student / name
        if not path.is_file():
            stale[path] = stub
        elif (text := read_source(path)) != stub:
            if not ledger.is_stub(name, text):
                raise UsageError(
                    f"{path} has been edited; move it away to get a fresh stub."
                    f" A change that students should get belongs in solutions/{name}"
                )
            stale[path] = stub
    return stale


def write_stubs(assignment: Assignment) -> list[Path]:
    """Bring the stubs up to date and return those that changed."""
    stale = stale_stubs(assignment)
    for path, stub in stale.items():
        write_atomically(path, stub.encode())
    write_ledger(assignment, assignment.stubs())
    return list(stale)


def write_first_seed(assignment: Assignment) -> list[Path]:
    """Give hidden checks that have no seed one that cannot be guessed, and return its file."""
    path = assignment.seed_file
    if path.exists() or not assignment.hidden_checks_present:
        return []
    write_atomically(path, f'seed = "{secrets.token_hex(8)}"\n'.encode())
    return [path]


def record_values(assignment: Assignment) -> None:
    """Store what the solution returns to the checks that ask for stored values."""
    result = grade_apart(Job(assignment, assignment.course.solutions, record=True))
    if lost := failures(result):
        raise UsageError(f"the solution of {assignment.name} fails {lost}")
