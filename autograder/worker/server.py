"""Carrying out the judge's requests on the student's objects."""

import json
import random
import sys
import time
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from autograder.failures import id_of
from autograder.submission.empty_functions import take_unwritten
from autograder.submission.source import (
    compile_file,
    error_frames,
    load_module,
    show_error,
    summarize_error,
    unwritten_part,
)
from autograder.worker import wire
from autograder.worker.causes import likely_cause
from autograder.worker.library_copies import put_in_use
from autograder.worker.setup import Setup

MAX_REPORT_LENGTH = 10_000
SLOW_RUN_SECONDS = 0.02  # of CPU time; a file of definitions takes a hundredth of that


class Server:
    """Answers each request with one of three lists.

    ["value", result]
    ["not written", the stub's name]
    ["error", the exception's class, a description, its own line, [cause's id, cause], place]

    The place is [file, line], or None if the exception passed through none of the student's code.
    If an empty function has run, the answer comes inside ["empty", its name, its place, answer].
    """

    def __init__(self, setup: Setup) -> None:
        self._code = Path(setup.code)
        self._own_files = {str(self._code / name) for name in setup.files}
        self._message_bytes = setup.message_bytes
        self._waiting_trial = setup if setup.library_copies else None
        self._objects: list[object] = []
        self._loaded: dict[str, ModuleType] = {}
        self._compiled: dict[str, CodeType] = {}
        self._not_run_again: set[str] = set()
        take_unwritten(())  # in-process, an earlier check may have left its notes
        self._decode = wire.decoder(self._resolve)
        self._operations: dict[str, Any] = {
            "seed": _seed,
            "load": self._load,
            "import": import_module,
            "get": getattr,
            "set": setattr,
            "has": hasattr,
            "call": lambda function, args, kwargs: function(*args, **kwargs),
        }

    def answer(self, request: bytes) -> bytes:
        reply = self._reply(request)
        if empty := take_unwritten(self._own_files):
            place = [Path(empty.path).name, empty.line]
            return json.dumps(["empty", empty.name, place, json.loads(reply)]).encode()
        return reply

    def _reply(self, request: bytes) -> bytes:
        try:
            operation, *arguments = self._decode(request)  # which may run a file
            reply = json.dumps(["value", self._carry_out(operation, arguments)]).encode()
            if len(reply) > self._message_bytes:
                raise wire.TooLarge(f"a result passes the limit of {self._message_bytes:,} bytes")
        except BaseException as error:  # sys.exit() is the student's error like any other
            return json.dumps(self._report(error)).encode()
        return reply

    def _carry_out(self, operation: str, arguments: list[Any]) -> Any:
        if operation in ("load", "import") and (setup := self._waiting_trial):
            self._waiting_trial = None
            put_in_use(setup)
        if operation == "calls":
            return self._call_all(*arguments)
        return wire.to_plain(self._operations[operation](*arguments), self._keep)

    def _resolve(self, reference: int | str) -> object:
        """A number stands for an object that was kept, and a file's name for a fresh run of it."""
        return self._load(reference) if isinstance(reference, str) else self._objects[reference]

    def _load(self, path: str) -> ModuleType:
        """Run a file afresh, unless a second run fails or is slow. Then keep to the last one.

        A student's file need not expect several runs: it may make a folder, or fill a large table.
        """
        earlier, started = self._loaded.get(path), time.process_time()
        if earlier and path in self._not_run_again:
            sys.modules[earlier.__name__] = earlier
            return earlier
        try:
            if not earlier:
                self._compiled[path] = compile_file(self._code / path)
            self._loaded[path] = load_module(self._code / path, self._compiled[path])
        except Exception:
            if not earlier:
                raise
            self._not_run_again.add(path)
            return self._load(path)
        if earlier and time.process_time() - started > SLOW_RUN_SECONDS:
            self._not_run_again.add(path)
        return self._loaded[path]

    def _call_all(self, target: object, calls: list[list[Any]], order: list[int]) -> list[Any]:
        """Return the results of the calls, and a report of the exception that ended them."""
        results = []
        try:
            for number in order:
                name, times, keep, *args = calls[number]
                method = attrgetter(name)(target)
                for _ in range(times):
                    result = method(*args)
                    if not keep:
                        result = None
                    elif not isinstance(result, wire.SCALARS):
                        # Copied at once, since a later call may change a list that this one gave.
                        result = wire.to_plain(result, self._keep)
                    results.append(result)
        except BaseException as error:
            return [results, self._report(error)]
        return [results, None]

    def _report(self, error: BaseException) -> list[Any]:
        if part := unwritten_part(error, self._own_files):
            return ["not written", part[:MAX_REPORT_LENGTH]]
        description = show_error(error, self._own_files)[:MAX_REPORT_LENGTH]
        summary = summarize_error(error)[:MAX_REPORT_LENGTH]
        cause = likely_cause(error, self._own_files)
        place = None
        for frame in error_frames(error, self._own_files):
            if frame.path in self._own_files:  # a syntax error may lie in the text of an eval()
                place = [frame.file, frame.line]
        return ["error", type(error).__name__, description, summary, [id_of(cause), cause], place]

    def _keep(self, value: object) -> list[int | str]:
        self._objects.append(value)
        return [len(self._objects) - 1, type(value).__name__]


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
