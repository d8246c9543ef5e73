"""The pytest plugin that gives each check its verdict."""

import inspect
import traceback
from collections.abc import Generator
from typing import Any

import pytest

from autograder.expect import PASSED_COMPARISONS, Comparison, find_ambiguity
from autograder.failures import Blocked, Failure
from autograder.judge import cases
from autograder.judge.collection import CHECK
from autograder.judge.fixtures import CASE, KNOWN_FAILURES, OUTPUT
from autograder.judge.job import Job
from autograder.judge.runner import STUDENT
from autograder.judge.scorecard import Scorecard, Verdict
from autograder.prerequisites import with_prerequisites
from autograder.sandbox.machine import wall_clock_limit
from autograder.support.errors import GraderFault, HiddenFault

BACKSTOP_MARGIN_SECONDS = 300

_OF_ONE_RUN: list[pytest.StashKey[Any]] = [CASE, KNOWN_FAILURES, OUTPUT, STUDENT]


class Faults:
    """What has gone wrong in the checks themselves."""

    def __init__(self) -> None:
        self.public: list[str] = []
        self._hidden: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.public or self._hidden)

    def add(self, fault: str, *, hidden: bool) -> None:
        (self._hidden if hidden else self.public).append(fault)

    def raise_any(self) -> None:
        if self.public:  # they may be the cause of the hidden ones
            raise GraderFault("\n".join(self.public))
        if self._hidden:
            raise HiddenFault("\n".join(self._hidden))


class Referee:
    def __init__(self, job: Job, scorecard: Scorecard) -> None:
        self._job, self._scorecard = job, scorecard
        self.faults = Faults()

    def choose(self, items: list[pytest.Function]) -> list[pytest.Function]:
        """Return what is due. All public checks run first, so no hidden data can reach them."""
        manifest, selected = self._job.assignment.manifest, self._job.selected_rules()
        due = with_prerequisites(selected, self._scorecard.prerequisites)
        if self._job.debug:  # the first breakpoint should be in the check that was asked for
            due = [rule for rule in due if rule in selected]
        chosen = sorted(
            (item for item in items if item.stash[CHECK].rule in due),
            key=lambda item: (item.stash[CHECK].hidden, due.index(item.stash[CHECK].rule)),
        )
        for item in chosen:
            check = item.stash[CHECK]
            if self._job.case and check.rule in selected:  # refuse a wrong code before any check
                cases.key_in(self._job.case, check.rule, item.path)
            docstring = inspect.getdoc(item.function) or check.rule.replace("_", " ")
            self._scorecard.titles[check] = docstring.partition("\n")[0]
            if not self._job.runs_in_process:
                seconds = wall_clock_limit(manifest.seconds_for(check.rule))
                item.add_marker(pytest.mark.timeout(seconds + BACKSTOP_MARGIN_SECONDS))
        return chosen

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        for key in _OF_ONE_RUN:
            if key in item.stash:
                del item.stash[key]
        check, prerequisites = item.stash[CHECK], self._scorecard.prerequisites
        if blocker := self._scorecard.blocker(check):
            rules = [*prerequisites[check.rule].needs, check.rule]
            if "student" not in getattr(item, "fixturenames", ()):  # it only sums up other checks
                rules = with_prerequisites({check.rule}, prerequisites)
            raise Blocked(blocker, waits_for=dict.fromkeys(rules, 1))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        comparisons: list[Comparison] = []
        PASSED_COMPARISONS.set(comparisons)
        yield
        shown_to_students = self._job.verifying and not item.stash[CHECK].hidden
        if shown_to_students and (ambiguity := find_ambiguity(comparisons)):
            raise GraderFault(ambiguity)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        check = item.stash[CHECK]
        if call.excinfo is None:
            if call.when == "call":
                known = tuple(sorted(item.stash.get(KNOWN_FAILURES, set())))
                self._scorecard.record(check, Verdict(None, apart_from=known))
        elif failure := _as_failure(call.excinfo.value):
            output = item.stash[OUTPUT]() if OUTPUT in item.stash else ""
            unwritten = item.stash[STUDENT].unwritten if STUDENT in item.stash else None
            case = item.stash[CASE]() if CASE in item.stash else ""
            self._scorecard.record(check, Verdict(failure, output, (), unwritten, case))
        else:
            fault = f"In the check {check.name}:\n{_describe(call.excinfo.value)}"
            self.faults.add(fault, hidden=check.hidden)
            item.session.shouldfail = "the grader failed"
        # pytest's own report would spend longer on its traceback than most checks take.
        assert call.when != "collect"
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )


def _describe(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"There is no fixture called {error.argname}."
    if isinstance(error, GraderFault):
        return str(error)
    return "".join(traceback.format_exception(error, limit=-4))


def _as_failure(error: BaseException) -> Failure | None:
    """Return what an exception means for the student, or None if the grader is to blame."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, pytest.fail.Exception) and str(error).startswith("Timeout"):
        return None
    if isinstance(error, AssertionError | pytest.fail.Exception | pytest.skip.Exception):
        return Failure(str(error) or "An assertion failed.")
    return None
