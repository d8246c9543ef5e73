"""`python -m autograder.worker SETUP [MODULES]`, which only the judge runs.

With modules to import, this is one spawned worker. Without, it is the warm parent on Linux, which
imports each library once and then forks a worker for each check. That parent never runs student
code and never loads a check or a solution. The student chooses which installed packages it
imports, so it is confined before it takes any command.
"""

import gc
import json
import os
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from autograder.submission.source import compile_file
from autograder.worker import wire
from autograder.worker.imitation import imitate_confinement
from autograder.worker.lifetime import report_to_judge, serve, take_streams
from autograder.worker.setup import Order, Setup, Withholder, import_ahead, library_path, prepare

if TYPE_CHECKING:
    from autograder.worker.confine import Confiner

MAX_COMMAND_BYTES = 65_536
MAX_COMPILED_BYTES = 100_000


def _prepare(setup: Setup) -> None:
    sys.meta_path.insert(0, Withholder(setup.withhold))
    prepare(setup)
    sys.path[:] = library_path()
    os.environ.update(HOME=setup.scratch, USERPROFILE=setup.scratch, TMPDIR=setup.scratch)


def _be_spawned_worker(setup: Setup, modules: list[str]) -> None:
    requests, replies = take_streams(setup)
    _prepare(setup)
    _import_at_home(setup, modules)
    order, modules = json.loads(wire.receive(requests))
    _import_at_home(setup, modules)
    sys.dont_write_bytecode = True
    report_to_judge(setup)
    imitate_confinement(setup)
    serve(setup, Order(*order), requests, replies)


def _import_at_home(setup: Setup, modules: list[str]) -> None:
    """Import with a home that all workers share, so that a library builds its cache only once.

    It cannot be the scratch folder, which belongs to another worker while this one starts.
    """
    home = Path(setup.scratch).with_name("home")
    home.mkdir(exist_ok=True)
    os.environ.update(HOME=str(home), USERPROFILE=str(home))
    import_ahead(modules)
    os.environ.update(HOME=setup.scratch, USERPROFILE=setup.scratch)


def _be_parent(setup: Setup) -> None:
    """Carry out the judge's commands, which come on standard input, until it leaves."""
    from autograder.worker.confine import Confiner  # it needs Linux

    _prepare(setup)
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
                        _be_forked_worker(setup, Order(*order), streams, confiner)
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


def _be_forked_worker(
    setup: Setup, order: Order, streams: list[int], confiner: "Confiner"
) -> NoReturn:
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


if __name__ == "__main__":
    arguments = [json.loads(argument) for argument in sys.argv[1:]]
    del sys.argv[1:]
    if len(arguments) == 1:
        _be_parent(Setup(*arguments[0]))
    else:
        _be_spawned_worker(Setup(*arguments[0]), arguments[1])
