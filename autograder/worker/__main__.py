"""`python -m autograder.worker SETUP [MODULES]`, which only the judge runs.

With modules to import, this is one spawned worker. Without, it is the parent that forks workers.
"""

import json
import os
import sys

from autograder.worker import wire
from autograder.worker.lifetime import serve, take_streams
from autograder.worker.setup import Order, Setup, Withholder, import_ahead, library_path, prepare
from autograder.worker.unconfined import imitate_confinement, report_to_judge


def _prepare(setup: Setup) -> None:
    sys.meta_path.insert(0, Withholder(setup.withhold))
    prepare(setup)
    sys.path[:] = library_path()
    os.environ.update(HOME=setup.scratch, USERPROFILE=setup.scratch, TMPDIR=setup.scratch)


def _be_spawned_worker(setup: Setup, modules: list[str]) -> None:
    requests, replies = take_streams(setup)
    _prepare(setup)
    import_ahead(modules)
    order, modules = json.loads(wire.receive(requests))
    import_ahead(modules)
    sys.dont_write_bytecode = True
    report_to_judge(setup)
    imitate_confinement(setup)
    serve(setup, Order(*order), requests, replies)


def _be_parent(setup: Setup) -> None:
    from autograder.worker.forker import fork_workers  # it needs Linux

    _prepare(setup)
    fork_workers(setup)


if __name__ == "__main__":
    arguments = [json.loads(argument) for argument in sys.argv[1:]]
    del sys.argv[1:]
    if len(arguments) == 1:
        _be_parent(Setup(*arguments[0]))
    else:
        _be_spawned_worker(Setup(*arguments[0]), arguments[1])
