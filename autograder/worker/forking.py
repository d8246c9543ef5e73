"""How workers come to be on Linux: a fork server forks a parent, which forks the workers.

The fork server imports the library, once for any number of submissions, and learns nothing of them.
A parent serves one submission. The student chooses which installed packages it imports, so it is
confined before it takes any command. Neither runs student code, or loads a check or a solution.
"""

import gc
import json
import os
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from autograder.submission.source import compile_file
from autograder.worker.confine import BINDINGS, Confiner
from autograder.worker.imitation import imitate_confinement
from autograder.worker.lifetime import serve, take_streams
from autograder.worker.setup import Imports, Order, Setup, import_ahead, move_home, prepare_process

MAX_COMMAND_BYTES = 2**17
MAX_COMPILED_BYTES = 100_000


def be_fork_server(imports: Imports) -> None:
    """Carry out the judges' commands, which come on standard input, until they have all left."""
    prepare_process(imports)
    import_ahead(BINDINGS)
    judges = _take_socket()
    while True:
        match _next_command(judges):
            case ["fork"], streams:
                _fork(_be_parent, judges, dict(zip((0, 2), streams, strict=True)))
            case ["wait", pid], [asker]:  # many ask here, so each has its own line for the answer
                with socket.socket(fileno=asker) as line, suppress(ConnectionError):
                    _answer(line, _wait_for(pid))
            case _:
                return


def _be_parent() -> None:
    """Carry out one judge's commands until it leaves. Its first message is the Setup."""
    os.setsid()  # so that the judge can end this process and its workers together
    judge = _take_socket()
    setup = Setup.from_json(judge.recv(MAX_COMMAND_BYTES))
    os.chdir(setup.scratch)
    move_home(setup.scratch)
    confiner = Confiner(setup)
    confiner.confine_parent()
    sys.dont_write_bytecode = True
    _answer(judge, [os.getpid(), confiner.level])
    while True:
        match _next_command(judge):
            case ["import", module], _:
                import_ahead([module])
                _answer(judge, None)
            case ["compile"], _:
                _compile_ahead(Path(setup.code))
                _answer(judge, None)
            case ["fork", order], streams:
                be_worker = partial(_be_worker, setup, Order(*order), confiner)
                _answer(judge, _fork(be_worker, judge, dict(enumerate(streams))))
            case ["wait", pid], _:
                _answer(judge, _wait_for(pid))
            case _:
                return


def _be_worker(setup: Setup, order: Order, confiner: Confiner) -> None:
    confiner.confine_worker(order.seconds)
    pipes = take_streams(setup)
    if confiner.level == "none":
        imitate_confinement(setup)
    serve(setup, order, *pipes)


def _compile_ahead(code: Path) -> None:
    """Compile the submission, which runs none of it. The workers inherit the cache."""
    for path in code.glob("*.py"):
        if path.stat().st_size < MAX_COMPILED_BYTES:
            with suppress(Exception):
                compile_file(path)


def _fork(life: Callable[[], None], judge: socket.socket, streams: dict[int, int]) -> int:
    """Start a child that has these standard streams, and not our line to the judge."""
    gc.freeze()  # a collection in the child would otherwise copy every page of this process
    if pid := os.fork():
        for stream in streams.values():
            os.close(stream)
        return pid
    try:
        judge.close()
        for number, stream in streams.items():
            os.dup2(stream, number)
            os.close(stream)
        life()
    except SystemExit as refusal:
        print(refusal, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _wait_for(pid: int) -> tuple[int, int]:
    """Return a child's exit status, and the most bytes of memory that it used."""
    _, status, usage = os.wait4(pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024


def _take_socket() -> socket.socket:
    """Move the judge's line away from standard input, where a library might read it."""
    line = socket.socket(fileno=os.dup(0))
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return line


def _next_command(judge: socket.socket) -> tuple[Any, list[int]]:
    """Return a command and the streams that came with it. It is None if the judge has left."""
    command, streams, _, _ = socket.recv_fds(judge, MAX_COMMAND_BYTES, 3)
    return json.loads(command or "null"), streams


def _answer(judge: socket.socket, answer: object) -> None:
    judge.send(json.dumps(answer).encode())
