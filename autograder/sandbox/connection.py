"""The judge's line to one worker. Nothing that comes back along it is trusted."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from autograder.errors import GraderFault
from autograder.failures import WorkerLost
from autograder.manifest import Limits
from autograder.sandbox.launchers import Launcher, Pipes
from autograder.sandbox.watchdog import Watchdog
from autograder.source import format_frames, read_source
from autograder.worker import wire
from autograder.worker.setup import Setup

_DUMP = re.compile(r"(Fatal Python error.*\n+)?Stack \(most recent call first\):\n")
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d{1,7}) in (.*)$', re.MULTILINE)
_DUMP_BYTES = 32_000


class Connection:
    def __init__(self, setup: Setup, pipes: Pipes, log: IO[bytes], watchdog: Watchdog) -> None:
        self._setup, self._log, self._watchdog = setup, log, watchdog
        self._requests, self._replies = pipes
        self.seconds_used = 0.0
        self.time_was_cut = False

    def ask(self, request: bytes) -> bytes:
        """Send a request and wait for the reply, or raise WorkerLost."""
        self._watchdog.judge_is_waiting = True
        try:
            wire.send(self._requests, request)
            return wire.receive(self._replies, self._setup.message_bytes)
        except wire.TooLarge:
            raise WorkerLost("Your code wrote into the grader's connection.") from None
        except (EOFError, OSError):
            raise self._explain_loss() from None
        finally:
            self._watchdog.judge_is_waiting = False

    def output(self) -> str:
        """Return the start of what the student's code has printed."""
        return _DUMP.split(self._read_log(0, self._setup.output_bytes))[0]

    def _explain_loss(self) -> WorkerLost:
        loss = self._watchdog.verdict or WorkerLost(
            "Your code ended the whole program before it answered.",
            cause="A call to os._exit(), or a crash of the interpreter.",
        )
        size = os.fstat(self._log.fileno()).st_size
        if place := self._last_place(self._read_log(max(0, size - _DUMP_BYTES), _DUMP_BYTES)):
            loss.lines.append(f"It was at {place}")
        if self.time_was_cut and loss.status == "timeout":
            loss.lines.append("Earlier checks had used up the time allowed for a whole submission.")
        if size >= self._setup.output_bytes:
            loss.lines.append(f"It printed more than {self._setup.output_bytes // 1024} kB.")
        return loss

    def _last_place(self, dump: str) -> str:
        own = {str(Path(self._setup.code, name)) for name in self._setup.files}
        for file, number, function in _DUMPED_FRAME.findall(dump):
            if file in own and Path(file).is_file():
                text = read_source(Path(file)).split("\n")[int(number) - 1 : int(number)]
                return format_frames([(file, int(number), function, "".join(text).strip())])
        return ""

    def _read_log(self, start: int, size: int) -> str:
        self._log.seek(start)
        text = self._log.read(size).decode(errors="replace")
        self._log.seek(0, os.SEEK_END)
        return text


@contextmanager
def connect(
    launcher: Launcher, setup: Setup, seconds: float, limits: Limits
) -> Iterator[Connection]:
    """Run a fresh worker, with a scratch folder of its own, for the length of the block."""
    with (
        TemporaryDirectory(dir=Path(setup.code).parent, ignore_cleanup_errors=True) as scratch,
        TemporaryFile(buffering=0) as log,
        launcher.worker(Path(scratch), log, seconds) as pipes,
    ):
        try:
            pid = int(wire.receive(pipes[1]))  # sent before any student code has run
        except EOFError:
            log.seek(0)
            reason = log.read().decode(errors="replace")
            raise GraderFault(f"A worker could not start:\n{reason}") from None
        watchdog = Watchdog(pid, Path(scratch), log, seconds, limits)
        connection = Connection(setup, pipes, log, watchdog)
        try:
            yield connection
        finally:
            connection.seconds_used = watchdog.stop()
            if launcher.confinement == "none":
                watchdog.kill()
