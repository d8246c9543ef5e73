"""What the forked and the spawned back end share: a worker that is a process of its own.

Nothing that comes back from it is trusted, and a watchdog holds it to its limits.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from autograder.failures import Cause, WorkerLost
from autograder.model.results import Place
from autograder.sandbox.backend import ImportWanted
from autograder.sandbox.machine import MachineTrouble
from autograder.sandbox.watchdog import TICK_SECONDS, Watchdog
from autograder.submission.source import Frame, format_frames, read_source
from autograder.worker import wire
from autograder.worker.lifetime import IMPORT_REQUEST
from autograder.worker.setup import Order, Setup

# Nothing else of the judge's environment reaches student code: it may hold keys.
_INHERITED = ("PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "LD_LIBRARY_PATH")
_INHERITED_PREFIXES = ("OPENBLAS_", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "USER": "student",  # for getpass, which may not read the list of users
    # One thread keeps CPU time honest, and lets the warm parent fork safely.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",  # or else each thread reserves 64 MB of addresses
}
# The judge's own search path, so that both run the same copy of the library.
_PROGRAM = "autograder.worker.__main__"
_BOOT = (
    "import sys; sys.path[:] = sys.argv.pop().splitlines();"
    f" import runpy; runpy.run_module('{_PROGRAM}', run_name='__main__')"
)

# The signals with which a user or the system ends a process. A worker cannot send them.
_FROM_OUTSIDE = {"SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT"}

_IMPORT_REQUEST = re.compile(IMPORT_REQUEST + rb"([\w.-]{1,200})")
_DUMP = re.compile(r"^(Fatal Python error|Windows fatal|.*\(most recent call first\):)", re.M)
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d{1,7}) in (.*)$', re.MULTILINE)
_DUMP_BYTES = 32_000
_DUMP_TICKS = 10


def start_python(*arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
    """Start `autograder.worker` in a fresh interpreter. `options` are those of Popen."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED or name.startswith(_INHERITED_PREFIXES)
    }
    search_path = "\n".join(str(Path(entry).absolute()) for entry in sys.path)
    python = sys.executable
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # An environment's python.exe runs the real one as its child. We go round it, as
        # multiprocessing does, so that the process which we watch and end is the worker itself.
        python, inherited["__PYVENV_LAUNCHER__"] = sys._base_executable, sys.executable
    return subprocess.Popen(
        [python, "-c", _BOOT, *map(json.dumps, arguments), search_path],
        env=inherited | _FIXED,
        **options,
    )


def read_log(log: IO[bytes], start: int = 0, size: int = _DUMP_BYTES) -> str:
    log.seek(start)
    text = log.read(size).decode(errors="replace")
    log.seek(0, os.SEEK_END)
    return text


class ProcessWorker(ABC):
    """The judge's line to one worker."""

    def __init__(self, setup: Setup, order: Order, watchdog: Watchdog) -> None:
        self._setup, self._order, self._watchdog = setup, order, watchdog
        self._log = watchdog.log
        self._is_stopped = False
        self.loss: WorkerLost | ImportWanted | None = None

    @property
    def seconds_used(self) -> float:
        return self._watchdog.seconds_used

    def ask(self, request: bytes) -> bytes:
        """Send a request and wait for the reply, or raise WorkerLost."""
        if self.loss is None:
            try:
                return self._reply_to(request)
            except ImportWanted as wanted:
                self.loss = wanted
            except WorkerLost as loss:
                self.loss = loss
                self._add_last_words(loss)
        raise self.loss

    def output(self) -> str:
        """Return the start of what the student's code has printed."""
        return _DUMP.split(read_log(self._log, 0, self._setup.output_bytes))[0]

    def stop(self) -> None:
        """End the worker and, where it was not confined, whatever it started."""
        if self._is_stopped:
            return
        self._is_stopped = True
        self._watchdog.read_cpu()
        with suppress(psutil.Error):
            self._kill(self._watchdog.process)
        self._wait_for_end()

    @abstractmethod
    def _exchange(self, request: bytes) -> bytes:
        """Send and receive under the watchdog. Raise EOFError if the worker has hung up."""

    @abstractmethod
    def _ask_for_place(self) -> None:
        """Make the worker log the line that it is on."""

    @abstractmethod
    def _has_ended(self, seconds: float) -> bool:
        """Wait that long at most for the worker to end."""

    @abstractmethod
    def _wait_for_end(self) -> tuple[int, int]:
        """Return the exit status, and the most bytes of memory that it is known to have used."""

    def _kill(self, process: psutil.Process) -> None:
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()

    def _reply_to(self, request: bytes) -> bytes:
        try:
            reply = self._exchange(request)
        except wire.TooLarge:
            raise WorkerLost("Your code wrote into the grader's connection.") from None
        except (EOFError, BrokenPipeError):
            raise self._explain_end() from None
        if self._order.may_ask_for_imports and (wanted := _IMPORT_REQUEST.fullmatch(reply)):
            raise ImportWanted(wanted[1].decode())
        return reply

    def _explain_end(self) -> WorkerLost:
        self._watchdog.wait(self._has_ended)
        self._watchdog.read_cpu()
        status, memory_bytes = self._wait_for_end()
        self._watchdog.enforce(memory_bytes)  # the system may have been quicker than we were
        for number in signal.Signals:
            if status == -number and number.name in _FROM_OUTSIDE:
                raise MachineTrouble(f"A worker was ended from outside, with {number.name}.")
        return WorkerLost(
            "Your code ended the whole program before it answered.",
            cause=Cause("process-ended", "A call to os._exit(), or a crash of the interpreter."),
        )

    def _add_last_words(self, loss: WorkerLost) -> None:
        printed = os.fstat(self._log.fileno()).st_size
        with suppress(psutil.Error, OSError):
            self._ask_for_place()
        for _ in range(_DUMP_TICKS):
            if self._has_ended(0) or os.fstat(self._log.fileno()).st_size > printed:
                break
            time.sleep(TICK_SECONDS)
        self._has_ended(TICK_SECONDS / 5)  # for the rest of the lines
        self.stop()
        size = os.fstat(self._log.fileno()).st_size
        if frame := self._last_frame(read_log(self._log, max(0, size - _DUMP_BYTES))):
            loss.lines.append(f"It was at {format_frames([frame])}")
            loss.place = Place(frame.file, frame.line)
        if printed >= self._setup.output_bytes:
            loss.lines.append(f"It printed more than {self._setup.output_bytes // 1024} kB.")

    def _last_frame(self, dump: str) -> Frame | None:
        # The dump escapes letters that are not ASCII.
        paths = (Path(self._setup.code, name) for name in self._setup.files)
        own = {str(path).encode("ascii", "backslashreplace").decode(): path for path in paths}
        for file, number, function in _DUMPED_FRAME.findall(dump):
            if file in own and own[file].is_file():
                text = read_source(own[file]).split("\n")[int(number) - 1 : int(number)]
                return Frame(str(own[file]), int(number), function, "".join(text).strip())
        return None
