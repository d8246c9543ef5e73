"""Grading one submission. The judge holds the checks and the score, and runs no student code."""

import dataclasses
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.judge.job import Job
from autograder.judge.pool import Pool, open_pools, open_shared
from autograder.judge.scorecard import Scorecard
from autograder.judge.stored import StoredValues
from autograder.model.results import Confinement, Result
from autograder.sandbox.machine import MachineTrouble, is_machine_trouble
from autograder.support.errors import GraderFault, UsageError
from autograder.support.garbage import rare_collections

if TYPE_CHECKING:
    from autograder.judge.session import Checks

PAUSES_BEFORE_TRIES = (0, 0.5, 2)  # in seconds
UNCONFINED = (
    "student code cannot be confined here, which takes Linux with Landlock and libseccomp."
    " Use a Linux container or WSL, or pass --unconfined if you trust every submission"
)


def grade(job: Job) -> Result:
    """Grade in this process."""
    job.selected_rules()  # a misspelt name is refused before any work is done
    with nullcontext() if job.runs_in_process else rare_collections():
        return with_tries(grade_once, job)


def with_tries(attempt: Callable[[Job], Result], job: Job) -> Result:
    """If the machine gets in the way, start again; never guess a grade."""
    if not job.code.is_dir():
        raise UsageError(f"{job.code} is not a folder")
    for pause in PAUSES_BEFORE_TRIES:
        time.sleep(pause)
        try:
            return attempt(job)
        except Exception as error:
            reason = why_no_grade(error)
            if not isinstance(reason, MachineTrouble):
                raise reason from None
        job = dataclasses.replace(job, cores=1)
    raise MachineTrouble(f"It tried {len(PAUSES_BEFORE_TRIES)} times on this machine. {reason}")


def why_no_grade(error: Exception) -> UsageError | GraderFault:
    """Return what an exception in the judge means for the user."""
    if is_machine_trouble(error):
        return MachineTrouble(str(error).strip() or "There is not enough memory.")
    if isinstance(error, UsageError | GraderFault):
        return error
    return GraderFault("".join(traceback.format_exception(error)))


def grade_once(job: Job) -> Result:
    with open_shared(job) as shared, open_pools(job, shared) as pools:
        # pytest is imported only now, while the workers' parents get ready.
        from autograder.judge.session import with_checks

        return with_checks(job, lambda checks: run_checks(job, checks, pools))


def run_checks(job: Job, checks: "Checks", pools: list[Pool]) -> Result:
    from autograder.judge.fixtures import GRADING, Grading
    from autograder.judge.plugin import Referee
    from autograder.judge.runner import Runner, files_that_never_load

    confinement = _confinement(job, pools)
    scorecard = Scorecard(job, checks.prerequisites)
    referee, runner = Referee(job, scorecard), Runner(job, scorecard, pools)
    stores = {hidden: StoredValues.of(job, hidden=hidden) for hidden in {False, job.runs_hidden}}
    checks.config.stash[GRADING] = Grading(job, runner, scorecard, stores)
    for plugin in (referee, runner):
        checks.config.pluginmanager.register(plugin)

    runner.run(referee.choose(checks.items))
    referee.faults.raise_any()
    if scorecard.never_ran() or not scorecard.titles:
        raise GraderFault("pytest ended before every check had run.")
    if job.records and scorecard.all_passed():
        for store in stores.values():
            store.save()
    result = scorecard.result(confinement)
    if job.second_try and not scorecard.all_passed():
        return replace(result, concerns=[*files_that_never_load(job, pools[0]), *runner.concerns()])
    return result


def _confinement(job: Job, pools: list[Pool]) -> Confinement:
    confinement = pools[0].confinement
    if any(pool.confinement != confinement for pool in pools):
        raise MachineTrouble("The confinement did not hold every time.")
    if job.require_confinement and confinement == "none":
        raise UsageError(UNCONFINED)
    return confinement
