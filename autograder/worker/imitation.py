"""Imitating confinement where the system has none, as on macOS and Windows.

The worker refuses itself what a confined one is refused. That stops no hostile program, but gives
an honest one the score of the staff's run.
"""

import errno
import os
import sys
from pathlib import Path
from typing import Any

from autograder.worker.setup import (
    SYSTEM_FILES,
    Setup,
    library_path,
)

_NEVER_ALLOWED = {
    "_winapi.CreateProcess",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.kill",
    "os.link",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "os.symlink",
    "socket.__new__",
    "subprocess.Popen",
}
_LISTING = {"os.listdir", "os.scandir"}
_CHANGING = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate"}
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_COMMAND_NOT_RUN = 127 << 8  # what os.system() returns when it cannot start a shell


def imitate_confinement(setup: Setup) -> None:
    """From now on, refuse processes, sockets and files that are not the worker's own."""
    writable = [Path(setup.scratch), Path(os.devnull).resolve()]
    readable = [*writable, *(Path(p).resolve() for p in (*library_path(), *setup.library))]
    readable.extend(map(Path, SYSTEM_FILES))
    off_limits = [Path(path).resolve() for path in setup.off_limits]

    def check_path(name: Any, allowed: list[Path]) -> None:
        if isinstance(name, str | bytes | os.PathLike):  # not a file that is already open
            path = Path(os.fsdecode(name)).resolve()
            if not _is_inside(path, allowed) or _is_inside(path, off_limits):
                raise PermissionError(errno.EACCES, "Not allowed during grading", name)

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            check_path(arguments[0], writable if arguments[2] & _WRITE_FLAGS else readable)
        elif event in _LISTING:
            check_path(arguments[0], readable)
        elif event in _CHANGING:
            for argument in arguments[:2]:
                check_path(argument, writable)
        elif event in _NEVER_ALLOWED:
            raise PermissionError(errno.EPERM, "Not allowed during grading")

    os.system = lambda command: _COMMAND_NOT_RUN
    sys.addaudithook(refuse)


def _is_inside(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
