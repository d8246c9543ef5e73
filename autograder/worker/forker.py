"""The warm parent on Linux: it imports each library once, then forks a worker for each check.

It is a fresh interpreter that never runs student code and never loads a check or a solution. The
student chooses which installed packages it imports, so it is confined before it takes any command.
"""

import gc
import json
import os
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.source import compile_file
from autograder.worker.confine import Confiner
from autograder.worker.lifetime import serve, take_streams
from autograder.worker.setup import Order, Setup, import_ahead
from autograder.worker.unconfined import imitate_confinement

MAX_COMMAND_BYTES = 65_536
MAX_COMPILED_BYTES = 100_000


def fork_workers(setup: Setup) -> None:
    """Carry out the judge's commands, which come on standard input, until it leaves."""
    judge = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    confiner = Confiner(setup)
    confiner.confine_parent()
    sys.dont_write_bytecode = True
    answer: object = confiner.level
    with suppress(ConnectionError):
        while True:
            gc.freeze()  # a collection in a worker would otherwise copy every page of the parent
            judge.send(json.dumps(answer).encode())
            command, streams, _, _ = socket.recv_fds(judge, MAX_COMMAND_BYTES, 3)
            match json.loads(command or "null"):
                case ["import", module]:
                    import_ahead([module])
                    answer = None
                case ["compile"]:
                    _compile_ahead(Path(setup.code))
                    answer = None
                case ["fork", order]:
                    if (answer := os.fork()) == 0:
                        judge.close()
                        _be_worker(setup, Order(*order), streams, confiner)
                    for stream in streams:
                        os.close(stream)
                case ["wait", pid]:
                    _, status, usage = os.wait4(pid, 0)
                    answer = os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024
                case _:
                    return


def _compile_ahead(code: Path) -> None:
    """Compile the submission, which runs none of it. The workers inherit the cache."""
    for path in code.glob("*.py"):
        if path.stat().st_size < MAX_COMPILED_BYTES:
            with suppress(Exception):
                compile_file(path)


def _be_worker(setup: Setup, order: Order, streams: list[int], confiner: Confiner) -> NoReturn:
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        confiner.confine_worker(order.seconds)
        pipes = take_streams(setup)
        if confiner.level == "none":
            imitate_confinement(setup)
        serve(setup, order, *pipes)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
