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
import site
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.worker.setup import Setup

_PR_SET_PDEATHSIG = 1
_MAX_OPEN_FILES = 64


class Confiner:
    """Built once in the warm parent, and applied in each worker that it forks."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._user = pwd.getpwnam(setup.run_as) if setup.run_as else None
        self._libc = ctypes.CDLL(None)
        python = (Path(os.__file__).parent, *map(Path, site.getsitepackages()))
        self._python_folders = [str(folder) for folder in python if folder.is_dir()]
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
        """Return the strongest level that holds in a trial process.

        With a separate user, one of them must: otherwise this exits, and says what is wrong.
        """
        for level in ("full", "user") if self._user else ("full",):
            if (pid := os.fork()) == 0:
                self._try(level, scratch)
            held = os.waitpid(pid, 0)[1] == 0
            if self._user and os.geteuid() == 0:
                os.chown(scratch, 0, 0)  # this process imports from it, so workers must not write
            if held:
                return level
        if self._user:
            sys.exit(f"Student code cannot run confined as the user {self._user.pw_name}.")
        return "none"

    def _try(self, level: str, scratch: str) -> NoReturn:
        try:
            secrets = self._secret_files() if self._user else []
            self.apply(level, scratch, cpu_seconds=10)
            if self._user:
                self._prove_permissions(secrets)
            os._exit(0)
        except Exception as error:
            if self._user:
                print(f"At the level {level!r}: {error}", file=sys.stderr, flush=True)
        finally:
            os._exit(1)

    def apply(self, level: str, scratch: str, cpu_seconds: float) -> None:
        """Confine this process for good, or raise."""
        if level == "full" and self._files is None:
            raise RuntimeError("Landlock is not available")
        if level != "none" and self._syscalls is None:
            raise RuntimeError("libseccomp is not available")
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
        with suppress(OSError):  # if the machine runs out of memory, the judge must outlive this
            Path("/proc/self/oom_score_adj").write_text("1000")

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

    def _secret_files(self) -> list[Path]:
        places = map(Path, self._setup.off_limits)
        return [path for place in places for path in (place, *place.rglob("*")) if path.is_file()]

    def _prove_permissions(self, secrets: list[Path]) -> None:
        """A user's reach depends on the modes of files, which can be too open or too closed."""
        for path in secrets:
            with suppress(PermissionError):
                os.open(path, os.O_RDONLY)
                raise RuntimeError(f"the user can read {path}; take that right away")
        # A sound `import` would fail, and the student would be blamed for it.
        for folder in (*self._python_folders, *self._setup.library, self._setup.code):
            if not os.access(folder, os.R_OK | os.X_OK):
                raise RuntimeError(f"the user cannot read {folder}, which student code needs")
