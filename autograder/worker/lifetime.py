"""The life of one worker process: from its standard streams to its last request."""

import builtins
import faulthandler
import io
import os
import signal
import sys
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from types import ModuleType
from typing import IO, NamedTuple, NoReturn

from autograder.source import make_importable
from autograder.worker import wire
from autograder.worker.server import Server
from autograder.worker.setup import Setup

IMPORT_REQUEST = b"import "  # sent in place of a reply, with a module's name


class Order(NamedTuple):
    """What differs from one worker to the next."""

    seconds: float
    imported: list[str]  # library modules that earlier workers asked for
    may_ask_for_imports: bool


def take_streams(setup: Setup) -> tuple[IO[bytes], IO[bytes]]:
    """Move the judge's pipes out of the way of input() and print(), and return them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = io.TextIOWrapper(
        _CappedOutput(setup.output_bytes), "utf-8", "replace", write_through=True
    )
    sys.dont_write_bytecode = True
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, 2, all_threads=False)
    return requests, replies


def serve(setup: Setup, order: Order, requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    """Answer requests until the judge hangs up."""
    pass_over_interaction()
    _keep_thread_pools_working()
    if order.may_ask_for_imports:
        sys.meta_path.insert(0, _ImportRequester(replies, setup.code, order.imported))
    os.chdir(setup.code)
    make_importable(setup.code)

    server = Server(setup)
    wire.send(replies, str(os.getpid()).encode())
    with suppress(EOFError, OSError):
        while True:
            wire.send(replies, server.answer(wire.receive(requests)))
    os._exit(0)


class _CappedOutput(io.RawIOBase):
    """Keeps the start of what is printed and drops the rest: printing never fails."""

    def __init__(self, limit: int) -> None:
        self._room = limit

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: bytes) -> int:  # type: ignore[override]
        if self._room > 0:
            with suppress(OSError):
                self._room -= os.write(2, data[: self._room])
        return len(data)


class _ImportRequester:
    """Ends the worker just before it imports a new library module, and tells the judge which.

    The judge has the module imported outside the student's time, and starts the check again.
    """

    def __init__(self, judge: IO[bytes], code: str, already_tried: Collection[str]) -> None:
        self._judge, self._code, self._already_tried = judge, code, already_tried
        self._finders = list(sys.meta_path)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        if name in sys.modules or name in self._already_tried:
            return
        for finder in self._finders:
            if spec := finder.find_spec(name, path, target):
                if spec.has_location and not str(spec.origin).startswith(self._code):
                    wire.send(self._judge, IMPORT_REQUEST + name.encode())
                    os._exit(0)
                return


def pass_over_interaction() -> None:
    """Nobody is at the keyboard: a forgotten breakpoint does nothing, and input() says why not."""
    builtins.input = _no_keyboard
    sys.breakpointhook = _no_debugger
    if pdb := sys.modules.get("pdb"):
        pdb.Pdb.set_trace = pdb.Pdb.interaction = _no_debugger


def _no_keyboard(prompt: object = "") -> NoReturn:
    raise EOFError("nobody is at the keyboard during grading; remove the call to input()")


def _no_debugger(*args: object, **kwargs: object) -> None:
    print("A breakpoint was passed over; add --debug to stop there.")


def _keep_thread_pools_working() -> None:
    """multiprocessing's ThreadPool makes locks for processes, which confinement forbids."""
    if context := sys.modules.get("multiprocessing.context"):
        context.BaseContext.Lock = staticmethod(threading.Lock)
