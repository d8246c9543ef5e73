"""Confining a forked worker on Linux, and proving that it worked.

full   Landlock guards the files, and seccomp the rest.
user   A separate user guards the files, where Landlock is missing; seccomp guards the rest.
none   Only the limits on memory, file size and CPU time.
"""

import ctypes
import math
import os
import pwd
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.worker.setup import Setup

_PR_SET_PDEATHSIG = 1
_MAX_OPEN_FILES = 64


class Confiner:
    """Built once in the warm parent, and applied in each worker that it forks."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._user = pwd.getpwnam(setup.run_as) if setup.run_as else None
        self._libc = ctypes.CDLL(None)
        self._syscalls: Any = None
        self._files: Any = None
        # The bindings raise all sorts of errors where the kernel or libseccomp falls short.
        with suppress(Exception):
            from autograder.worker import syscalls

            self._syscalls = syscalls.build_filter()
        with suppress(Exception):
            from autograder.worker import filesystem

            self._files = filesystem.build_rules(setup)

    def best_level(self, scratch: str) -> str:
        """Return the strongest level that holds in a trial process."""
        for level in ("full", "user") if self._user else ("full",):
            if (pid := os.fork()) == 0:
                try:
                    self.apply(level, scratch, cpu_seconds=10)
                    os._exit(0)
                finally:
                    os._exit(1)
            if os.waitpid(pid, 0)[1] == 0:
                return level
        return "none"

    def apply(self, level: str, scratch: str, cpu_seconds: float) -> None:
        """Confine this process for good, or raise."""
        os.chdir(scratch)
        self._set_limits(cpu_seconds)
        if self._user:
            os.chown(scratch, self._user.pw_uid, self._user.pw_gid)
        if level == "full":
            from autograder.worker import filesystem

            filesystem.apply_rules(self._files, scratch)
        if self._user:
            os.setgroups([])
            os.setgid(self._user.pw_gid)
            os.setuid(self._user.pw_uid)
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # setuid clears it, so it comes after
        if level != "none":
            self._syscalls.load()
            self._prove_confined()

    def _set_limits(self, cpu_seconds: float) -> None:
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        for kind, limit in (
            (resource.RLIMIT_AS, in_use + self._setup.memory_bytes),
            (resource.RLIMIT_FSIZE, self._setup.scratch_bytes),
            (resource.RLIMIT_CPU, math.ceil(cpu_seconds) + 5),  # in case the judge is gone
            (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # the system's own limit is lower already
                resource.setrlimit(kind, (limit, limit))

    def _prove_confined(self) -> None:
        attempts: dict[str, Callable[[], object]] = {
            "read the judge's files": lambda: os.open(self._setup.canary, os.O_RDONLY),
            "write the judge's files": lambda: os.open(self._setup.canary, os.O_WRONLY),
            "open a socket": lambda: socket.socket(socket.AF_UNIX),
            "signal its parent": lambda: os.kill(os.getppid(), 0),
            "start a process": lambda: os.fork() or os._exit(0),
        }
        for description, attempt in attempts.items():
            with suppress(PermissionError):
                attempt()
                raise RuntimeError(f"confinement does not hold: the worker can {description}")
