"""`python -m autograder.worker fork|serve SETUP`, which only the judge runs."""

import json
import socket
import sys
from contextlib import suppress

from autograder.worker.serve import serve
from autograder.worker.setup import Setup, prepare

if __name__ == "__main__":
    mode, setup = sys.argv[1], Setup(*json.loads(sys.argv[2]))
    del sys.argv[1:]
    prepare(setup)
    if mode == "serve":
        serve(setup)

    from autograder.worker.forker import fork_workers

    with suppress(ConnectionError):
        fork_workers(setup, socket.socket(fileno=0).dup())
