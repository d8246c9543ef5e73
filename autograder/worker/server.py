"""Carrying out the judge's requests on the student's objects."""

import json
import random
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from autograder.source import describe_error, load_module, unwritten_part
from autograder.worker import wire
from autograder.worker.causes import likely_cause
from autograder.worker.setup import Setup

MAX_REPORT_LENGTH = 10_000


class Server:
    """Answers each request with one of three lists.

    ["value", result]
    ["not written", the stub's name]
    ["error", the exception's class, a description, a likely cause]
    """

    def __init__(self, setup: Setup) -> None:
        self._code = Path(setup.code)
        self._own_files = {str(self._code / name) for name in setup.files}
        self._message_bytes = setup.message_bytes
        self._objects: list[object] = []
        self._decode = wire.decoder(self._objects.__getitem__)
        self._operations: dict[str, Any] = {
            "seed": _seed,
            "load": lambda path: load_module(self._code / path),
            "import": import_module,
            "get": getattr,
            "set": setattr,
            "has": hasattr,
            "call": lambda function, args, kwargs: function(*args, **kwargs),
        }

    def answer(self, request: bytes) -> bytes:
        operation, *arguments = self._decode(request)
        try:
            reply = json.dumps(["value", self._carry_out(operation, arguments)]).encode()
            if len(reply) > self._message_bytes:
                raise wire.TooLarge(f"a result passes the limit of {self._message_bytes:,} bytes")
        except BaseException as error:  # sys.exit() is the student's error like any other
            return json.dumps(self._report(error)).encode()
        return reply

    def _carry_out(self, operation: str, arguments: list[Any]) -> Any:
        if operation == "calls":
            return self._call_all(*arguments)
        return wire.to_plain(self._operations[operation](*arguments), self._keep)

    def _call_all(self, target: object, calls: list[list[Any]], order: list[int]) -> list[Any]:
        """Return the results of the calls, and a report of the exception that ended them."""
        results = []
        try:
            for number in order:
                name, times, keep, *args = calls[number]
                method = attrgetter(name)(target)
                for _ in range(times):
                    result = method(*args)
                    # Copied at once, since a later call may change a list that this one returned.
                    results.append(wire.to_plain(result, self._keep) if keep else None)
        except BaseException as error:
            return [results, self._report(error)]
        return [results, None]

    def _report(self, error: BaseException) -> list[str]:
        if part := unwritten_part(error):
            return ["not written", part[:MAX_REPORT_LENGTH]]
        description = describe_error(error, self._own_files)[:MAX_REPORT_LENGTH]
        return ["error", type(error).__name__, description, likely_cause(error, self._own_files)]

    def _keep(self, value: object) -> list[int | str]:
        self._objects.append(value)
        return [len(self._objects) - 1, type(value).__name__]


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
