"""The fixtures that every check can ask for."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pytest

from autograder.failures import Failure
from autograder.judge import cases
from autograder.judge.collection import CHECK, HIDDEN_FIXTURES
from autograder.judge.job import Job
from autograder.judge.proxy import Student
from autograder.judge.runner import STUDENT, Runner
from autograder.judge.scorecard import Check, Scorecard
from autograder.judge.stored import StoredValues
from autograder.prerequisites import with_prerequisites
from autograder.support.errors import GraderFault

OUTPUT = pytest.StashKey[Callable[[], str]]()
CASE = pytest.StashKey[Callable[[], str]]()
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
        request.node.stash[CASE] = partial(_case_code, request)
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
    return random.Random(f"{_key(request)}/{request.node.name}/{purpose}")


def _key(request: pytest.FixtureRequest) -> str:
    job, rule, seed = _grading(request).job, _check(request).rule, _store(request).seed
    if job.case and rule in job.selected_rules():
        return cases.key_in(job.case, rule, request.path)
    redraw = 0 if "stored" in request.fixturenames else job.seed
    return cases.key_for(seed, rule, redraw) or f"{seed}/{redraw}"


def _case_code(request: pytest.FixtureRequest) -> str:
    """Return the code of a hidden run, if only its generators set it apart from the public one."""
    stash, rule, grading = request.node.stash, _check(request).rule, _grading(request)
    if HIDDEN_FIXTURES not in stash:  # it is public, or a hidden file has replaced it
        return ""
    if not {"stored", *stash[HIDDEN_FIXTURES]}.isdisjoint(request.fixturenames):
        return ""
    # At home, it would not hear of a failure that only a hidden check has found.
    known = stash.get(KNOWN_FAILURES, ())
    if not all(grading.scorecard.first_failed(each, hidden=False) for each in known):
        return ""
    key = cases.key_for(_store(request).seed, rule, grading.job.seed)
    return cases.code_for(key, rule, request.path) if key else ""


def _store(request: pytest.FixtureRequest) -> StoredValues:
    return _grading(request).stores[_check(request).hidden]


def _grading(request: pytest.FixtureRequest) -> Grading:
    return request.config.stash[GRADING]


def _check(request: pytest.FixtureRequest) -> Check:
    check: Check = request.node.stash[CHECK]
    return check
