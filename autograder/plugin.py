"""The pytest plugin that puts checks in the manifest's order and notes how each one ends."""

import inspect
import traceback
from collections.abc import Callable

import pytest

from autograder.errors import GraderFault
from autograder.failures import Blocked, Failure
from autograder.job import Job
from autograder.sandbox.watchdog import WALL_CLOCK_FACTOR
from autograder.scorecard import Check, Outcome, Scorecard

CHECK = pytest.StashKey[Check]()
OUTPUT = pytest.StashKey[Callable[[], str]]()

BACKSTOP_MARGIN_SECONDS = 300


class Referee:
    def __init__(self, job: Job, scorecard: Scorecard) -> None:
        self._job, self._scorecard = job, scorecard
        self._manifest = job.assignment.manifest
        self.faults: list[str] = []
        self.fault_is_hidden = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.faults.append(report.longreprtext)
            self.fault_is_hidden |= report.nodeid.startswith(
                self._job.assignment.course.hidden.name
            )

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        """Keep what is due. All public checks run first, so no hidden data can reach them."""
        for item in items:
            hidden = item.path.is_relative_to(self._job.assignment.hidden)
            item.stash[CHECK] = Check(item.originalname.removeprefix("test_"), hidden)
        self._match_with_manifest({item.stash[CHECK] for item in items})
        selected = self._job.selected_rules()
        due = self._manifest.with_prerequisites(selected)
        if self._job.debug:  # the first breakpoint should be in the check that was asked for
            due = [rule for rule in due if rule in selected]
        items[:] = sorted(
            (item for item in items if item.stash[CHECK].rule in due and not self.faults),
            key=lambda item: (item.stash[CHECK].hidden, due.index(item.stash[CHECK].rule)),
        )
        for item in items:
            check = item.stash[CHECK]
            docstring = inspect.getdoc(item.function) or check.rule.replace("_", " ")
            self._scorecard.titles[check] = docstring.partition("\n")[0]
            if not self._job.debug:
                seconds = self._manifest.seconds_for(check.rule) * WALL_CLOCK_FACTOR
                item.add_marker(pytest.mark.timeout(seconds + BACKSTOP_MARGIN_SECONDS))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if blocker := self._scorecard.blocker(item.stash[CHECK]):
            raise Blocked(blocker)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        check = item.stash[CHECK]
        if call.excinfo is None:
            if call.when == "call":
                self._scorecard.record(check, Outcome(None))
        elif failure := _as_failure(call.excinfo.value):
            output = item.stash[OUTPUT]() if OUTPUT in item.stash else ""
            self._scorecard.record(check, Outcome(failure, output))
        else:
            self.faults.append(f"In the check {check.name}:\n{_story(call.excinfo.value)}")
            self.fault_is_hidden |= check.hidden
            item.session.shouldfail = "the grader failed"
        # pytest's own report would spend longer on its traceback than most checks take.
        assert call.when != "collect"
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )

    def _match_with_manifest(self, found: set[Check]) -> None:
        for check in sorted(found):
            if check.rule not in self._manifest.rules:
                self.faults.append(f"test_{check.rule} is not under `checks` in assignment.toml.")
        for rule in self._manifest.rules:
            if Check(rule, False) not in found and not self.faults:
                self.faults.append(f"`checks.{rule}` has no public function test_{rule}.")


def _story(error: BaseException) -> str:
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
