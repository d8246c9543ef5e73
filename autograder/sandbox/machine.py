"""Telling trouble of the machine from mistakes of the student.

A worker's word is never enough, since student code can raise any exception that it likes. The judge
believes in a shortage only when it meets that shortage itself.
"""

import errno
import mmap
import os
import threading
from pathlib import Path
from tempfile import TemporaryFile

from autograder.model.manifest import Limits
from autograder.support.errors import GraderFault

_SHORTAGES = (
    errno.EAGAIN,
    errno.EDQUOT,
    errno.EIO,
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
    errno.ENOSPC,
)
_NO_THREAD = "can't start new thread"
_NO_MEMORY = "MemoryError"
_NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
_THREADS_WANTED = 128
_BLOCK = bytes(2**16)


class MachineTrouble(GraderFault):
    """The machine got in the way. Another try may well succeed."""


def wall_clock_limit(seconds: float) -> float:
    """Return when a worker that has not yet used its `seconds` is clearly not getting to run."""
    return max(120, 100 * seconds)


def is_machine_trouble(error: BaseException) -> bool:
    """Tell whether an exception in the judge's own process comes from the machine."""
    if isinstance(error, OSError):
        return error.errno in _SHORTAGES
    return isinstance(error, MachineTrouble | MemoryError) or str(error) == _NO_THREAD


def sounds_like_shortage(message: str) -> bool:
    """Tell whether a failed check's message blames something that the machine may have lacked."""
    return any(words in message for words in (_NO_THREAD, _NO_MEMORY, *_NO_SPACE))


def examine(message: str, scratch: Path, limits: Limits) -> None:
    """Raise if the machine lacks something that the check which failed with `message` needed."""
    # Student code may hide a failed write, so a little room is tried after every failure.
    needs_space = any(words in message for words in _NO_SPACE)
    _write(scratch, int(limits.scratch_mb * 2**20) if needs_space else len(_BLOCK))
    if _NO_THREAD in message:
        _start_threads()
    if _NO_MEMORY in message:
        mmap.mmap(-1, int(limits.memory_mb * 2**20)).close()


def _write(scratch: Path, size: int) -> None:
    with TemporaryFile(dir=scratch.parent) as file:
        while file.tell() < size:
            file.write(_BLOCK)


def _start_threads() -> None:
    done = threading.Event()
    try:
        for _ in range(_THREADS_WANTED):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()
