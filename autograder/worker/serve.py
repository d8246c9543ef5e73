"""The life of one worker: from its standard streams to its last request."""

import builtins
import faulthandler
import io
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.worker import wire
from autograder.worker.server import Server
from autograder.worker.setup import Setup


class _CappedOutput(io.RawIOBase):
    """Keeps the start of what is printed and drops the rest: printing is not a mistake."""

    def __init__(self, limit: int) -> None:
        self._room = limit

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: bytes) -> int:  # type: ignore[override]
        if self._room > 0:
            self._room -= os.write(2, data[: self._room])
        return len(data)


def serve(setup: Setup) -> NoReturn:
    """Answer requests from standard input on standard output, until the judge hangs up."""
    # The judge's pipes move out of the way of print() and input().
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, 2, all_threads=False)
        # An unconfined worker's child must not keep the judge waiting on an open pipe.
        os.register_at_fork(after_in_child=lambda: os.dup2(0, replies.fileno()))
    sys.stdout = sys.stderr = io.TextIOWrapper(
        _CappedOutput(setup.output_bytes), "utf-8", "replace", write_through=True
    )
    builtins.input = _no_keyboard
    sys.breakpointhook = _no_debugger
    sys.dont_write_bytecode = True
    # In a checkout the library's parent folder also holds the solutions.
    sys.path[:] = [*(p for p in sys.path if not Path(p, "test_cases").is_dir()), setup.code]

    server = Server(setup)
    wire.send(replies, str(os.getpid()).encode())
    with suppress(EOFError, OSError):
        while True:
            wire.send(replies, server.answer(wire.receive(requests)))
    os._exit(0)


def _no_keyboard(prompt: object = "") -> NoReturn:
    raise EOFError("nobody is at the keyboard during grading; remove the call to input()")


def _no_debugger(*args: object, **kwargs: object) -> None:
    print("breakpoint() was passed over; add --debug to stop there.")
