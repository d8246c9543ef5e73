"""Holding a worker to its limits.

CPU time decides, so a busy machine changes no grade. Time that the worker spends asleep while the
judge waits for it has an allowance of the same size. The wall clock is only a backstop.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from autograder.failures import OutOfTime, WorkerLost
from autograder.manifest import Limits

TICK_SECONDS = 0.05
WALL_CLOCK_FACTOR = 30
MAX_SCRATCH_FILES = 1000

_ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)


class Watchdog:
    """Watches a worker from a thread of its own, and kills it when it passes a limit."""

    def __init__(
        self, pid: int, scratch: Path, log: IO[bytes], seconds: float, limits: Limits
    ) -> None:
        self.judge_is_waiting = False
        self.verdict: WorkerLost | None = None
        self._process = psutil.Process(pid)
        self._scratch, self._log, self._seconds, self._limits = scratch, log, seconds, limits
        self._cpu_at_start = sum(self._process.cpu_times()[:2])
        self._memory_at_start = self._process.memory_info().rss
        self._deadline = time.monotonic() + WALL_CLOCK_FACTOR * seconds
        self._cpu = self._asleep = 0.0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> float:
        """Stop watching, and return the seconds to charge to the submission."""
        self._stopped.set()
        self._thread.join()
        return self._cpu + self._asleep

    def kill(self) -> None:
        """End the worker and, where it was not confined, whatever it started."""
        with suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                process.kill()

    def _watch(self) -> None:
        with suppress(psutil.Error):
            while not self._stopped.wait(TICK_SECONDS):
                if verdict := self._inspect():
                    self.verdict = verdict
                    if sys.platform != "win32":
                        self._process.send_signal(signal.SIGUSR1)  # it logs where it is stuck
                        time.sleep(TICK_SECONDS)
                    self.kill()
                    return

    def _inspect(self) -> WorkerLost | None:
        self._cpu = sum(self._process.cpu_times()[:2]) - self._cpu_at_start
        if self.judge_is_waiting and self._process.status() in _ASLEEP:
            self._asleep += TICK_SECONDS
        if self._cpu > self._seconds:
            return OutOfTime(
                f"Your code was stopped after {self._seconds:.2g} s of CPU time.",
                cause="A loop that never ends, or far more work in each call than it needs.",
            )
        if self._asleep > self._seconds or time.monotonic() > self._deadline:
            return OutOfTime(
                f"Your code was stopped after waiting for more than {self._seconds:.2g} s.",
                cause="It sleeps, or waits for something that never comes.",
            )
        if self._process.memory_info().rss - self._memory_at_start > self._limits.memory_mb * 2**20:
            return WorkerLost(f"Your code used more than {self._limits.memory_mb:g} MB of memory.")
        if self._scratch_is_full():
            return WorkerLost(f"Your code wrote more than {self._limits.scratch_mb:g} MB of files.")
        return None

    def _scratch_is_full(self) -> bool:
        with suppress(OSError):  # a file went while it was being counted
            sizes = [entry.stat().st_size for entry in os.scandir(self._scratch)]
            sizes.append(os.fstat(self._log.fileno()).st_size)
            return len(sizes) > MAX_SCRATCH_FILES or sum(sizes) > self._limits.scratch_mb * 2**20
        return False
