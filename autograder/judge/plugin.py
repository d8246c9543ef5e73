"""The pytest plugin that gives each check its verdict."""

import inspect
import traceback
from collections.abc import Generator

import pytest

from autograder.expect import PASSED_COMPARISONS, Comparison, find_ambiguity
from autograder.failures import Blocked, Failure
from autograder.judge.collection import CHECK, all_checks
from autograder.judge.fixtures import KNOWN_FAILURES, OUTPUT
from autograder.judge.job import Job
from autograder.judge.runner import STUDENT
from autograder.judge.scorecard import Scorecard, Verdict
from autograder.prerequisites import MARK, Prerequisites, with_prerequisites
from autograder.sandbox.machine import wall_clock_limit
from autograder.support.errors import GraderFault

BACKSTOP_MARGIN_SECONDS = 300


class Referee:
    def __init__(self, job: Job, scorecard: Scorecard) -> None:
        self._job, self._scorecard = job, scorecard
        self._manifest = job.assignment.manifest
        self._faults: dict[bool, list[str]] = {False: [], True: []}  # by whether they are hidden
        self._files: list[pytest.Module] = []

    @property
    def faults(self) -> list[str]:
        """What went wrong in the grader. A public fault may be the cause of the hidden ones."""
        return self._faults[self.fault_is_hidden]

    @property
    def fault_is_hidden(self) -> bool:
        return bool(self._faults[True]) and not self._faults[False]

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", f"{MARK}: what a check builds on")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if type(collector) is pytest.Module:
            self._files.append(collector)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            hidden = report.nodeid.startswith(self._job.assignment.course.hidden.name)
            self._faults[hidden].append(report.longreprtext)

    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Function]
    ) -> None:
        """Keep what is due. All public checks run first, so no hidden data can reach them."""
        if not self.faults:
            items[:] = all_checks(self._job, session, self._files, items)
        if not self.faults:
            self._match_with_manifest(items)
        if self.faults:
            items.clear()
            return
        selected = self._job.selected_rules()
        due = with_prerequisites(selected, self._scorecard.prerequisites)
        if self._job.debug:  # the first breakpoint should be in the check that was asked for
            due = [rule for rule in due if rule in selected]
        items[:] = sorted(
            (item for item in items if item.stash[CHECK].rule in due),
            key=lambda item: (item.stash[CHECK].hidden, due.index(item.stash[CHECK].rule)),
        )
        for item in items:
            check = item.stash[CHECK]
            docstring = inspect.getdoc(item.function) or check.rule.replace("_", " ")
            self._scorecard.titles[check] = docstring.partition("\n")[0]
            if not self._job.runs_in_process:
                seconds = wall_clock_limit(self._manifest.seconds_for(check.rule))
                item.add_marker(pytest.mark.timeout(seconds + BACKSTOP_MARGIN_SECONDS))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if blocker := self._scorecard.blocker(item.stash[CHECK]):
            raise Blocked(blocker)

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
            self._scorecard.record(check, Verdict(failure, output, unwritten=unwritten))
        else:
            fault = f"In the check {check.name}:\n{_describe(call.excinfo.value)}"
            self._faults[check.hidden].append(fault)
            item.session.shouldfail = "the grader failed"
        # pytest's own report would spend longer on its traceback than most checks take.
        assert call.when != "collect"
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )

    def _match_with_manifest(self, items: list[pytest.Function]) -> None:
        """Make sure that the manifest and the checks agree, and note each rule's prerequisites."""
        rules, faults = self._manifest.rules, self._faults[False]
        for name in sorted({item.stash[CHECK].rule for item in items} - rules.keys()):
            faults.append(f"test_{name} is not under `checks` in assignment.toml.")
        public = {i.stash[CHECK].rule: i for i in items if not i.stash[CHECK].hidden}
        known = self._scorecard.prerequisites
        for name, rule in rules.items():
            if name not in public:
                faults.append(f"`checks.{name}` has no public function test_{name}.")
                return
            marks = [mark.kwargs for mark in public[name].iter_markers(MARK)]
            needed = [*rule.needs, *(other for mark in marks for other in mark["needs"])]
            declared = [*rule.after, *(other for mark in marks for other in mark["after"])]
            for other in needed:
                if other not in known:
                    faults.append(f"{name} needs {other}, so assignment.toml must list that above.")
            after = [other for other in declared if other in known]
            known[name] = Prerequisites(needed, after, declared)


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
