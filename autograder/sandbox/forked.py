"""The Linux back end: confined workers, forked from a parent that has the libraries ready."""

import io
import os
import select
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil

from autograder.failures import WorkerLost
from autograder.model.manifest import Limits
from autograder.model.results import Confinement
from autograder.sandbox.backend import IMPORT_LIMITS, IMPORT_SECONDS
from autograder.sandbox.fork_server import ForkServer, Parent
from autograder.sandbox.machine import MachineTrouble
from autograder.sandbox.one_core import OneCore
from autograder.sandbox.processes import ProcessWorker, read_log
from autograder.sandbox.watchdog import IsReady, Watchdog
from autograder.worker import wire
from autograder.worker.setup import Order, Setup


class ForkedBackend:
    def __init__(self, setup: Setup, limits: Limits, server: ForkServer) -> None:
        self._setup, self._limits, self._server = setup, limits, server
        self._parent = Parent(server, setup)  # it gets ready while the judge does
        self._prepared: list[list[str]] = []  # the commands that a new parent must repeat
        self._has_compiled = False
        self._import_seconds_left: float = IMPORT_SECONDS

    @property
    def confinement(self) -> Confinement:
        return self._parent.confinement

    @contextmanager
    def worker(self, order: Order) -> Iterator["_ForkedWorker"]:
        if not self._has_compiled:
            self._has_compiled = True
            self._prepare_parent(["compile"])
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        with (
            io.FileIO(requests, "w") as outgoing,
            io.FileIO(replies, "r") as incoming,
            TemporaryFile(buffering=0) as log,
            closing(OneCore()) as core,
        ):
            core.hold(self._parent.pid)
            try:
                pid = self._parent.ask(["fork", order], their_requests, their_replies, log.fileno())
            finally:
                os.close(their_requests)
                os.close(their_replies)
            try:
                wire.receive(incoming)  # sent before any student code has run
            except EOFError:
                raise MachineTrouble(f"A worker could not start.\n{read_log(log)}") from None
            core.hold(pid)
            watchdog = Watchdog(pid, order.seconds, self._limits, Path(self._setup.scratch), log)
            watchdog.on_tick = core.close  # a long check must not be stuck on a busy core
            worker = _ForkedWorker(self._setup, order, watchdog, self._parent, outgoing, incoming)
            try:
                yield worker
            finally:
                worker.stop()

    def import_module(self, module: str) -> None:
        self._prepare_parent(["import", module])

    def close(self) -> None:
        self._parent.close()

    def _prepare_parent(self, command: list[str]) -> None:
        """Have the parent do work that every worker would repeat, unless that hangs or crashes."""
        if self._import_seconds_left <= 0:
            return
        parent = self._parent
        scratch, seconds = Path(self._setup.scratch), self._import_seconds_left
        watchdog = Watchdog(parent.pid, seconds, IMPORT_LIMITS, scratch, parent.log)
        try:
            parent.tell(command)
            watchdog.wait(_poller(parent.socket.fileno(), select.POLLIN))
            if parent.has_crashed():
                raise WorkerLost
            parent.hear()
            self._prepared.append(command)
        except WorkerLost:  # the student's code will meet the same, in its own time
            parent.close()
            self._parent = Parent(self._server, self._setup)
            for earlier in self._prepared:
                self._parent.ask(earlier)
        watchdog.read_cpu()
        self._import_seconds_left -= watchdog.seconds_used


class _ForkedWorker(ProcessWorker):
    def __init__(
        self,
        setup: Setup,
        order: Order,
        watchdog: Watchdog,
        parent: Parent,
        requests: io.FileIO,
        replies: io.FileIO,
    ) -> None:
        super().__init__(setup, order, watchdog)
        self._parent, self._requests = parent, requests
        self._can_send = _poller(requests.fileno(), select.POLLOUT)
        self._replies = io.BufferedReader(_WatchedPipe(replies, watchdog))
        self._end: tuple[int, int] | None = None
        os.set_blocking(requests.fileno(), False)

    def _exchange(self, request: bytes) -> bytes:
        unsent = memoryview(wire.frame(request))
        while unsent := unsent[self._requests.write(unsent) or 0 :]:
            self._watchdog.wait(self._can_send)
        return wire.receive(self._replies, self._setup.message_bytes)

    def _ask_for_place(self) -> None:
        self._watchdog.process.send_signal(signal.SIGUSR1)

    def _has_ended(self, seconds: float) -> bool:
        time.sleep(min(seconds, 0.005))
        process = self._watchdog.process
        try:
            return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        except psutil.NoSuchProcess:
            return True

    def _wait_for_end(self) -> tuple[int, int]:
        if self._end is None:
            self._end = tuple(self._parent.ask(["wait", self._watchdog.process.pid]))
        return self._end

    def _kill(self, process: psutil.Process) -> None:
        process.kill()  # whatever an unconfined one started ends with the parent's process group


class _WatchedPipe(io.RawIOBase):
    """A pipe that is read only once the watchdog has seen something in it."""

    def __init__(self, pipe: io.FileIO, watchdog: Watchdog) -> None:
        self._pipe, self._watchdog = pipe, watchdog
        self._has_data = _poller(pipe.fileno(), select.POLLIN)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._watchdog.wait(self._has_data)
        return self._pipe.readinto(buffer)


def _poller(stream: int, event: int) -> IsReady:
    poll = select.poll()
    poll.register(stream, event)
    return lambda seconds: bool(poll.poll(seconds * 1000))
