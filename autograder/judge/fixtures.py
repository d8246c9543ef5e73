"""The fixtures that every check can ask for."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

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


class Fixtures:
    def __init__(self, job: Job, runner: Runner, scorecard: Scorecard) -> None:
        self._job, self._runner, self._scorecard = job, runner, scorecard
        self._stores = {
            hidden: StoredValues.of(job, hidden=hidden) for hidden in {False, job.runs_hidden}
        }

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> Iterator[Student]:
        """The submission, in a fresh and seeded worker."""
        job = self._job
        seconds = job.assignment.manifest.seconds_for(_check(request).rule)
        with self._runner.pool.worker(seconds) as line:
            request.node.stash[OUTPUT] = line.output
            harness = str(job.assignment.harness) if job.debug else job.assignment.harness.name
            student = Student(line.ask, self._runner.pool.unusable, harness)
            request.node.stash[STUDENT] = student
            student.seed(self._generator(request, "worker").getrandbits(32))
            yield student

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> random.Random:
        """A generator for the check's data: the same on every run, and another when hidden."""
        return self._generator(request, "data")

    @pytest.fixture
    def question(self, request: pytest.FixtureRequest) -> str:
        """The name of the check's question, which differs from one edition to another."""
        return self._job.assignment.manifest.question_of(_check(request).rule).name

    @pytest.fixture
    def settings(self) -> dict[str, Any]:
        """The manifest's `settings` table."""
        return self._job.assignment.manifest.settings

    @pytest.fixture
    def passed(
        self, request: pytest.FixtureRequest, failure_of: Callable[[str], Failure | None]
    ) -> Callable[[str], bool]:
        """`passed(rule)` tells how an earlier rule went, so that no mistake is charged twice."""
        check = _check(request)
        earlier = with_prerequisites({check.rule}, self._scorecard.prerequisites)
        declared = self._scorecard.prerequisites[check.rule].declared

        def has_passed(rule: str) -> bool:
            if rule not in earlier and rule not in declared:
                raise GraderFault(f"To ask about {rule}, add `@needs(after=[{rule!r}])`.")
            return failure_of(rule) is None

        return has_passed

    @pytest.fixture
    def failure_of(self, request: pytest.FixtureRequest) -> Callable[[str], Failure | None]:
        """`failure_of(rule)` returns how a prerequisite failed, or None."""
        check = _check(request)
        earlier = with_prerequisites({check.rule}, self._scorecard.prerequisites)

        def failure(rule: str) -> Failure | None:
            failed = rule in earlier and self._scorecard.first_failed(rule, hidden=check.hidden)
            if not failed:
                return None
            request.node.stash.setdefault(KNOWN_FAILURES, set()).add(rule)
            return self._scorecard.verdict(failed).failure

        return failure

    @pytest.fixture
    def stored(self, request: pytest.FixtureRequest) -> Callable[[str, Any], Any]:
        """`stored(key, actual)` returns what the reference solution gave in place of `actual`."""
        store = self._stores[_check(request).hidden]
        return partial(store.look_up, request.node.name)

    def save_stored_values(self) -> None:
        for store in self._stores.values():
            store.save()

    def _generator(self, request: pytest.FixtureRequest, purpose: str) -> random.Random:
        redraw = 0 if "stored" in request.fixturenames else self._job.seed
        seed = self._stores[_check(request).hidden].seed
        return random.Random(f"{seed}/{redraw}/{request.node.name}/{purpose}")


def _check(request: pytest.FixtureRequest) -> Check:
    check: Check = request.node.stash[CHECK]
    return check
