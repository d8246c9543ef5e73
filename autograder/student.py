"""Stand-ins, in the judge, for the objects that live in the worker."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from autograder.failures import NotWritten, StudentError, WorkerLost
from autograder.source import NOT_WRITTEN
from autograder.worker import wire


class Remote:
    """An object in the worker. Calling it, and getting or setting attributes, happen there.

    Plain data comes back as a copy, and anything else as another Remote.
    """

    _student: "Student"
    _number: int
    _kind: str

    def __init__(self, student: "Student", number: int, kind: str) -> None:
        vars(self).update(_student=student, _number=number, _kind=kind)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # numpy and copy probe for special methods
            raise AttributeError(name)
        value = self._student.request("get", self, name)
        if isinstance(value, Remote) and value._kind in ("method", "function"):
            vars(self)[name] = value  # halves the round trips of repeated calls
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop(name, None)
        self._student.request("set", self, name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._student.request("call", self, list(args), kwargs)

    def __repr__(self) -> str:
        return f"<{self._kind}>"


class Student:
    """The submission, as one check sees it: a worker of its own, with nothing loaded yet."""

    def __init__(
        self, ask: Callable[[bytes], bytes], unusable: Mapping[str, str], harness: str
    ) -> None:
        self._ask, self._unusable, self._harness = ask, unusable, harness
        self._decode = wire.decoder(lambda ref: Remote(self, int(ref[0]), str(ref[1])[:40]))

    def load(self, module: str) -> Any:
        """Run one of the student's files afresh, and return the module."""
        if problem := self._unusable.get(f"{module}.py"):
            raise StudentError(problem)
        return self._load(f"{module}.py")

    @cached_property
    def harness(self) -> Any:
        """The assignment's harness.py, running beside the student's code and no more trusted."""
        return self._load(self._harness)

    def has(self, remote: Remote, attribute: str) -> bool:
        return self.request("has", remote, attribute) is True

    def seed(self, seed: int) -> None:
        """Seed the worker's `random` and `numpy.random`."""
        self.request("seed", seed)

    def request(self, *request: Any) -> Any:
        data = self._ask(wire.dumps(list(request), _number_of))
        try:
            reply = self._decode(data)
        except Exception:
            reply = None
        match reply:
            case [str(tag), value] if tag == "value":
                return value
            case [str(tag), str(kind), str(description)] if tag == "error":
                error = NotWritten if description.startswith(NOT_WRITTEN) else StudentError
                raise error(description, kind)
        raise WorkerLost("Your code wrote into the grader's connection.")

    def _load(self, file: str) -> Any:
        module = self.request("load", file)
        if not isinstance(module, Remote):
            raise WorkerLost("Your code interfered with the loading of its own file.")
        return module


def _number_of(remote: object) -> int:
    if not isinstance(remote, Remote):
        raise TypeError(f"a {type(remote).__name__} cannot be sent to the worker")
    return remote._number
