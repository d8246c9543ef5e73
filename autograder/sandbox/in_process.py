"""The back end that runs student code in the judge's own interpreter.

It needs no process, thread or signal, so it works in a debugger and in a browser. It confines and
limits nothing, and the code could forge its score: that score is for practice only.
"""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from autograder.failures import WorkerLost
from autograder.model.results import Confinement
from autograder.sandbox.backend import ImportWanted, Worker
from autograder.submission.source import forget_modules, make_importable
from autograder.worker.server import Server
from autograder.worker.setup import (
    Order,
    Setup,
    capped_output,
    library_path,
    prepare,
    take_keyboard_away,
)


class InProcessBackend:
    confinement: Confinement = "none"

    def __init__(self, setup: Setup, debug_folder: Path | None) -> None:
        """With `debug_folder`, its files run where they are, and can use the terminal."""
        self._setup = setup._replace(code=str(debug_folder.resolve())) if debug_folder else setup
        self._debugging = debug_folder is not None
        prepare(setup.imports)

    @contextmanager
    def worker(self, order: Order) -> Iterator[Worker]:
        """Lend the interpreter to the student's code, and put it back as it was afterwards."""
        setup, worker = self._setup, _InProcessWorker(self._setup)
        with pytest.MonkeyPatch.context() as patch, _own_modules(setup):
            search_path = sys.path
            patch.setattr(sys, "path", library_path())
            patch.setattr(sys, "path_hooks", list(sys.path_hooks))
            patch.setattr(sys, "path_importer_cache", dict(sys.path_importer_cache))
            make_importable(setup.code)
            sys.path.extend(search_path)  # a check may still import its helpers
            if not self._debugging:
                patch.chdir(setup.code)
                patch.setattr(sys, "stdout", worker.terminal)
                patch.setattr(sys, "stderr", worker.terminal)
                take_keyboard_away(patch.setattr)
            yield worker

    def import_module(self, module: str) -> None:
        """Workers import what they need themselves, since no time is charged."""

    def close(self) -> None:
        """There is nothing to stop."""


class _InProcessWorker:
    loss: WorkerLost | ImportWanted | None = None
    seconds_used = 0.0

    def __init__(self, setup: Setup) -> None:
        self._server = Server(setup)
        self._printed = io.BytesIO()
        self.terminal = capped_output(self._printed.write, setup.output_bytes)

    def ask(self, request: bytes) -> bytes:
        return self._server.answer(request)

    def output(self) -> str:
        return self._printed.getvalue().decode(errors="replace")

    def stop(self) -> None:
        """It runs only while it is asked."""


@contextmanager
def _own_modules(setup: Setup) -> Iterator[None]:
    """Let the student's modules load afresh, even if a check's helper has the same name."""
    others = forget_modules(setup.own_modules)
    try:
        yield
    finally:
        forget_modules(setup.own_modules)
        sys.modules.update(others)
