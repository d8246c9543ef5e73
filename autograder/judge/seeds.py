"""Which seed the hidden checks draw from, and the stored values that go with it.

hidden.toml has the course's seed, unless that one came with this project, where anyone can read
it. Then a private seed takes its place. A course that `start` made has one private seed, from which
each assignment's follows. A class's folder keeps the seed that it was graded with.
"""

import dataclasses
import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.judge.cases import derived_seed
from autograder.judge.job import Job
from autograder.judge.stored import StoredValues
from autograder.model.assignment import (
    Assignment,
    HiddenData,
    read_seed,
    read_settings,
    read_values,
)
from autograder.model.manifest import FULL
from autograder.support.errors import UsageError

FOLDER_SEED = ".batch/seed.toml"  # in the folder of a class

# Every seed that this project has ever published. Students get this file, so these are hashes.
_PUBLISHED = {
    "51b1d89f461924ff",
    "087d4c329843aa6a",
    "b61e6516a7e66f56",
    "a7c71e47842b71f8",
    "d0b546bc7b9cc282",
    "90239c3cf886a11e",
    "e6efa78bec2fe062",
    "643db31d1aa3c85d",
    "f409624ecf19980c",
    "73921fd3fc06ea47",
    "7ecf6059097c1cb6",
}


def is_published(seed: str) -> bool:
    return hashlib.sha256(seed.encode()).hexdigest()[:16] in _PUBLISHED


def course_seed(assignment: Assignment) -> str:
    """Return the course's own seed, or else its private one, or else the published one."""
    seed, private = read_seed(assignment.seed_file), assignment.private_seed_file
    if assignment.course.builds_on_project:
        return derived_seed(read_settings(assignment.course).seed, assignment.name)
    return read_seed(private) if is_published(seed) and private.is_file() else seed


def as_graded(job: Job) -> Job:
    """Return the job with the hidden data that `batch` and Gradescope use for this code."""
    if not job.runs_hidden:
        return job
    parent = job.code.resolve().parent
    kept = parent.parent / FOLDER_SEED
    is_in_a_class = parent.name == "submissions" and kept.is_file()
    seed = read_seed(kept) if is_in_a_class else course_seed(job.assignment)
    return dataclasses.replace(job, assignment=with_seed(job.assignment, seed))


def with_seed(assignment: Assignment, seed: str) -> Assignment:
    """Return the assignment with this hidden seed. No file of the course is changed."""
    values = assignment.hidden_values()
    stored = StoredValues(values, seed, assignment.hidden)
    if stored.checks and not stored.are_current:
        values = _values_for(assignment.in_edition(FULL), seed, stored.checks)
    return dataclasses.replace(assignment, hidden_data=HiddenData(seed, values))


def _values_for(assignment: Assignment, seed: str, checks: set[str]) -> str:
    """Run the solution on the checks that use stored values, and return what it gave."""
    from autograder.judge.separate import grade_separately  # most grades can do without it

    names = {check.partition("[")[0].removeprefix("test_") for check in checks}
    rules = tuple(rule for rule in assignment.manifest.rules if rule in names)
    problem = f"the stored values of {assignment.name} cannot be made for its hidden seed"
    if not assignment.solutions.is_dir():
        raise UsageError(f"{problem}, because there is no {assignment.solutions}")
    seeded = dataclasses.replace(assignment, hidden_data=HiddenData(seed, ""))
    with TemporaryDirectory() as folder:
        job = Job(seeded, seeded.solutions, checks=rules, second_try=True, record_in=folder)
        result = grade_separately(job)
        if failed := [
            c.name for c in (*result.obstacles, *result.checks()) if c.status != "passed"
        ]:
            raise UsageError(f"{problem}, because the solution fails {failed[0]}")
        return read_values(Path(folder))
