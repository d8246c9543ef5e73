"""All the workers of one submission, and the time that they have left between them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from autograder.assignment import Assignment
from autograder.results import Confinement
from autograder.sandbox.connection import connect
from autograder.sandbox.launchers import Forker, Launcher, Spawner
from autograder.sandbox.staging import make_setup, stage
from autograder.worker.server import Server
from autograder.worker.setup import Setup, prepare

# Even when a submission's total is spent, a check whose code is sound has time to pass.
GRACE_SECONDS = 0.3


class Line(Protocol):
    def ask(self, request: bytes) -> bytes: ...

    def output(self) -> str: ...


class Pool:
    def __init__(
        self, assignment: Assignment, setup: Setup, launcher: Launcher, unusable: dict[str, str]
    ) -> None:
        self.unusable = unusable  # why each missing file is missing
        self._limits = assignment.manifest.limits
        self._setup, self._launcher = setup, launcher
        self.seconds_left = self._limits.total_seconds

    @property
    def confinement(self) -> Confinement:
        return self._launcher.confinement

    @contextmanager
    def worker(self, seconds: float) -> Iterator[Line]:
        allowed = min(seconds, max(self.seconds_left, GRACE_SECONDS))
        with connect(self._launcher, self._setup, allowed, self._limits) as connection:
            connection.time_was_cut = allowed < seconds
            yield connection
        self.seconds_left -= connection.seconds_used

    @contextmanager
    def in_this_process(self, submission: Path) -> Iterator[Line]:
        """Run the student's own files here and without limits, where a debugger can stop them."""
        setup = self._setup._replace(code=str(submission.resolve()))
        prepare(setup, withhold=False)
        sys.path.append(setup.code)
        yield _LocalLine(Server(setup).answer)


class _LocalLine:
    def __init__(self, answer: Callable[[bytes], bytes]) -> None:
        self._answer = answer

    def ask(self, request: bytes) -> bytes:
        return self._answer(request)

    def output(self) -> str:
        return ""


@contextmanager
def open_pool(
    assignment: Assignment, submission: Path, *, fork: bool, run_as: str | None
) -> Iterator[Pool]:
    with TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        if run_as:
            folder.chmod(0o711)
        code, canary, trial = folder / "code", folder / "canary", folder / "trial"
        canary.touch(0o600)
        trial.mkdir()
        unusable = stage(assignment, submission, code)
        setup = make_setup(assignment, code, canary, run_as)
        launcher: Launcher = Forker(setup, trial) if fork else Spawner(setup)
        with closing(launcher):
            yield Pool(assignment, setup, launcher, unusable)
