"""Keeping a judge and its worker on one core. It only saves time, so it may fail."""

import os
from contextlib import suppress

import psutil


class OneCore:
    """The two take turns, and to wake another core takes longer than most of their turns do.

    The core is the one that the system has just given to this thread, so it is likely to be free.
    """

    def __init__(self) -> None:
        self._all_cores = os.sched_getaffinity(0)
        self._core = {psutil.Process().cpu_num()}
        self._held: list[int] = []
        self.hold(0)

    def hold(self, pid: int) -> None:
        self._held.append(pid)
        with suppress(OSError):
            os.sched_setaffinity(pid, self._core)

    def close(self) -> None:
        """Let the system move the processes again."""
        while self._held:
            with suppress(OSError):
                os.sched_setaffinity(self._held.pop(), self._all_cores)
