"""Proxies, in the judge, for the objects that live in the worker."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from autograder.expect import show
from autograder.failures import (
    Cause,
    Failure,
    NotWritten,
    OutOfTime,
    StudentError,
    WorkerLost,
    id_of,
)
from autograder.model.results import Place
from autograder.submission.advice import UNDER_A_GUARD
from autograder.worker import wire

INTERFERENCE = "Your code wrote into the grader's connection."
SLOW_IMPORT = Cause(
    "slow-import",
    "The time ran out while the file was being imported, before any function was tested."
    f" Put training, tests and calls such as main() {UNDER_A_GUARD}.",
)
_MAX_LINE_NUMBER = 10**7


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


@dataclass(frozen=True)
class FreshRun:
    """As an argument of a call, this is the module that a new run of the student's file gives."""

    file: str


class Call(NamedTuple):
    """One entry of a batch: a method of some object, which may be dotted as in "q.tolist"."""

    method: str
    args: tuple[Any, ...] = ()
    times: int = 1
    keep: bool = True  # False gives None, so that an unwanted result never has to travel

    def __str__(self) -> str:
        return f"{self.method}({', '.join(map(show, self.args))})"


class Student:
    """The submission, as one check sees it: a worker of its own, with nothing loaded yet."""

    def __init__(
        self, ask: Callable[[bytes], bytes], unusable: Mapping[str, str], harness: str
    ) -> None:
        self._ask, self._unusable, self._harness = ask, unusable, harness
        self._library: dict[str, Remote] = {}
        self._loaded: set[str] = set()
        self.unwritten: NotWritten | None = None  # the first empty function that has run
        self.cause_ids: set[str] = set()  # of the exceptions in calls, even those that are caught
        self._decode = wire.decoder(lambda ref: Remote(self, int(ref[0]), str(ref[1])[:40]))

    def load(self, module: str) -> Any:
        """Run one of the student's files afresh, and return the module."""
        if problem := self._unusable.get(f"{module}.py"):
            raise StudentError(problem)
        try:
            loaded = self._module("load", f"{module}.py")
        except OutOfTime as failure:
            if module not in self._loaded:  # otherwise other work has used the time up
                failure.cause = SLOW_IMPORT
            raise
        self._loaded.add(module)
        return loaded

    def fresh_run(self, module: str) -> Remote | FreshRun:
        """Like `load`, for a module that is only passed to one call. It saves a round trip."""
        if module in self._loaded:
            return FreshRun(f"{module}.py")
        first: Remote = self.load(module)  # a file that does not load is reported as such
        return first

    @cached_property
    def harness(self) -> Any:
        """The assignment's harness.py, running beside the student's code and no more trusted."""
        return self._module("load", self._harness)

    def library(self, module: str) -> Any:
        """Import a module of the course's library in the worker, and return it."""
        if module not in self._library:
            self._library[module] = self._module("import", module)
        return self._library[module]

    def call_all(self, remote: Remote, calls: Sequence[Call]) -> Iterator[Any]:
        """Make all the calls in one round trip, and return an iterator over their results.

        If one call raises, the later ones are not made. The iterator gives the results before it
        and then raises, just as if each call were made when its result is asked for.
        """
        # A call that is listed many times, as between the steps of a series, is sent only once.
        distinct = {id(call): call for call in calls}
        numbers = {key: number for number, key in enumerate(distinct)}
        batch = [[c.method, c.times, c.keep, *c.args] for c in distinct.values()]
        order = [numbers[id(call)] for call in calls]
        total = sum(call.times for call in calls)
        match self.request("calls", remote, batch, order):
            case [list(results), None] if len(results) == total:
                return iter(results)
            case [list(results), error] if len(results) < total:
                return _then_raise(results, self._noted(_failure_in(error)))
        raise WorkerLost(INTERFERENCE)

    def has(self, remote: Remote, attribute: str) -> bool:
        return self.request("has", remote, attribute) is True

    def seed(self, seed: int) -> None:
        """Seed the worker's `random` and `numpy.random`."""
        self.request("seed", seed)

    def request(self, *request: Any) -> Any:
        data = self._ask(wire.dumps(list(request), _reference_to))
        try:
            reply = self._decode(data)
        except Exception:
            reply = None
        match reply:
            case [str(tag), str(name), place, answer] if tag == "empty":
                self._note_empty(name, _place_in(place))
                reply = answer
        match reply:
            case [str(tag), value] if tag == "value":
                return value
        failure = _failure_in(reply)
        raise failure if request[0] == "load" else self._noted(failure)

    def _note_empty(self, function: str, place: Place | None) -> None:
        if self.unwritten is None:
            self.unwritten = NotWritten(function)
            self.unwritten.place = place

    def _noted(self, failure: Failure) -> Failure:
        self.cause_ids.add(id_of(failure.cause))
        return failure

    def _module(self, operation: str, name: str) -> Remote:
        module = self.request(operation, name)
        if not isinstance(module, Remote):
            raise WorkerLost("Your code interfered with the loading of its own file.")
        return module


def _failure_in(reply: object) -> Failure:
    """Return the failure that a worker reports. Nothing in a reply can be trusted."""
    match reply:
        case [str(tag), str(part)] if tag == "not written":
            return NotWritten(part)
        case [str(tag), str(kind), str(story), str(error), cause, place] if tag == "error":
            return StudentError(story, kind, _cause_in(cause), error=error, place=_place_in(place))
    return WorkerLost(INTERFERENCE)


def _cause_in(reported: object) -> str:
    match reported:
        case [str(cause_id), str(text)] if text:
            with suppress(ValueError):
                return Cause(cause_id, text)
            return text
    return ""


def _place_in(reported: object) -> Place | None:
    match reported:
        case [str(file), int(line)] if 0 < line < _MAX_LINE_NUMBER:
            return Place(file, int(line))
    return None


def _then_raise(results: list[Any], failure: Failure) -> Iterator[Any]:
    yield from results
    raise failure


def _reference_to(remote: object) -> int | str:
    if isinstance(remote, FreshRun):
        return remote.file
    if not isinstance(remote, Remote):
        raise TypeError(f"a {type(remote).__name__} cannot be sent to the worker")
    return remote._number
