"""Grading every submission that has no saved result, on this machine or on a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from autograder.judge.grading import UNCONFINED
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment
from autograder.model.results import Result
from autograder.reports.text import deciding_checks
from autograder.sandbox.copied_checks import find_copies
from autograder.sandbox.staging import code_of_checks
from autograder.staff.folder.result_keys import ResultKeys, fingerprint
from autograder.staff.folder.store import Store
from autograder.staff.grades.facts import Outcome
from autograder.staff.grades.mistakes import costs_by_mistake, failed_checks
from autograder.staff.intake.submission import write_code
from autograder.staff.intake.works import Files, code_id
from autograder.support.errors import GraderFault, UsageError
from autograder.support.parallel import run_tasks
from autograder.support.progress import progress


class _Task(NamedTuple):
    key: str
    files: dict[str, bytes]


class Graded(NamedTuple):
    outcomes: dict[str, Outcome]  # by the code's id
    mistakes: dict[str, str]  # the text of each, by its id
    new: int  # how many had no saved result


class Cluster(NamedTuple):
    scheduler: str
    fingerprint: str  # of the course on this machine, which each worker must have too


@dataclass(frozen=True)
class Grader:
    """Grades submissions. It is sent to a cluster's workers, with the hidden seed."""

    assignment: Assignment
    confined: bool
    jobs: int
    cluster: Cluster | None = None

    @property
    def scheduler(self) -> str | None:
        return self.cluster.scheduler if self.cluster else None

    def check_machine(self) -> None:
        """Refuse, before any student code runs, if the machine cannot grade safely."""
        tasks = run_tasks(self._probe, [None], jobs=1, scheduler=self.scheduler, on_error=explain)
        for _, problem in tasks:
            if problem:
                raise UsageError(problem)

    def grade_all(self, codes: list[Files], store: Store) -> Graded:
        """Return what the checks make of each code."""
        found: dict[str, tuple[Outcome, dict[str, str]]] = {}
        waiting: dict[str, str] = {}
        distinct = {code_id(code): code for code in codes}  # identical code is graded once
        keys = ResultKeys(self.assignment, confined=self.confined)

        def tasks() -> Iterator[_Task]:
            for name, code in distinct.items():
                files = store.contents(code)
                key = keys.key(files)
                if saved := store.load_result(key):
                    found[name] = _outcome(key, saved)
                    advance()
                else:
                    waiting[key] = name
                    yield _Task(key, files)

        with progress("Grading", len(distinct)) as advance:
            for task, result in run_tasks(
                self._grade,
                tasks(),
                jobs=self.jobs,
                scheduler=self.scheduler,
                threads=True,
                on_error=explain,
            ):
                try:
                    if isinstance(result, Result):
                        store.save_result(task.key, result)
                except OSError as error:
                    result = f"The result could not be saved: {error}"
                found[waiting[task.key]] = _outcome(task.key, result)
                advance()
        texts = {key: text for name in sorted(found) for key, text in found[name][1].items()}
        return Graded({name: found[name][0] for name in distinct}, texts, len(waiting))

    def run_checks(
        self, files: dict[str, bytes], rules: Sequence[str] = (), library_copies: Sequence[str] = ()
    ) -> Result:
        """Run the checks of these rules, or of all. `library_copies` are among the files."""
        self._check_copy()
        try:
            return self._run_once(files, rules, library_copies)
        except (GraderFault, OSError):  # such as a killed judge, or a disk that was full
            return self._run_once(files, rules, library_copies)

    def _grade(self, task: _Task) -> Result | str:
        result = self.run_checks(task.files)
        return replace(result, concerns=[*result.concerns, *self._copies_used(task.files, result)])

    def _run_once(
        self, files: dict[str, bytes], rules: Sequence[str], library_copies: Sequence[str]
    ) -> Result:
        with TemporaryDirectory(prefix="submission-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            write_code(files, folder)
            job = Job(
                self.assignment,
                folder,
                checks=tuple(rules),
                require_confinement=self.confined,
                second_try=True,
                library_copies=tuple(library_copies),
            )
            return grade_separately(job)

    def _copies_used(self, files: dict[str, bytes], result: Result) -> list[str]:
        """Name each file that lost points for a copy of the checks' code."""
        places = {(check.place.file, check.place.line) for check in result.checks() if check.place}
        copies = find_copies(files, code_of_checks(self.assignment)) if places else []
        used = {(c.file, c.original) for c in copies if (Path(c.file).name, c.line) in places}
        return [
            f"{file} uses a copy of the checks' code in {original}, which earned no points."
            for file, original in sorted(used)
        ]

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
        if self.cluster and fingerprint(self.assignment) != self.cluster.fingerprint:
            raise GraderFault(
                f"a cluster worker's course at {self.assignment.course.root}, or its grader or"
                " Python, is missing or differs from this machine's"
            )


def explain(error: Exception) -> str:
    expected = isinstance(error, GraderFault | UsageError)
    return str(error) if expected and str(error) else f"{type(error).__name__}: {error}"


def _outcome(key: str, result: Result | str) -> tuple[Outcome, dict[str, str]]:
    """Keep a result's scores and mistakes, or a fault's message. Return the mistakes' texts too."""
    if isinstance(result, str):
        return Outcome(fault=result), {}
    failed = []
    for question in result.questions:
        failed += [c for c in deciding_checks(question) if c.status not in ("passed", "blocked")]
    only_hidden = [check.rule for check in failed] if all(c.hidden for c in failed) else []
    scores = {question.name: question.score for question in result.questions}
    mistakes, texts = costs_by_mistake(result)
    outcome = Outcome(key, scores, list(result.concerns), mistakes, only_hidden)
    return replace(outcome, failures=failed_checks(result)), texts
