"""Grading one submission. The judge holds the checks and the score, and runs no student code."""

import dataclasses
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.scorecard import Scorecard
from autograder.model.results import Result
from autograder.sandbox.machine import MachineTrouble, is_machine_trouble
from autograder.support.errors import GraderFault, HiddenFault, UsageError

if TYPE_CHECKING:
    from autograder.judge.runner import Runner

PAUSES_BEFORE_TRIES = (0, 0.5, 2)  # in seconds
UNCONFINED = (
    "student code cannot be confined here, which takes Linux with Landlock and libseccomp."
    " Use a Linux container or WSL, or pass --unconfined if you trust every submission"
)

_UNUSED_PLUGINS = (
    "cacheprovider", "capture", "debugging", "doctest", "faulthandler", "junitxml", "logging",
    "pastebin", "stepwise", "terminal", "threadexception", "unittest", "unraisableexception",
)  # fmt: skip


def grade(job: Job) -> Result:
    """Grade in this process. If the machine gets in the way, start again; never guess a grade."""
    if not job.code.is_dir():
        raise UsageError(f"{job.code} is not a folder")
    job.selected_rules()  # a misspelt name is refused before any work is done
    for pause in PAUSES_BEFORE_TRIES:
        time.sleep(pause)
        try:
            return _grade_once(job)
        except Exception as error:
            if is_machine_trouble(error):
                trouble = str(error).strip() or "There is not enough memory."
            elif isinstance(error, UsageError | GraderFault):
                raise
            else:
                raise GraderFault(traceback.format_exc()) from None
        job = dataclasses.replace(job, cores=1)
    raise MachineTrouble(f"It tried {len(PAUSES_BEFORE_TRIES)} times on this machine. {trouble}")


def _grade_once(job: Job) -> Result:
    with ExitStack() as stack:
        pools = [stack.enter_context(open_pool(job)) for _ in range(job.lanes)]
        # Imported only now, while the workers' parents warm up.
        from autograder.judge.runner import Runner, files_that_never_load

        confinement = pools[0].confinement
        if any(pool.confinement != confinement for pool in pools):
            raise MachineTrouble("The confinement did not hold every time.")
        if job.require_confinement and confinement == "none":
            raise UsageError(UNCONFINED)
        scorecard = Scorecard(job)
        runner = Runner(job, scorecard, pools)
        with _importing_checks(job):
            _run_checks(job, scorecard, runner)
        result = scorecard.result(confinement)
        if job.second_try and not scorecard.all_passed():
            return replace(
                result, concerns=[*files_that_never_load(job, pools[0]), *runner.concerns()]
            )
        return result


@contextmanager
def _importing_checks(job: Job) -> Iterator[None]:
    """Let the checks import their helpers, and forget them all afterwards."""
    folder = job.assignment.course.public.parent
    own, *shared = map(str, job.assignment.check_folders)
    known = set(sys.modules)
    sys.path[:] = [own, *sys.path, *shared]
    try:
        yield
    finally:
        for public in (own, *shared):
            sys.path.remove(public)
        for name in set(sys.modules) - known:
            if Path(getattr(sys.modules[name], "__file__", None) or "").is_relative_to(folder):
                del sys.modules[name]


def _run_checks(job: Job, scorecard: Scorecard, runner: "Runner") -> None:
    import pytest

    from autograder.judge.fixtures import Fixtures
    from autograder.judge.plugin import Referee

    referee, fixtures = Referee(job, scorecard), Fixtures(job, runner, scorecard)
    plugins: list[object] = [referee, fixtures, runner]
    if not job.runs_in_process:
        plugins.append(import_module("pytest_timeout"))
    # Registered by hand, so that its fixtures reach the hidden folder and no other file's do.
    if (job.assignment.public / "conftest.py").is_file():
        plugins.append(import_module("conftest"))

    # Nothing of the user's own pytest set-up may bear on a grade.
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with pytest.MonkeyPatch.context() as patch:
        # pytest would read brackets in the course's path as a test's parameters.
        patch.chdir(job.assignment.course.public.parent)
        status = pytest.main(_pytest_arguments(job), plugins)

    if runner.trouble:
        raise runner.trouble
    if referee.faults:
        raise (HiddenFault if referee.fault_is_hidden else GraderFault)("\n".join(referee.faults))
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if scorecard.never_ran() or not scorecard.titles:
        raise GraderFault(f"pytest ended ({status!r}) before every check had run.")
    if job.records and scorecard.all_passed():
        fixtures.save_stored_values()


def _pytest_arguments(job: Job) -> list[str]:
    folders = [job.assignment.public, *[job.assignment.hidden] * job.runs_hidden]
    root = job.assignment.course.public.parent
    return [
        *(str(folder.relative_to(root)) for folder in folders),
        "--rootdir=.",
        "--confcutdir=.",
        f"--config-file={os.devnull}",
        "--noconftest",
        "--import-mode=importlib",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
    ]
