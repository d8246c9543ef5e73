"""Running each check until its outcome is the code's own, and noting what staff should look at."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import pytest

from autograder.failures import Failure
from autograder.judge.collection import CHECK
from autograder.judge.job import Job
from autograder.judge.pool import Pool
from autograder.judge.proxy import Student
from autograder.judge.scorecard import Scorecard
from autograder.sandbox.backend import ImportWanted
from autograder.sandbox.machine import MachineTrouble, is_machine_trouble
from autograder.worker.refusals import HINDRANCES

STUDENT = pytest.StashKey[Student]()


class Runner:
    """A pytest plugin. The other plugins never hear of a try that does not count."""

    def __init__(self, job: Job, scorecard: Scorecard, pools: list[Pool]) -> None:
        self._job, self._scorecard, self._pools = job, scorecard, pools
        self.pool = pools[0]  # where the current check's worker runs
        self._run_again = False
        self._doubtful: dict[str, str] = {}
        self._hindered: dict[str, list[str]] = {}  # the failed checks, by the id of a cause
        self._trouble: Exception | None = None

    def run(self, items: Sequence[pytest.Item]) -> None:
        """Run the checks, or raise if the machine gets in the way."""
        if len(self._pools) == 1:
            self._run(items, self.pool)
        else:
            self._run_side_by_side(items)
        if self._trouble:
            raise self._trouble

    def _run_side_by_side(self, items: Sequence[pytest.Item]) -> None:
        from autograder.judge.lanes import LaneFailed, Lanes  # it needs fork()

        try:
            Lanes(self._job, self._scorecard, items).run(self._pools, self._run)
        except (LaneFailed, OSError):
            raise MachineTrouble("The checks could not run side by side.") from None

    def _run(self, items: Sequence[pytest.Item], pool: Pool) -> bool:
        self.pool = pool
        for item, next_item in zip_longest(items, items[1:]):
            self._run_again = True
            while self._run_again:
                self._run_again = False
                item.ihook.pytest_runtest_protocol(item=item, nextitem=next_item)
                if self._trouble or item.session.shouldfail:
                    return False
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        error = call.excinfo.value if call.excinfo else None
        try:
            if error and is_machine_trouble(error):
                raise error
            if call.when == "call" or (call.when == "setup" and error):
                self._end_try(item, error)
        except Exception as trouble:
            self._trouble = self._trouble or trouble
        if self._run_again or self._trouble:
            assert call.when != "collect"
            return pytest.TestReport(item.nodeid, item.location, {}, "skipped", None, call.when)
        return None

    def _end_try(self, item: pytest.Item, error: BaseException | None) -> None:
        self._run_again = self.pool.end_try(error)
        if error is None or self._run_again:
            return
        name = item.stash[CHECK].name
        if self.pool.doubt:
            self._doubtful[name] = self.pool.doubt
        if student := item.stash.get(STUDENT, None):
            for cause in sorted(student.cause_ids & HINDRANCES.keys()):
                self._hindered.setdefault(cause, []).append(name)

    def concerns(self) -> Iterator[str]:
        for how in dict.fromkeys(self._doubtful.values()):
            checks = [name for name, ending in self._doubtful.items() if ending == how]
            yield f"The code {how} in both tries at {', '.join(checks)}."
        for cause, checks in self._hindered.items():
            names = textwrap.shorten(", ".join(dict.fromkeys(checks)), 120, placeholder=" ...")
            yield f"The code {HINDRANCES[cause]}. It may be correct, yet it fails {names}."


def files_that_never_load(job: Job, pool: Pool) -> Iterator[str]:
    """Name each handed-in file that fails before any of its functions is called."""
    manifest = job.assignment.manifest
    for name in manifest.files:
        if name not in pool.unusable and (failure := _try_to_load(name, job, pool)):
            parts = map(_short, [" ".join(failure.lines), failure.cause])
            yield f"{name} never loaded: {' '.join(parts)}".rstrip()


def _short(text: str) -> str:
    return textwrap.shorten("".join(c if c.isprintable() else " " for c in text), 240)


def _try_to_load(name: str, job: Job, pool: Pool) -> Failure | None:
    while True:
        error: Failure | ImportWanted | None = None
        with pool.worker(job.assignment.manifest.limits.check_seconds) as worker:
            try:
                Student(worker.ask, {}, "").load(name.removesuffix(".py"))
            except (Failure, ImportWanted) as raised:
                error = raised
            if not pool.end_try(error):
                return error if isinstance(error, Failure) else None
