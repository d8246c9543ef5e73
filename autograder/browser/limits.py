"""Holding student code to its limits in a browser, where there is no second process to watch it.

A tick interrupts the code and stops it if its time is up, and the next check runs at once. Code
that no tick can stop, such as one endless call into C, goes silent. The page then ends the whole
Web Worker and grades again, with that check's `Loss` known beforehand.
"""

import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Literal

import pytest
from msgspec import Struct

from autograder.browser.calls import Calls
from autograder.browser.host import Host, own_frames, tell
from autograder.browser.undoing import changes_undone
from autograder.failures import Cause, OutOfTime, WorkerLost
from autograder.model.results import Place
from autograder.sandbox.backend import (
    ENDLESS_LOOP,
    ENDLESS_WAIT,
    IMPORT_SECONDS,
    ImportWanted,
    Worker,
)
from autograder.sandbox.in_process import InProcessBackend
from autograder.submission.source import Frame, format_frames
from autograder.worker.server import Server
from autograder.worker.setup import Order, Setup

SLOWDOWN = 3  # a browser is this much slower, so code gets this many times its allowance
_LONGEST_TICK = 1.0  # a longer gap is a device that slept, or a tab that was frozen
_MARGIN_SECONDS = 2.0
_INTERPRETER_BYTES = 200 * 2**20


class Loss(Struct):
    """How a check ended an earlier Web Worker."""

    crashed: bool = False
    frames: list[Frame] = []


class _Interrupt(BaseException):
    """Unwinds the student's code."""


class LimitedBackend(InProcessBackend):
    def __init__(self, setup: Setup, host: Host, losses: Mapping[int, Loss]) -> None:
        """`losses` is keyed by a worker's number, which is the same in every run of a job."""
        super().__init__(setup, None)
        self._host, self._losses = host, losses
        self._count = 0
        self.calls = Calls(setup.code)
        self._worker: _LimitedWorker | None = None

    @contextmanager
    def worker(self, order: Order) -> Iterator[Worker]:
        self._count += 1
        with (
            super().worker(order) as inner,
            pytest.MonkeyPatch.context() as patch,
            changes_undone(self._setup.library),
            self.calls.noted(),
        ):
            worker = _LimitedWorker(inner, self._setup, order.seconds, self._host, self._count)
            patch.setattr(time, "sleep", worker.sleep)
            if loss := self._losses.get(self._count):
                worker.repeat(loss)
            self._worker = worker
            try:
                yield worker
            finally:
                self._worker = None
                tell(self._host, "alive", patience=None)

    def tick(self, frame: FrameType | None) -> None:
        if self._worker:
            self._worker.tick(frame)


class _LimitedWorker:
    def __init__(self, inner: Worker, setup: Setup, seconds: float, host: Host, number: int):
        self._inner, self._setup, self._host, self._number = inner, setup, host, number
        self._allowed = seconds * SLOWDOWN
        self._most_memory = max(host.memory(), setup.memory_bytes + _INTERPRETER_BYTES)
        self._running = self._asleep = 0.0
        self._charged_until = time.monotonic()
        self.loss: WorkerLost | ImportWanted | None = None
        self._report(self._allowed)

    @property
    def seconds_used(self) -> float:
        return self._running / SLOWDOWN + self._asleep

    def ask(self, request: bytes) -> bytes:
        reply = b""
        if not self.loss:
            self._charged_until = time.monotonic()
            with suppress(_Interrupt):
                reply = self._inner.ask(request)
            self._running += self._lap()
        if self.loss:
            raise self.loss
        return reply

    def output(self) -> str:
        return self._inner.output()

    def stop(self) -> None:
        """It runs only while it is asked."""

    def tick(self, frame: FrameType | None) -> None:
        """Charge the student for the time since the last tick, and stop code past a limit."""
        turn, seconds = self._whose_turn(frame), self._lap()
        if not self.loss:  # a library's compiled part loads in one long silence
            self._report(IMPORT_SECONDS if turn == "import" else self._allowed)
        if turn != "student":
            return
        self._running += seconds
        if not self.loss and self._host.memory() > self._most_memory:
            limit = self._setup.memory_bytes / 2**20
            self._lose(WorkerLost(f"Your code used more than {limit:g} MB of memory."), frame)
        if not self.loss and self._running > self._allowed:
            self._lose(self._out_of_time(), frame)
        if self.loss:  # again at every tick, since a bare `except` may catch it
            raise _Interrupt

    def sleep(self, seconds: float) -> None:
        """Charge for a sleep without taking it."""
        self._asleep += seconds
        limit = self._allowed / SLOWDOWN
        if self._asleep > limit and not self.loss:
            self._asleep = limit
            story = f"Your code was stopped after waiting for more than {limit:.2g} s."
            self._lose(OutOfTime(story, cause=ENDLESS_WAIT), None)
        if self.loss:
            raise _Interrupt

    def repeat(self, loss: Loss) -> None:
        """End as this check did before, without running it."""
        if loss.crashed:
            self.loss = WorkerLost(
                "Your code crashed Python.",
                cause=Cause(
                    "endless-recursion-or-exit",
                    "A function that calls itself without end, or a call that ends the program.",
                ),
            )
        else:
            self._running = self._allowed
            self.loss = self._out_of_time()
        _add_frames(self.loss, loss.frames)

    def _out_of_time(self) -> OutOfTime:
        return OutOfTime(f"Your code was stopped after {self._allowed:.2g} s.", cause=ENDLESS_LOOP)

    def _lose(self, loss: WorkerLost, frame: FrameType | None) -> None:
        frames = own_frames(frame, self._setup.code)
        _add_frames(loss, frames)
        self.loss = loss
        self._report(0.0, frames)

    def _report(self, seconds: float, frames: Sequence[Frame] = ()) -> None:
        """Tell the page how long to bear silence before it ends the Web Worker."""
        patience = seconds + _MARGIN_SECONDS
        tell(self._host, "alive", worker=self._number, patience=patience, frames=frames)

    def _lap(self) -> float:
        start, self._charged_until = self._charged_until, time.monotonic()
        return min(self._charged_until - start, _LONGEST_TICK)

    def _whose_turn(self, frame: FrameType | None) -> Literal["student", "judge", "import"]:
        for outer, _ in traceback.walk_stack(frame):
            code = outer.f_code
            if code.co_filename.startswith("<frozen importlib"):
                return "import"
            if code is Server.answer.__code__ or code.co_filename.startswith(self._setup.code):
                return "student"
        return "judge"


def _add_frames(loss: WorkerLost, frames: list[Frame]) -> None:
    if frames:
        loss.lines.append(format_frames(frames))
        loss.place = Place(frames[-1].file, frames[-1].line)
