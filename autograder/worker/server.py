"""Carrying out the judge's requests on the student's objects."""

import random
import sys
from pathlib import Path
from typing import Any

from autograder.source import describe_error, load_module
from autograder.worker import wire
from autograder.worker.setup import Setup


class Server:
    """Answers each request with ["value", result] or ["error", class name, description]."""

    def __init__(self, setup: Setup) -> None:
        self._code = Path(setup.code)
        self._own_files = {str(self._code / name) for name in setup.files}
        self._message_bytes = setup.message_bytes
        self._objects: list[object] = []
        self._decode = wire.decoder(self._objects.__getitem__)
        self._operations: dict[str, Any] = {
            "seed": _seed,
            "load": lambda path: load_module(self._code / path),
            "get": getattr,
            "set": setattr,
            "has": hasattr,
            "call": lambda function, args, kwargs: function(*args, **kwargs),
        }

    def answer(self, request: bytes) -> bytes:
        operation, *arguments = self._decode(request)
        try:
            reply = wire.dumps(["value", self._operations[operation](*arguments)], self._keep)
            if len(reply) > self._message_bytes:
                raise wire.TooLarge(f"a result passes the limit of {self._message_bytes:,} bytes")
        except BaseException as error:  # sys.exit() is the student's error like any other
            description = describe_error(error, self._own_files)
            return wire.dumps(["error", type(error).__name__, description[:10_000]], self._keep)
        return reply

    def _keep(self, value: object) -> list[int | str]:
        self._objects.append(value)
        return [len(self._objects) - 1, type(value).__name__]


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
