"""Holding a process to its limits.

A student is charged for CPU time and for sleeping, each with an allowance of the same size. Time
spent waiting for a core or a disk is not charged, so a busy machine changes no grade.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from autograder.failures import OutOfTime, WorkerLost
from autograder.model.manifest import Limits
from autograder.sandbox.backend import ENDLESS_LOOP, ENDLESS_WAIT
from autograder.sandbox.machine import MachineTrouble, wall_clock_limit
from autograder.sandbox.scratch import folder_size
from autograder.worker.lifetime import SLEPT_FILE

TICK_SECONDS = 0.05
# A worker that gets less than this share of a core for this many ticks is taken to be waiting.
STALL_SHARE = 0.01
STALL_TICKS = 20

# Waits up to that many seconds for the process, and tells whether it is ready for the judge.
IsReady = Callable[[float], bool]


class Watchdog:
    """Watches one process. It reads sleep from the states of its threads, which needs Linux."""

    def __init__(
        self, pid: int, seconds: float, limits: Limits, scratch: Path, log: IO[bytes]
    ) -> None:
        self.process = psutil.Process(pid)
        self._seconds, self._limits, self._scratch, self.log = seconds, limits, scratch, log
        self._cpu_at_start = sum(self.process.cpu_times()[:2])
        self._memory_at_start = self.process.memory_info().rss
        self._cpu = self._asleep = 0.0
        self._until_tick = TICK_SECONDS
        self._ticks_left = wall_clock_limit(seconds) / TICK_SECONDS
        self.on_tick: Callable[[], None] = lambda: None  # for whoever must know that time passes

    @property
    def seconds_used(self) -> float:
        return self._cpu + self._asleep

    def wait(self, is_ready: IsReady) -> None:
        """Return when the process is ready, or raise WorkerLost when it passes a limit.

        The ticks run on across calls, so that many short sleeps count as much as one long one.
        """
        ready = False
        while not ready:
            start = time.monotonic()
            ready = is_ready(self._until_tick)
            self._until_tick -= time.monotonic() - start
            if self._until_tick <= 0:
                self._until_tick = TICK_SECONDS
                self._tick(is_ready)

    def read_cpu(self) -> float:
        """Charge the CPU time that was used since the last reading, and return it."""
        before = self._cpu
        try:
            self._cpu = sum(self.process.cpu_times()[:2]) - self._cpu_at_start
        except psutil.Error:  # it has ended
            return 0.0
        return self._cpu - before

    def enforce(self, memory_bytes: int) -> None:
        """Raise WorkerLost if the process, which uses that much memory, has passed a limit."""
        limits = self._limits
        if memory_bytes - self._memory_at_start > limits.memory_mb * 2**20:
            raise WorkerLost(f"Your code used more than {limits.memory_mb:g} MB of memory.")
        if self._cpu > self._seconds:
            raise OutOfTime(
                f"Your code was stopped after {self._seconds:.2g} s of CPU time.",
                cause=ENDLESS_LOOP,
            )
        if self._asleep > self._seconds:
            raise OutOfTime(
                f"Your code was stopped after waiting for more than {self._seconds:.2g} s.",
                cause=ENDLESS_WAIT,
            )
        written = folder_size(self._scratch) + os.fstat(self.log.fileno()).st_size
        if written > limits.scratch_mb * 2**20:
            raise WorkerLost(f"Your code wrote more than {limits.scratch_mb:g} MB of files.")

    def _tick(self, is_ready: IsReady) -> None:
        self.on_tick()
        self._ticks_left -= 1
        if self._ticks_left < 0:
            raise MachineTrouble("A worker got almost no time to run.")
        try:
            self._count_sleep(self.read_cpu(), is_ready)
            self.enforce(self.process.memory_info().rss)
        except psutil.Error:
            pass  # a thread or the process has just ended, which `is_ready` will tell

    def _count_sleep(self, cpu_in_tick: float, is_ready: IsReady) -> None:
        # A thread that waits for a core counts as running. A worker that has answered sleeps
        # because of the judge, so we look for its answer last.
        states = (psutil.Process(thread.id).status() for thread in self.process.threads())
        if all(state == psutil.STATUS_SLEEPING for state in states) and not is_ready(0):
            self._asleep += max(0.0, TICK_SECONDS - cpu_in_tick)


class PortableWatchdog(Watchdog):
    """On macOS and Windows a sleeping process looks busy, so sleep is found in two other ways.

    The worker counts its calls to time.sleep(). Any other wait shows as a stall.
    """

    _ticks_in_window = 0
    _cpu_in_window = _stalled = 0.0

    def _count_sleep(self, cpu_in_tick: float, is_ready: IsReady) -> None:
        self._ticks_in_window += 1
        self._cpu_in_window += cpu_in_tick
        if self._ticks_in_window == STALL_TICKS:
            window = STALL_TICKS * TICK_SECONDS
            if self._cpu_in_window <= STALL_SHARE * window:
                self._stalled += window
            self._ticks_in_window, self._cpu_in_window = 0, 0.0
        slept = 0.0
        with suppress(OSError, ValueError):
            slept = float((self._scratch / SLEPT_FILE).read_bytes())
        # A long sleep is reported whole when it begins, and is cut short.
        self._asleep = max(self._stalled, min(slept, self._seconds + TICK_SECONDS))
