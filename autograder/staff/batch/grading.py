"""Grading every submission that has no saved result, here or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.assignment import Assignment
from autograder.errors import GraderFault, UsageError
from autograder.intake import Download, Submission
from autograder.judge.grading import UNCONFINED
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.separate import grade_separately
from autograder.parallel import run_tasks
from autograder.results import Result
from autograder.staff.batch.rows import Work
from autograder.staff.batch.store import Store, digest, fingerprint


class _Task(NamedTuple):
    key: str
    submission: Submission


@dataclass(frozen=True)
class Grader:
    """It travels to a cluster's workers with each task, so it holds no check and no answer."""

    assignment: Assignment
    fingerprint: str
    confined: bool
    jobs: int
    scheduler: str | None

    def check_machine(self) -> None:
        """Refuse, before any student code runs, if the machine that would run it is unfit."""
        tasks = run_tasks(self._probe, [None], jobs=1, scheduler=self.scheduler, on_error=_explain)
        for _, problem in tasks:
            if problem:
                raise UsageError(problem)

    def grade_class(self, download: Download, works: list[Work], store: Store) -> int:
        """Fill in `works`, saving each result as it ends. Return how many gradings that took."""
        sharing: dict[str, list[Work]] = {}  # identical submissions are graded once
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        progress = Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        )
        bar = progress.add_task("Grading", total=len(works))

        def due() -> Iterator[_Task]:
            for work, submission in zip(works, download, strict=True):
                work.submission = replace(submission, files={})
                if submission.hold:
                    progress.advance(bar)
                    continue
                work.key = self._key(submission)
                if work.key in sharing:
                    sharing[work.key].append(work)
                elif saved := store.load(work.key):
                    _record(work, saved)
                    progress.advance(bar)
                else:
                    sharing[work.key] = [work]
                    yield _Task(work.key, submission)

        graded = 0
        with progress:
            for task, outcome in run_tasks(
                self._grade,
                due(),
                jobs=self.jobs,
                scheduler=self.scheduler,
                threads=True,
                on_error=_explain,
            ):
                graded += 1
                if isinstance(outcome, Result):
                    store.save(task.key, outcome)
                for work in sharing.pop(task.key):
                    _record(work, outcome)
                    progress.advance(bar)
        return graded

    def _key(self, submission: Submission) -> str:
        terms = f"{self.fingerprint} confined={self.confined}".encode()
        return digest([("", terms), *sorted(submission.files.items())])

    def _grade(self, task: _Task) -> Result | str:
        self._check_copy()
        with TemporaryDirectory(prefix="submission-") as folder:
            task.submission.write(Path(folder))
            job = Job(self.assignment, Path(folder), require_confinement=self.confined)
            return grade_separately(job)

    def _probe(self, _: None) -> str:
        self._check_copy()
        if not self.confined:
            return ""
        with TemporaryDirectory() as empty:
            job = Job(self.assignment, Path(empty))
            with open_pool(job) as pool:
                return UNCONFINED if pool.confinement == "none" else ""

    def _check_copy(self) -> None:
        if self.scheduler and fingerprint(self.assignment) != self.fingerprint:
            raise GraderFault(
                f"a cluster worker's course at {self.assignment.course.root}, or its grader or"
                " Python, is missing or differs from this machine's"
            )


def _explain(error: Exception) -> str:
    expected = isinstance(error, GraderFault | UsageError)
    return str(error) if expected and str(error) else f"{type(error).__name__}: {error}"


def _record(work: Work, outcome: Result | str) -> None:
    if isinstance(outcome, Result):
        work.scores = {question.name: question.score for question in outcome.questions}
    else:
        work.fault = outcome
