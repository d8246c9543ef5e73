"""The fixtures that every check can ask for."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pytest

from autograder.failures import Failure
from autograder.judge.collection import CHECK
from autograder.judge.job import Job
from autograder.judge.proxy import Student
from autograder.judge.runner import STUDENT, Runner
from autograder.judge.scorecard import Check, Scorecard
from autograder.judge.stored import StoredValues
from autograder.prerequisites import with_prerequisites
from autograder.support.errors import GraderFault

OUTPUT = pytest.StashKey[Callable[[], str]]()
KNOWN_FAILURES = pytest.StashKey[set[str]]()  # the failed rules that a check has asked about


class Grading(NamedTuple):
    """The submission that the checks are running on, and what they have found so far."""

    job: Job
    runner: Runner
    scorecard: Scorecard
    stores: dict[bool, StoredValues]  # by whether they are hidden


GRADING = pytest.StashKey[Grading]()


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Iterator[Student]:
    """The submission, in a fresh and seeded worker."""
    job, pool = _grading(request).job, _grading(request).runner.pool
    seconds = job.assignment.manifest.seconds_for(_check(request).rule)
    with pool.worker(seconds) as line:
        request.node.stash[OUTPUT] = line.output
        harness = str(job.assignment.harness) if job.debug else job.assignment.harness.name
        student = Student(line.ask, pool.unusable, harness)
        request.node.stash[STUDENT] = student
        student.seed(_generator(request, "worker").getrandbits(32))
        yield student


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> random.Random:
    """A generator for the check's data: the same on every run, and another when hidden."""
    return _generator(request, "data")


@pytest.fixture
def question(request: pytest.FixtureRequest) -> str:
    """The name of the check's question, which differs from one edition to another."""
    return _grading(request).job.assignment.manifest.question_of(_check(request).rule).name


@pytest.fixture
def settings(request: pytest.FixtureRequest) -> dict[str, Any]:
    """The manifest's `settings` table."""
    return _grading(request).job.assignment.manifest.settings


@pytest.fixture
def passed(
    request: pytest.FixtureRequest, failure_of: Callable[[str], Failure | None]
) -> Callable[[str], bool]:
    """`passed(rule)` tells how an earlier rule went, so that no mistake is charged twice."""
    check, prerequisites = _check(request), _grading(request).scorecard.prerequisites
    earlier = with_prerequisites({check.rule}, prerequisites)
    declared = prerequisites[check.rule].declared

    def has_passed(rule: str) -> bool:
        if rule not in earlier and rule not in declared:
            raise GraderFault(f"To ask about {rule}, add `@needs(after=[{rule!r}])`.")
        return failure_of(rule) is None

    return has_passed


@pytest.fixture
def failure_of(request: pytest.FixtureRequest) -> Callable[[str], Failure | None]:
    """`failure_of(rule)` returns how a prerequisite failed, or None."""
    check, scorecard = _check(request), _grading(request).scorecard
    earlier = with_prerequisites({check.rule}, scorecard.prerequisites)

    def failure(rule: str) -> Failure | None:
        failed = rule in earlier and scorecard.first_failed(rule, hidden=check.hidden)
        if not failed:
            return None
        request.node.stash.setdefault(KNOWN_FAILURES, set()).add(rule)
        return scorecard.verdict(failed).failure

    return failure


@pytest.fixture
def stored(request: pytest.FixtureRequest) -> Callable[[str, Any], Any]:
    """`stored(key, actual)` returns what the reference solution gave in place of `actual`."""
    return partial(_store(request).look_up, request.node.name)


def _generator(request: pytest.FixtureRequest, purpose: str) -> random.Random:
    redraw = 0 if "stored" in request.fixturenames else _grading(request).job.seed
    return random.Random(f"{_store(request).seed}/{redraw}/{request.node.name}/{purpose}")


def _store(request: pytest.FixtureRequest) -> StoredValues:
    return _grading(request).stores[_check(request).hidden]


def _grading(request: pytest.FixtureRequest) -> Grading:
    return request.config.stash[GRADING]


def _check(request: pytest.FixtureRequest) -> Check:
    check: Check = request.node.stash[CHECK]
    return check
