"""Grading in a judge process of its own, for whoever grades more than once.

The judge stays after a grade, and takes the next job. It is replaced, or prepares again, as soon as
anything that it has read may have changed.
"""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from autograder.judge.grading import with_tries
from autograder.judge.job import Job
from autograder.judge.resident import BY_SIGNAL, PREPARE_AGAIN, decode_answer, encode_job
from autograder.model.results import Result
from autograder.sandbox.machine import MachineTrouble
from autograder.sandbox.staging import map_folders, package_folder
from autograder.support.errors import GraderFault
from autograder.support.stamps import stamp, stamps_under
from autograder.worker import wire
from autograder.worker.setup import library_path

CAN_FORK = sys.platform == "linux"

_KILLED = (-9, BY_SIGNAL + 9)  # as when the machine runs out of memory
_SECONDS_TO_END = 1
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:];"
    " from autograder.judge.resident import Resident; Resident().{}()"
)

_idle: list["_Judge"] = []
_idle_lock = threading.Lock()


def grade_separately(job: Job) -> Result:
    """Grade in a process that has seen no other submission. Many threads can call this at once."""
    return with_tries(_grade_once, job)


def _grade_once(job: Job) -> Result:
    preparation = _preparation(job)
    judge = _take_judge(preparation)
    try:
        result = judge.grade(job, preparation)
    except BaseException:
        judge.close()
        raise
    if not CAN_FORK:  # it has served its one job, and the next may as well start now
        judge.close()
        judge = _Judge(judge.surroundings)
    with _idle_lock:
        _idle.append(judge)
    return result


def _take_judge(preparation: object) -> "_Judge":
    """Return an idle judge, if possible one that has made this preparation, or else a new one."""
    surroundings = _surroundings()
    while True:
        with _idle_lock:
            if not _idle:
                break
            _idle.sort(key=lambda judge: judge.preparation == preparation)
            judge = _idle.pop()
        if judge.surroundings == surroundings and judge.is_alive():
            return judge
        judge.close()
    return _Judge(surroundings)


class _Judge:
    """The line to the process that resident.py runs."""

    def __init__(self, surroundings: object) -> None:
        self.surroundings = surroundings
        self.preparation: object = None
        self._log = TemporaryFile(buffering=0)  # noqa: SIM115 (closed by close)
        program = _BOOT.format("serve" if CAN_FORK else "serve_once")
        self._process = subprocess.Popen(
            # -I keeps the current folder, which may hold a student's files, off the search path.
            [sys.executable, "-I", "-c", program, *_search_path()],
            cwd=Path(sys.executable).anchor,  # Windows cannot remove a process's current folder
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def grade(self, job: Job, preparation: object) -> Result:
        jobs, answers = self._process.stdin, self._process.stdout
        assert jobs and answers
        self._log.seek(0)
        self._log.truncate()
        with suppress(OSError):  # it has ended, so receiving will fail
            if self.preparation not in (None, preparation):
                wire.send(jobs, PREPARE_AGAIN)
            wire.send(jobs, encode_job(job))
        self.preparation = preparation
        try:
            return decode_answer(wire.receive(answers))
        except EOFError:
            status = self._process.wait()
        self._log.seek(0)
        printed = self._log.read().decode(errors="replace")
        fault = MachineTrouble if status in _KILLED else GraderFault
        raise fault(f"The judge ended with status {status}.\n{printed}".strip())

    def close(self) -> None:
        for stream in (self._process.stdin, self._process.stdout, self._log):
            with suppress(OSError):  # a job that it never read
                assert stream
                stream.close()
        if self.preparation is not None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_END)
        self._process.kill()
        self._process.wait()


def _surroundings() -> object:
    """Describe what a judge takes in when it starts."""
    variables = {name: text for name, text in os.environ.items() if not name.startswith("PYTEST_")}
    installed = [stamp(folder) for folder in library_path()]
    return variables, _search_path(), installed, stamps_under([package_folder("autograder")])


def _preparation(job: Job) -> object:
    """Describe what a judge takes in when it prepares for a job, and keeps for the next."""
    assignment = job.assignment
    course, manifest = assignment.course, assignment.manifest
    packages = [package_folder(name) for name in manifest.library.packages]
    checks = [layer.public.parent for layer in course.layers]
    places = {*checks, *packages, *map_folders(assignment), *assignment.shipped_paths()}
    mode = job.hidden, job.records, job.backend, job.debug
    return course, assignment.label, assignment.hidden_data, mode, stamps_under(places)


def _search_path() -> list[str]:
    return [str(Path(entry).absolute()) for entry in sys.path if entry]


@atexit.register
def dismiss_judges() -> None:
    """End the judges that are waiting for a job."""
    with _idle_lock:
        while _idle:
            _idle.pop().close()


if CAN_FORK:
    os.register_at_fork(after_in_child=_idle.clear)  # two processes cannot share a judge
