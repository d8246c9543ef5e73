"""The life of one worker process: from its standard streams to its last request."""

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NoReturn

from autograder.submission.source import forget_modules, make_importable
from autograder.worker import wire
from autograder.worker.server import Server
from autograder.worker.setup import (
    Order,
    Setup,
    capped_output,
    take_keyboard_away,
)

IMPORT_REQUEST = b"import "  # sent in place of a reply, with a module's name

# Two files in the scratch folder, through which the judge and a spawned worker signal.
SLEPT_FILE = ".slept"  # the seconds that the worker has asked to sleep
STOP_FILE = ".stop"  # when the judge makes it, the worker logs where it is


def take_streams(setup: Setup) -> tuple[IO[bytes], IO[bytes]]:
    """Move the judge's pipes out of the way of input() and print(), and return them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = capped_output(partial(os.write, 2), setup.output_bytes)
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, 2, all_threads=False)
    return requests, replies


def serve(setup: Setup, order: Order, requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    """Answer requests until the judge hangs up."""
    take_keyboard_away()
    _keep_thread_pools_working()
    os.chdir(setup.code)
    make_importable(setup.code)
    if taken := [name for name in setup.own_modules if name in sys.modules]:
        forget_modules(taken)  # a library has imported packages of the same names
    if order.may_ask_for_imports:
        sys.meta_path.insert(0, _ImportRequester(replies, setup.code, order.imported))

    server = Server(setup)
    wire.send(replies, b"ready")
    with suppress(EOFError, OSError):
        while True:
            wire.send(replies, server.answer(wire.receive(requests)))
    os._exit(0)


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


def _keep_thread_pools_working() -> None:
    """multiprocessing's ThreadPool makes locks for processes, which confinement forbids."""
    if context := sys.modules.get("multiprocessing.context"):
        context.BaseContext.Lock = staticmethod(threading.Lock)


def report_to_judge(setup: Setup) -> None:
    """Tell the judge what it cannot see from outside: how long we sleep, and where we are stuck."""
    sleep, slept = time.sleep, 0.0
    report = os.open(Path(setup.scratch, SLEPT_FILE), os.O_WRONLY | os.O_CREAT)

    def counted_sleep(seconds: Any) -> None:
        nonlocal slept
        if threading.current_thread() is threading.main_thread():
            slept += max(0, seconds)
            os.lseek(report, 0, os.SEEK_SET)
            os.write(report, b"%30.3f" % slept)
        sleep(seconds)

    def log_place_when_asked() -> None:
        stop = Path(setup.scratch, STOP_FILE)
        while not stop.exists():
            sleep(0.05)
        faulthandler.dump_traceback(2, all_threads=True)

    time.sleep = counted_sleep
    threading.Thread(target=log_place_when_asked, daemon=True).start()
