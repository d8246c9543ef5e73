"""Grading one submission. The judge holds the checks and the score, and runs no student code."""

import os
import sys
import traceback
from importlib import import_module

from autograder.errors import GraderFault, HiddenFault, UsageError
from autograder.job import Job
from autograder.results import Result
from autograder.sandbox.pool import Pool, open_pool
from autograder.scorecard import Scorecard

UNCONFINED = (
    "student code cannot be confined here, which takes Linux with Landlock and libseccomp."
    " Use a Linux container or WSL, or pass --unconfined if you trust every submission"
)

_UNUSED_PLUGINS = (
    "cacheprovider", "capture", "debugging", "doctest", "faulthandler", "junitxml", "logging",
    "pastebin", "stepwise", "terminal", "threadexception", "unittest", "unraisableexception",
)  # fmt: skip


def grade(job: Job) -> Result:
    """Grade in this process. Checks stay imported afterwards, so call it once; see `apart`."""
    if not job.code.is_dir():
        raise UsageError(f"{job.code} is not a folder")
    job.selected_rules()  # a misspelt name is refused before any work is done
    try:
        with open_pool(job.assignment, job.code, fork=job.fork, run_as=job.run_as) as pool:
            if job.require_confinement and pool.confinement == "none":
                raise UsageError(UNCONFINED)
            return _run_checks(job, pool).result("none" if job.debug else pool.confinement)
    except (UsageError, GraderFault):
        raise
    except Exception:
        raise GraderFault(traceback.format_exc()) from None


def _run_checks(job: Job, pool: Pool) -> Scorecard:
    # Imported only now, while the workers' parent warms up on another core.
    import pytest

    from autograder.fixtures import Fixtures
    from autograder.plugin import Referee

    scorecard = Scorecard(job)
    referee, fixtures = Referee(job, scorecard), Fixtures(job, pool, scorecard)
    plugins: list[object] = [referee, fixtures]
    sys.path.insert(0, str(job.assignment.public))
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

    if referee.faults:
        raise (HiddenFault if referee.fault_is_hidden else GraderFault)("\n".join(referee.faults))
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if scorecard.never_ran() or not scorecard.titles:
        raise GraderFault(f"pytest ended ({status!r}) before every check had run.")
    if job.record and scorecard.all_passed():
        fixtures.save_stored_values()
    return scorecard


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
        "-ppytest_timeout",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
    ]
