"""A pytest session that holds an assignment's checks, ready to run on any submission."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import pytest

from autograder.judge import fixtures
from autograder.judge.collection import CHECK, all_checks
from autograder.judge.job import Job
from autograder.judge.plugin import Faults
from autograder.prerequisites import MARK, Prerequisites
from autograder.support.errors import GraderFault

Answer = TypeVar("Answer")

_UNUSED_PLUGINS = (
    "cacheprovider", "capture", "debugging", "doctest", "faulthandler", "junitxml", "logging",
    "pastebin", "stepwise", "terminal", "threadexception", "unittest", "unraisableexception",
)  # fmt: skip


class Checks(NamedTuple):
    """All the checks of an assignment. Each process can run them once."""

    config: pytest.Config
    items: list[pytest.Function]
    prerequisites: dict[str, Prerequisites]  # of every rule, in running order


def with_checks(job: Job, use: Callable[[Checks], Answer]) -> Answer:
    """Collect the checks, and return `use(checks)`. They last only as long as that call.

    Of the job, only its assignment and where and whether hidden checks run bear on what is found.
    """
    collector = _Collector(job, use)
    # Nothing of the user's own pytest set-up may bear on a grade.
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with _importing_checks(job), pytest.MonkeyPatch.context() as patch:
        plugins: list[object] = [collector, fixtures]
        if not job.runs_in_process:
            plugins.append(import_module("pytest_timeout"))
        # Registered by hand, so that its fixtures reach the hidden folder and no other file's do.
        if (job.assignment.public / "conftest.py").is_file():
            plugins.append(import_module("conftest"))
        # pytest would read brackets in the course's path as a test's parameters.
        patch.chdir(job.assignment.home.public.parent)
        status = pytest.main(_pytest_arguments(job), plugins)
    if collector.outcome.done():
        return collector.outcome.result()
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    raise GraderFault(f"pytest ended ({status!r}) before any check had run.")


class _Collector(Generic[Answer]):
    """The pytest plugin that gathers the checks, and hands them over in place of running them."""

    def __init__(self, job: Job, use: Callable[[Checks], Answer]) -> None:
        self._job, self._use = job, use
        self._files: list[pytest.Module] = []
        self._items: list[pytest.Function] = []
        self._prerequisites: dict[str, Prerequisites] = {}
        self._faults = Faults()
        self.outcome: Future[Answer] = Future()

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", f"{MARK}: what a check builds on")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if type(collector) is pytest.Module:
            self._files.append(collector)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            hidden = report.nodeid.startswith(self._job.assignment.course.hidden.name)
            self._faults.add(report.longreprtext, hidden=hidden)

    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Function]
    ) -> None:
        if not self._faults:
            self._items = items[:] = all_checks(self._job, session, self._files, items)
        if not self._faults:
            self._match_with_manifest(items)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            self._faults.raise_any()
            checks = Checks(session.config, self._items, self._prerequisites)
            self.outcome.set_result(self._use(checks))
        except BaseException as error:  # pytest would turn it into an exit status
            self.outcome.set_exception(error)
        return True

    def _match_with_manifest(self, items: list[pytest.Function]) -> None:
        """Make sure that the manifest and the checks agree, and note each rule's prerequisites."""
        rules, faults = self._job.assignment.manifest.rules, self._faults.public
        for name in sorted({item.stash[CHECK].rule for item in items} - rules.keys()):
            faults.append(f"test_{name} is not under `checks` in assignment.toml.")
        public = {i.stash[CHECK].rule: i for i in items if not i.stash[CHECK].hidden}
        known = self._prerequisites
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


@contextmanager
def _importing_checks(job: Job) -> Iterator[None]:
    """Let the checks import their helpers, and forget them all afterwards."""
    folders = [layer.public.parent for layer in job.assignment.course.layers]
    own, *shared = map(str, job.assignment.check_folders)
    known = set(sys.modules)
    sys.path[:] = [own, *sys.path, *shared]
    try:
        yield
    finally:
        for public in (own, *shared):
            sys.path.remove(public)
        for name in set(sys.modules) - known:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if any(map(file.is_relative_to, folders)):
                del sys.modules[name]


def _pytest_arguments(job: Job) -> list[str]:
    folders = [job.assignment.public, *[job.assignment.hidden] * job.runs_hidden]
    root = job.assignment.home.public.parent
    return [
        *(str(folder.relative_to(root)) for folder in folders),
        "--rootdir=.",
        "--confcutdir=.",
        f"--config-file={os.devnull}",
        "--noconftest",
        "--import-mode=importlib",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
    ]
