"""All the workers of one submission: the time that they share, and when a check is tried again."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, NamedTuple

from autograder.failures import OutOfTime
from autograder.judge.job import Job
from autograder.launch.first_run import provide
from autograder.model.results import Confinement
from autograder.sandbox import machine
from autograder.sandbox.backend import Backend, ImportWanted, Worker
from autograder.sandbox.scratch import empty_folder, fill_scratch
from autograder.sandbox.staging import Staged, imports_for, make_setup, stage
from autograder.worker.setup import Imports, Order, Setup

if TYPE_CHECKING:
    from autograder.sandbox.fork_server import ForkServer

# Even when a submission's total is spent, a check whose code is sound has time to pass.
GRACE_SECONDS = 0.3
# Tries that do not count draw on a reserve of their own, which is this share of the total.
RESERVE_SHARE = 1 / 3
MAX_IMPORTS = 200
TIME_WAS_CUT = "Earlier checks had used up the time allowed for a whole submission."


class Pool:
    def __init__(self, job: Job, setup: Setup, backend: Backend, staged: Staged) -> None:
        self.unusable = staged.problems  # why each missing file is missing
        self._limits = job.assignment.manifest.limits
        self._setup, self._backend, self._staged = setup, backend, staged
        self._gives_second_try = job.second_try
        self.seconds_left = self._limits.total_seconds
        self._reserve = self._limits.total_seconds * RESERVE_SHARE
        self._imported: list[str] = []
        self._worker: Worker | None = None
        self._time_was_cut = False
        self._first_try: float | None = None  # the seconds that it took, during a second try
        self.doubt = ""  # how the last try ended, if the machine may have caused that

    @property
    def confinement(self) -> Confinement:
        return self._backend.confinement

    @contextmanager
    def worker(self, seconds: float) -> Iterator[Worker]:
        """Run a fresh worker, with a fresh copy of the submission, for the length of the block."""
        left = self.seconds_left
        if self._first_try is not None:
            left = min(left, self._reserve)
        allowed = min(seconds, max(left, GRACE_SECONDS))
        self._time_was_cut = allowed < seconds
        may_import = self._reserve > 0 and len(self._imported) < MAX_IMPORTS
        fill_scratch(self._setup, self._staged.files)
        with self._backend.worker(Order(allowed, self._imported, may_import)) as worker:
            self._worker = worker
            yield worker

    def end_try(self, error: BaseException | None) -> bool:
        """Charge the try at a check that has just ended. Tell whether the check must run again."""
        worker, self._worker = self._worker, None
        self.doubt = ""
        if worker is None:
            return False
        worker.stop()
        if isinstance(worker.loss, ImportWanted):
            self._reserve -= worker.seconds_used
            self._import(worker.loss.module)
            return True
        message = "" if error is None else str(error)
        if error is not None:
            machine.examine(message, Path(self._setup.scratch), self._limits)
        if isinstance(worker.loss, OutOfTime):
            self.doubt = "ran out of time"
        elif worker.loss is not None or machine.sounds_like_shortage(message):
            self.doubt = "crashed or passed a limit"
        if self.doubt and self._gives_second_try and self._first_try is None:
            self._first_try = worker.seconds_used
            return True
        self._charge(worker.seconds_used)
        if isinstance(error, OutOfTime) and self._time_was_cut:
            error.lines.append(TIME_WAS_CUT)
        return False

    def _charge(self, seconds: float) -> None:
        """Charge one try to the total, as at home, and the other one to the reserve."""
        first_try, self._first_try = self._first_try, None
        if first_try is not None:
            self._reserve -= seconds if self.doubt else first_try
            seconds = first_try if self.doubt else seconds
        self.seconds_left -= seconds

    def _import(self, module: str) -> None:
        self._imported.append(module)
        empty_folder(Path(self._setup.scratch))  # the module must find nothing of the student's
        if "__main__" not in module:  # that would run a program
            self._backend.import_module(module)


class Shared(NamedTuple):
    """What the pools of all submissions to an assignment have in common."""

    imports: Imports
    fork_server: "ForkServer | None" = None


@contextmanager
def open_shared(job: Job) -> Iterator[Shared]:
    imports = imports_for(job.assignment)
    if not job.is_forked:
        yield Shared(imports)
        return
    from autograder.sandbox.fork_server import ForkServer

    with closing(ForkServer(imports)) as server:  # it gets ready while the judge does
        yield Shared(imports, server)


@contextmanager
def open_pools(job: Job, shared: Shared) -> Iterator[list[Pool]]:
    """Read the submission, and open a pool for each of the job's lanes."""
    staged = stage(job.assignment, job.code, job.library_copies)
    provide([], staged.files.values())
    with ExitStack() as stack:
        yield [stack.enter_context(_pool_for(job, shared, staged)) for _ in range(job.lanes)]


@contextmanager
def open_pool(job: Job) -> Iterator[Pool]:
    """Open one pool, for use without any checks."""
    with open_shared(job) as shared, open_pools(job, shared) as pools:
        yield pools[0]


@contextmanager
def _pool_for(job: Job, shared: Shared, staged: Staged) -> Iterator[Pool]:
    folder = Path(mkdtemp(prefix="grading-")).resolve()
    try:
        setup = make_setup(job.assignment, shared.imports, staged, folder, job.run_as)
        with closing(_start_backend(job, shared, setup)) as backend:
            yield Pool(job, setup, backend, staged)
    finally:
        with suppress(OSError):
            empty_folder(folder)
            folder.rmdir()


def _start_backend(job: Job, shared: Shared, setup: Setup) -> Backend:
    if job.open_backend:
        return job.open_backend(setup)
    # Each is imported only when it is used, since it needs what other platforms lack.
    if job.runs_in_process:
        from autograder.sandbox.in_process import InProcessBackend

        return InProcessBackend(setup, _folder_to_debug(job, setup) if job.debug else None)
    if shared.fork_server:
        from autograder.sandbox.forked import ForkedBackend

        return ForkedBackend(setup, job.assignment.manifest.limits, shared.fork_server)
    from autograder.sandbox.spawned import SpawnedBackend

    return SpawnedBackend(setup, job.assignment.manifest.limits)


def _folder_to_debug(job: Job, setup: Setup) -> Path:
    """Return where the files are. Those of an edition's solution may be together only in a copy."""
    assignment = job.assignment
    folders = {assignment.folder_with(name, job.code) for name in assignment.manifest.files}
    return folders.pop() if len(folders) == 1 else Path(setup.code)
