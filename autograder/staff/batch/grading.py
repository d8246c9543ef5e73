"""Grading every submission that has no saved result, on this machine or on a cluster."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.assignment import Assignment
from autograder.errors import GraderFault, UsageError
from autograder.intake.download import Download
from autograder.intake.submission import Submission
from autograder.judge.grading import UNCONFINED
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.report import deciding_checks
from autograder.judge.separate import grade_separately
from autograder.parallel import run_tasks
from autograder.results import Result, write_json
from autograder.sandbox.staging import package_folder
from autograder.staff.batch.rows import Work

MAPS_FOLDER = "layouts"
_IRRELEVANT = {"handout.md", "variants.toml"}  # no grade depends on these


class Store:
    """Saved results, each under a key that changes whenever the grade could."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, key: str) -> Result | None:
        """Return a saved result. One that is missing or damaged must be graded again."""
        try:
            return msgspec.json.decode((self._folder / f"{key}.json").read_bytes(), type=Result)
        except (OSError, msgspec.MsgspecError):
            return None

    def save(self, key: str, result: Result) -> None:
        write_json(self._folder / f"{key}.json", result)


def _digest(named_contents: Iterable[tuple[str, bytes]]) -> str:
    whole = hashlib.sha256()
    for name, content in named_contents:
        whole.update(f"{name!a} {len(content)}\n".encode())
        whole.update(content)
    return whole.hexdigest()


def fingerprint(assignment: Assignment) -> str:
    """Hash everything that a grade depends on, except the submission and the install path."""
    return _digest(_grading_files(assignment))


def _grading_files(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    manifest, root = assignment.manifest, assignment.course.root
    packages = [package_folder(name) for name in ("autograder", *manifest.library.packages)]
    shipped = [path for pattern in manifest.ship for path in sorted(root.glob(pattern))]
    solutions = [assignment.solutions / name for name in manifest.files]
    # A library finds its own maps beside its package, which may be far from the course.
    maps = [folder / MAPS_FOLDER for folder in (root, *(path.parent for path in packages[1:]))]
    yield "edition", manifest.edition.encode()
    yield "python", str(sys.version_info[:2]).encode()
    checks = assignment.check_folders
    checks += [assignment.course.hidden / folder.name for folder in checks]
    for place in (*checks, *solutions, *shipped, *maps, *packages):
        for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
            name = path.relative_to(place.parent)
            clutter = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if path.is_file() and not clutter and path.name not in _IRRELEVANT:
                yield name.as_posix(), path.read_bytes()


class _Task(NamedTuple):
    key: str
    submission: Submission


@dataclass(frozen=True)
class Grader:
    """Grades submissions. It is sent to a cluster's workers, so it holds no check or answer."""

    assignment: Assignment
    fingerprint: str
    confined: bool
    jobs: int
    scheduler: str | None

    def check_machine(self) -> None:
        """Refuse, before any student code runs, if the machine cannot grade safely."""
        tasks = run_tasks(self._probe, [None], jobs=1, scheduler=self.scheduler, on_error=_explain)
        for _, problem in tasks:
            if problem:
                raise UsageError(problem)

    def grade_class(self, download: Download, works: list[Work], store: Store) -> int:
        """Fill in `works`, saving each result as it ends. Return how many were really graded."""

        def read() -> Iterator[tuple[Work, Submission]]:
            for work, submission in zip(works, download, strict=True):
                work.submission = replace(submission, files={})
                yield work, submission

        return self._grade_all(read(), len(works), store)

    def grade_pairs(self, download: Download, works: list[Work], store: Store) -> int:
        """Grade each upload again that a partner's files complete."""
        partners = {work: work.completed_by for work in works if work.completed_by}
        if not partners:
            return 0
        needed = {*partners, *partners.values()}
        files = {w: read.files for w, read in zip(works, download, strict=True) if w in needed}
        joined = [
            (work, replace(work.submission, files=files[partner] | files[work]))
            for work, partner in partners.items()
        ]
        return self._grade_all(joined, len(joined), store)

    def _grade_all(self, works: Iterable[tuple[Work, Submission]], count: int, store: Store) -> int:
        waiting: dict[str, list[Work]] = {}  # identical submissions are graded once
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        progress = Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        )
        bar = progress.add_task("Grading", total=count)

        def tasks() -> Iterator[_Task]:
            for work, submission in works:
                if submission.hold:
                    progress.advance(bar)
                    continue
                work.key = self._key(submission)
                saved = store.load(work.key)
                if saved:
                    _record(work, saved)
                    progress.advance(bar)
                elif work.key in waiting:
                    waiting[work.key].append(work)
                else:
                    waiting[work.key] = [work]
                    yield _Task(work.key, submission)

        graded = 0
        with progress:
            for task, result in run_tasks(
                self._grade,
                tasks(),
                jobs=self.jobs,
                scheduler=self.scheduler,
                threads=True,
                on_error=_explain,
            ):
                graded += 1
                try:
                    if isinstance(result, Result):
                        store.save(task.key, result)
                except OSError as error:
                    result = f"The result could not be saved: {error}"
                for work in waiting.pop(task.key):
                    _record(work, result)
                    progress.advance(bar)
        return graded

    def _key(self, submission: Submission) -> str:
        terms = f"{self.fingerprint} confined={self.confined}".encode()
        return _digest([("", terms), *sorted(submission.files.items())])

    def _grade(self, task: _Task) -> Result | str:
        self._check_copy()
        try:
            return self._grade_once(task.submission)
        except (GraderFault, OSError):  # such as a killed judge, or a disk that was full
            return self._grade_once(task.submission)

    def _grade_once(self, submission: Submission) -> Result:
        with TemporaryDirectory(prefix="submission-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            submission.write(folder)
            job = Job(self.assignment, folder, require_confinement=self.confined, second_try=True)
            return grade_separately(job)

    def _probe(self, _: None) -> str:
        self._check_copy()
        if not self.confined:
            return ""
        try:
            with TemporaryDirectory() as empty:
                job = Job(self.assignment, Path(empty))
                with open_pool(job) as pool:
                    return UNCONFINED if pool.confinement == "none" else ""
        except (GraderFault, OSError):
            return ""  # the trouble may pass, and each grading demands confinement again

    def _check_copy(self) -> None:
        if self.scheduler and fingerprint(self.assignment) != self.fingerprint:
            raise GraderFault(
                f"a cluster worker's course at {self.assignment.course.root}, or its grader or"
                " Python, is missing or differs from this machine's"
            )


def _explain(error: Exception) -> str:
    expected = isinstance(error, GraderFault | UsageError)
    return str(error) if expected and str(error) else f"{type(error).__name__}: {error}"


def _record(work: Work, result: Result | str) -> None:
    """Keep the scores of a result, or else the message of a fault."""
    if isinstance(result, str):
        work.scores, work.concerns, work.fault = None, [], result
        return
    work.scores = {question.name: question.score for question in result.questions}
    work.concerns, work.fault = list(result.concerns), ""
    failed = []
    for question in result.questions:
        failed += [c for c in deciding_checks(question) if c.status not in ("passed", "blocked")]
    if failed and all(check.hidden for check in failed):
        names = ", ".join(check.rule for check in failed)
        work.concerns.append(f"Only hidden checks fail, so the student saw no failure: {names}.")
