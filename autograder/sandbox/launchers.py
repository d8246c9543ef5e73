"""Starting worker processes: forked and confined on Linux, or one interpreter each elsewhere."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Protocol, cast

from autograder.errors import GraderFault
from autograder.results import Confinement
from autograder.worker.setup import Setup

Pipes = tuple[IO[bytes], IO[bytes]]  # requests to the worker, and its replies

START_SECONDS = 300

# Nothing else of the judge's environment reaches student code: it may hold keys.
_INHERITED = ("PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "LD_LIBRARY_PATH")
_INHERITED_PREFIXES = ("OPENBLAS_", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    # One thread keeps CPU time honest, and lets the warm parent fork safely.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
# The judge's own search path, so that both run the same copy of the library.
_BOOT = (
    "import sys; sys.path[:] = sys.argv[3:];"
    " import runpy; runpy.run_module('autograder.worker', run_name='__main__')"
)


class Launcher(Protocol):
    @property
    def confinement(self) -> Confinement: ...

    def worker(
        self, scratch: Path, log: IO[bytes], seconds: float
    ) -> AbstractContextManager[Pipes]:
        """Run a worker that prints to `log`. It is dead once the block is left."""

    def close(self) -> None: ...


class Spawner:
    """The portable way, which confines nothing."""

    confinement: Confinement = "none"

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    @contextmanager
    def worker(self, scratch: Path, log: IO[bytes], seconds: float) -> Iterator[Pipes]:
        pipe = subprocess.PIPE
        process = _start("serve", self._setup, scratch, stdin=pipe, stdout=pipe, stderr=log)
        assert process.stdin and process.stdout
        try:
            yield process.stdin, process.stdout
        finally:
            process.kill()
            process.wait()
            _close(process.stdin, process.stdout)

    def close(self) -> None:
        """There is no parent process to stop."""


class Forker:
    """The Linux way. Its warm parent gets ready while the judge does."""

    def __init__(self, setup: Setup, trial_folder: Path) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115 (closed by close)
        self._parent, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._parent.settimeout(START_SECONDS)
        with theirs:
            self._process = _start(
                "fork",
                setup,
                trial_folder,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                # It outlives a killed judge just long enough to end its worker.
                start_new_session=True,
            )

    @cached_property
    def confinement(self) -> Confinement:
        return cast(Confinement, self._hear().decode())

    @contextmanager
    def worker(self, scratch: Path, log: IO[bytes], seconds: float) -> Iterator[Pipes]:
        assert self.confinement  # the parent's first message, which says that it is ready
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        pipes = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        order = json.dumps([str(scratch), seconds]).encode()
        socket.send_fds(self._parent, [order], [their_requests, their_replies, log.fileno()])
        os.close(their_requests)
        os.close(their_replies)
        try:
            yield pipes
        finally:
            self._parent.send(b".")
            self._hear()
            _close(*pipes)

    def close(self) -> None:
        self._parent.close()
        self._process.wait()
        self._errors.close()

    def _hear(self) -> bytes:
        if message := self._parent.recv(64):
            return message
        self._errors.seek(0)
        raise GraderFault(f"No worker could start:\n{self._errors.read().decode(errors='replace')}")


def _start(mode: str, setup: Setup, folder: Path, **streams: Any) -> "subprocess.Popen[bytes]":
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED or name.startswith(_INHERITED_PREFIXES)
    }
    search_path = [str(Path(entry).absolute()) for entry in sys.path]
    return subprocess.Popen(
        [sys.executable, "-c", _BOOT, mode, json.dumps(setup), *search_path],
        cwd=folder,
        env=inherited | _FIXED | {"TMPDIR": str(folder)},
        **streams,
    )


def _close(*pipes: IO[bytes]) -> None:
    for pipe in pipes:
        with suppress(OSError):  # a request that the worker never read
            pipe.close()
