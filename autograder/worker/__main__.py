"""`python -m autograder.worker IMPORTS` or `... SETUP MODULES`, which only the judge runs.

The first is the fork server on Linux. The second is one spawned worker.
"""

import json
import os
import sys
from pathlib import Path

from autograder.worker import wire
from autograder.worker.imitation import imitate_confinement
from autograder.worker.lifetime import report_to_judge, serve, take_streams
from autograder.worker.setup import Imports, Order, Setup, import_ahead, move_home, prepare_process


def _be_spawned_worker(setup: Setup, modules: list[str]) -> None:
    requests, replies = take_streams(setup)
    prepare_process(setup.imports)
    move_home(setup.scratch)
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
    move_home(setup.scratch)


if __name__ == "__main__":
    arguments = sys.argv[1:]
    del sys.argv[1:]
    if len(arguments) == 1:
        from autograder.worker.forking import be_fork_server  # it needs Linux

        be_fork_server(Imports(*json.loads(arguments[0])))
    else:
        _be_spawned_worker(Setup.from_json(arguments[0]), json.loads(arguments[1]))
