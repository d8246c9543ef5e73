"""The interface behind which student code runs."""

from contextlib import AbstractContextManager
from typing import Protocol

from autograder.failures import Cause, WorkerLost
from autograder.model.manifest import Limits
from autograder.model.results import Confinement
from autograder.worker.setup import Order

# For the imports of one submission together. They are not charged to the student.
IMPORT_SECONDS = 30
IMPORT_LIMITS = Limits(memory_mb=4096)

ENDLESS_LOOP = Cause(
    "endless-loop", "A loop that never ends, or far more work in each call than it needs."
)
ENDLESS_WAIT = Cause("endless-wait", "It sleeps, or waits for something that never comes.")


class ImportWanted(Exception):
    """The worker ended because it needs a library module. The check will start again."""

    def __init__(self, module: str) -> None:
        super().__init__(module)
        self.module = module


class Worker(Protocol):
    """Runs the student's code for one check."""

    loss: WorkerLost | ImportWanted | None  # why it can no longer be asked

    @property
    def seconds_used(self) -> float: ...

    def ask(self, request: bytes) -> bytes:
        """Send a request and wait for the reply, or raise WorkerLost."""

    def output(self) -> str:
        """Return the start of what the student's code has printed."""

    def stop(self) -> None:
        """End it. Its output can still be read."""


class Backend(Protocol):
    """Starts workers, one at a time."""

    @property
    def confinement(self) -> Confinement: ...

    def worker(self, order: Order) -> AbstractContextManager[Worker]: ...

    def import_module(self, module: str) -> None:
        """Have a library module ready in all later workers, if it can be imported at all."""

    def close(self) -> None: ...
