"""A judge that stays for many grades, so that it pays for its start only once.

It is three processes, each forked from the one before:

    the first    imports the engine and pytest, and knows of no course
    the second   prepares one assignment: its checks, their index and the fork server
    the third    grades one submission, and ends

Only the third reads a submission, so none can leave anything behind for the next. If any of them
dies, all end without an answer. Where forking is not safe, the first grades one job by itself.

Jobs come on standard input, and answers go to standard output. separate.py is the other side.
"""

import gc
import io
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from autograder.judge.grading import grade_once, run_checks, why_no_grade
from autograder.judge.job import Job
from autograder.judge.pool import Shared, open_pools, open_shared
from autograder.model.assignment import Assignment, HiddenData
from autograder.model.course import Course
from autograder.model.results import Result
from autograder.sandbox.copied_checks import index_of
from autograder.sandbox.machine import MachineTrouble
from autograder.sandbox.staging import code_of_checks
from autograder.support.errors import GraderFault, HiddenFault, UsageError
from autograder.support.garbage import collect_garbage_rarely
from autograder.worker import wire

if TYPE_CHECKING:
    from autograder.judge.session import Checks

PREPARE_AGAIN = b"{}"  # sent ahead of a job that what has been prepared does not suit
BY_SIGNAL = 128  # plus the signal's number: the exit status when a later process was killed

_FINISHED = 100  # an exit status that nothing gives by accident, as 0 might be
_ERRORS = (MachineTrouble, HiddenFault, GraderFault, UsageError)  # each ahead of its base class
_IMPORTED_AHEAD = (
    "autograder.judge.lanes",
    "autograder.judge.session",
    "autograder.sandbox.forked",
    "pytest_timeout",
)


def encode_job(job: Job) -> bytes:
    order = {field.name: getattr(job, field.name) for field in fields(job)}
    assignment, root = job.assignment, job.assignment.course.root.absolute()
    order["assignment"] = [root, assignment.label, assignment.hidden_data]
    return json.dumps(order, default=str).encode()


def decode_answer(answer: bytes) -> Result:
    """Return the result, or raise the reason why there is none."""
    decoded: Result | tuple[int, str] = msgspec.json.decode(answer, type=Result | tuple[int, str])
    if isinstance(decoded, Result):
        return decoded
    kind, reason = decoded
    raise _ERRORS[kind](reason)


class Resident:
    def __init__(self) -> None:
        # What one process read ahead would be lost to the next.
        self._jobs = io.BufferedReader(io.FileIO(os.dup(0)), buffer_size=1)
        self._answers = os.fdopen(os.dup(1), "wb")
        self._owes_an_answer = False
        os.dup2(2, 1)  # a check may print
        collect_garbage_rarely()

    def serve_once(self) -> None:
        import_module("autograder.judge.session")  # the job may be long in coming
        order = self._next_order()
        with self._errors_answered():
            self._answer(grade_once(_job(order, _assignment(order))))

    def serve(self) -> NoReturn:
        for module in _IMPORTED_AHEAD:
            import_module(module)
        while True:
            _in_fork(self._serve_assignment)

    def _serve_assignment(self) -> None:
        from autograder.judge.session import with_checks

        order = self._next_order()
        with self._errors_answered():
            first = _job(order, _assignment(order))
            with open_shared(first) as shared:
                index_of(code_of_checks(first.assignment))
                with_checks(first, partial(self._serve_submissions, first, shared))

    def _serve_submissions(self, job: Job, shared: Shared, checks: "Checks") -> None:
        while True:
            _in_fork(partial(self._serve_submission, job, shared, checks))
            if not (order := self._next_order()):
                return
            job = _job(order, job.assignment)

    def _serve_submission(self, job: Job, shared: Shared, checks: "Checks") -> None:
        with self._errors_answered():
            with open_pools(job, shared) as pools:
                result = run_checks(job, checks, pools)
            self._answer(result)

    def _next_order(self) -> dict[str, Any]:
        """Return the fields of a job, or nothing for PREPARE_AGAIN."""
        self._owes_an_answer = False
        try:
            order = dict(json.loads(wire.receive(self._jobs)))
        except EOFError:
            sys.exit("Nobody is waiting for this judge.")
        self._owes_an_answer = bool(order)
        return order

    def _answer(self, answer: Result | tuple[int, str]) -> None:
        if self._owes_an_answer:  # or else it would pass for the answer to the next job
            self._owes_an_answer = False
            wire.send(self._answers, msgspec.json.encode(answer))

    @contextmanager
    def _errors_answered(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reason = why_no_grade(error)
            kind = next(n for n, kind in enumerate(_ERRORS) if isinstance(reason, kind))
            self._answer((kind, str(reason).encode(errors="replace").decode()))


def _assignment(order: dict[str, Any]) -> Assignment:
    root, label, hidden_data = order["assignment"]
    assignment = Assignment.load(Course(Path(root)), label)
    return replace(assignment, hidden_data=hidden_data and HiddenData(*hidden_data))


def _job(order: dict[str, Any], assignment: Assignment) -> Job:
    options = {name: value for name, value in order.items() if name not in ("assignment", "code")}
    return Job(assignment, Path(order["code"]), **options)


def _in_fork(work: Callable[[], None]) -> None:
    """Do the work in a child. If that dies, end this process too, with its status."""

    def work_to_the_end() -> None:
        work()
        sys.exit(_FINISHED)

    gc.freeze()  # a collection in the child would otherwise copy every page of this process
    child = multiprocessing.get_context("fork").Process(target=work_to_the_end)
    child.start()
    child.join()
    if (status := child.exitcode or 0) != _FINISHED:
        sys.exit(status if status >= 0 else BY_SIGNAL - status)
    child.close()
