"""The back end for macOS and Windows: a fresh interpreter for each check, and no confinement."""

import json
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import psutil

from autograder.failures import WorkerLost
from autograder.model.manifest import Limits
from autograder.model.results import Confinement
from autograder.sandbox.backend import IMPORT_LIMITS, IMPORT_SECONDS
from autograder.sandbox.machine import MachineTrouble
from autograder.sandbox.processes import ProcessWorker, read_log, start_python
from autograder.sandbox.watchdog import PortableWatchdog, Watchdog
from autograder.worker import wire
from autograder.worker.lifetime import STOP_FILE
from autograder.worker.setup import Order, Setup

INTERPRETERS_AT_ONCE = min(os.cpu_count() or 1, 4) + 1


class _Interpreter(NamedTuple):
    """A process that gets the library ready, and then waits for its order."""

    process: "subprocess.Popen[bytes]"
    log: IO[bytes]

    def close(self) -> None:
        self.process.kill()
        for stream in (self.process.stdin, self.process.stdout, self.log):
            with suppress(OSError):  # a request that it never read
                assert stream
                stream.close()
        self.process.wait()


class SpawnedBackend:
    confinement: Confinement = "none"

    def __init__(self, setup: Setup, limits: Limits) -> None:
        self._setup, self._limits = setup, limits
        self._modules: list[str] = []  # each worker imports these before its time starts
        self._modules_proven = 0  # how many of them are known not to hang or crash
        self._courier = ThreadPoolExecutor(1)  # Windows cannot wait for a pipe with a time limit
        # Starting takes longer than most checks, so the next interpreters start ahead of time.
        self._waiting = deque([self._start_interpreter()])
        self._workers_started = 0

    @contextmanager
    def worker(self, order: Order) -> Iterator["_SpawnedWorker"]:
        while True:
            with closing(self._next_interpreter()) as interpreter:
                if worker := self._give_order(interpreter, order):
                    try:
                        yield worker
                    finally:
                        worker.stop()
                    return

    def import_module(self, module: str) -> None:
        self._modules.append(module)

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().close()
        self._courier.shutdown()

    def _next_interpreter(self) -> _Interpreter:
        self._workers_started += 1
        while len(self._waiting) < min(self._workers_started, INTERPRETERS_AT_ONCE):
            self._waiting.append(self._start_interpreter())
        return self._waiting.popleft()

    def _start_interpreter(self) -> _Interpreter:
        log, pipe = TemporaryFile(buffering=0), subprocess.PIPE  # noqa: SIM115 (closed with it)
        proven = self._modules[: self._modules_proven]
        process = start_python(
            self._setup, proven, cwd=self._setup.scratch, stdin=pipe, stdout=pipe, stderr=log
        )
        return _Interpreter(process, log)

    def _give_order(self, interpreter: _Interpreter, order: Order) -> "_SpawnedWorker | None":
        """Return the worker when it is ready, or None if a library module has brought it down."""
        (process, log), scratch = interpreter, Path(self._setup.scratch)

        def watched(seconds: float, limits: Limits) -> _SpawnedWorker:
            watchdog = PortableWatchdog(process.pid, seconds, limits, scratch, log)
            return _SpawnedWorker(self._setup, order, watchdog, process, self._courier)

        try:
            watched(IMPORT_SECONDS, IMPORT_LIMITS).ask(json.dumps([order, self._modules]).encode())
            self._modules_proven = len(self._modules)
            return watched(order.seconds, self._limits)
        except (WorkerLost, psutil.Error):
            if len(self._modules) == self._modules_proven:
                raise MachineTrouble(f"A worker could not start.\n{read_log(log)}") from None
            self._modules.pop()  # it hangs or crashes, as the student's code will find
            return None


class _SpawnedWorker(ProcessWorker):
    def __init__(
        self,
        setup: Setup,
        order: Order,
        watchdog: Watchdog,
        process: "subprocess.Popen[bytes]",
        courier: ThreadPoolExecutor,
    ) -> None:
        super().__init__(setup, order, watchdog)
        self._process, self._courier = process, courier

    def _exchange(self, request: bytes) -> bytes:
        reply: Future[bytes] = self._courier.submit(self._send_and_receive, request)
        self._watchdog.wait(lambda seconds: bool(wait([reply], seconds).done))
        return reply.result()

    def _send_and_receive(self, request: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # it has ended, so receiving will fail
            wire.send(self._process.stdin, request)
        return wire.receive(self._process.stdout, self._setup.message_bytes)

    def _ask_for_place(self) -> None:
        if sys.platform == "win32":
            Path(self._setup.scratch, STOP_FILE).touch()
        else:
            self._watchdog.process.send_signal(signal.SIGUSR1)

    def _has_ended(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def _wait_for_end(self) -> tuple[int, int]:
        return self._process.wait(), 0
