"""The warm parent on Linux: it imports the library once, then forks a worker for each check.

It is a fresh interpreter that never runs student code and never loads a check or a solution.
"""

import gc
import json
import os
import signal
import socket
import traceback
from contextlib import suppress

from autograder.worker.confine import Confiner
from autograder.worker.serve import serve
from autograder.worker.setup import Setup

MAX_ORDER_BYTES = 8192


def fork_workers(setup: Setup, judge: socket.socket) -> None:
    """Fork one worker at a time, each with the streams that the judge sends, until it leaves."""
    confiner = Confiner(setup)
    level = confiner.best_level(os.environ["TMPDIR"])
    gc.freeze()  # a collection in a worker would otherwise copy every page of the parent
    judge.send(level.encode())
    while True:
        order, streams, _, _ = socket.recv_fds(judge, MAX_ORDER_BYTES, 3)
        if not order:
            return
        if (pid := os.fork()) == 0:
            try:
                os.setsid()
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                judge.close()
                os.closerange(3, max(streams) + 1)
                scratch, cpu_seconds = json.loads(order)
                os.environ["TMPDIR"] = scratch
                confiner.apply(level, scratch, cpu_seconds)
                serve(setup)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        for stream in streams:
            os.close(stream)
        try:
            judge.recv(1)  # the judge is done with this worker, or is gone
        finally:
            os.kill(pid, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        judge.send(b".")
