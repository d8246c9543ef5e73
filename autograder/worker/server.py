"""Carrying out the judge's requests on the student's objects, and explaining their exceptions."""

import json
import linecache
import random
import re
import sys
import time
import traceback
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from autograder.failures import Cause, id_of
from autograder.source import (
    describe_error,
    error_frames,
    load_module,
    summarize_error,
    unwritten_part,
)
from autograder.worker import wire
from autograder.worker.setup import Setup

MAX_REPORT_LENGTH = 10_000
SLOW_RUN_SECONDS = 0.02  # of CPU time; a file of definitions takes a hundredth of that

# The causes of beginners' exceptions. Each is named only when the exception itself shows it.
NOT_KEPT = Cause(
    "set-without-self",
    "A variable is set without `self.` in front, so it is lost when that method ends.",
)
NOT_THROUGH_SELF = Cause(
    "read-without-self", "This name belongs to the object, so it needs `self.` in front."
)
NUMBER_AS_TEXT = Cause(
    "number-as-text",
    "A setting is kept as text, which is how the command line gives it. Use float().",
)
KEY_FOR_VALUE = Cause(
    "key-for-value",
    "A name is used in place of its value. A loop over a dictionary gives only its keys.",
)
NONE_AS_VALUE = Cause(
    "none-as-value", "None is used as a value. A function returns None if it ends without `return`."
)
NONE_COMPARED = Cause(
    "none-compared",
    "None is compared with a number, which only Python 2 allowed."
    " It may be where a search starts, or come from a function without `return`.",
)
NOT_CALLED = Cause("not-called", "A function is used without the brackets that call it.")
MISSING_KEY = Cause("missing-key", "A dictionary is read with a key that was never stored in it.")
NO_SELF_PARAMETER = Cause(
    "no-self-parameter", "A method is defined without `self` as its first parameter."
)

_WRONG_OPERAND = re.compile(
    r"unsupported operand|not supported between|can't multiply sequence|can only concatenate"
    r"|is not iterable|is not subscriptable|has no len|must be a .*number"
)
_NAME_AND_NUMBER = re.compile(r"(?=.*(\bstr\b|\btuple\b|sequence)).*(\bint\b|\bfloat)")
_TOO_MANY_ARGUMENTS = re.compile(r"(\w+)\(\) takes \d+ positional arguments? but")
_LOOP_OVER_KEYS = re.compile(r"\bfor \(?(\w+)(?:, *(\w+))?\)? in (?!.*\b(?:items|zip|enumerate)\()")


class Server:
    """Answers each request with one of three lists.

    ["value", result]
    ["not written", the stub's name]
    ["error", the exception's class, a description, its own line, [cause's id, cause], place]

    The place is [file, line], or None if the exception passed through none of the student's code.
    """

    def __init__(self, setup: Setup) -> None:
        self._code = Path(setup.code)
        self._own_files = {str(self._code / name) for name in setup.files}
        self._message_bytes = setup.message_bytes
        self._objects: list[object] = []
        self._loaded: dict[str, ModuleType] = {}
        self._not_run_again: set[str] = set()
        self._decode = wire.decoder(self._objects.__getitem__)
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

    def _load(self, path: str) -> ModuleType:
        """Run a file afresh, unless a second run fails or is slow. Then keep to the last one.

        A student's file need not expect several runs: it may make a folder, or fill a large table.
        """
        earlier, started = self._loaded.get(path), time.process_time()
        if earlier and path in self._not_run_again:
            sys.modules[earlier.__name__] = earlier
            return earlier
        try:
            self._loaded[path] = load_module(self._code / path)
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
                    # Copied at once, since a later call may change a list that this one returned.
                    results.append(wire.to_plain(result, self._keep) if keep else None)
        except BaseException as error:
            return [results, self._report(error)]
        return [results, None]

    def _report(self, error: BaseException) -> list[Any]:
        if part := unwritten_part(error):
            return ["not written", part[:MAX_REPORT_LENGTH]]
        description = describe_error(error, self._own_files)[:MAX_REPORT_LENGTH]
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


def likely_cause(error: BaseException, own_files: Collection[str]) -> str:
    """Name the mistake behind an exception in the student's code, or return ""."""
    frames = [
        (frame, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in own_files
    ]
    with suppress(Exception):  # looking at the student's objects can run their code
        own = getattr(error, "likely_cause", "")
        return own if own and isinstance(own, str) else _cause(error, frames)
    return ""


def _cause(error: BaseException, frames: list[tuple[FrameType, int]]) -> str:
    frame, number = frames[-1]
    line = linecache.getline(frame.f_code.co_filename, number)
    # A comprehension has a frame of its own, so `self` may be in an outer one.
    owners = [outer.f_locals["self"] for outer, _ in frames if "self" in outer.f_locals]
    owner = owners[-1] if owners else None
    message = str(error)
    if isinstance(error, AttributeError) and owners and error.obj is owner:
        return NOT_KEPT if _is_local_in_init(owner, error.name) else ""
    if isinstance(error, NameError) and owners and (name := re.search(r"'(\w+)'", message)):
        if _is_local_in_init(owner, name[1]):
            return NOT_KEPT
        return NOT_THROUGH_SELF if hasattr(owner, name[1]) else ""
    if isinstance(error, KeyError):
        raised_here = list(traceback.walk_tb(error.__traceback__))[-1][0] is frame
        return MISSING_KEY if raised_here and "[" in line else ""
    if isinstance(error, ValueError) and "values to unpack" in message:
        over_pairs = (loop := _LOOP_OVER_KEYS.search(line)) and loop[2]
        return KEY_FOR_VALUE if over_pairs else ""
    if isinstance(error, TypeError) and (method := _TOO_MANY_ARGUMENTS.search(message)):
        code = getattr(owner, method[1]).__code__
        return "" if code.co_varnames[:1] == ("self",) else NO_SELF_PARAMETER
    if isinstance(error, TypeError) and _WRONG_OPERAND.search(message):
        return _wrong_operand(message, frame, line, owner)
    return ""


def _wrong_operand(message: str, frame: FrameType, line: str, owner: object) -> str:
    if "NoneType" in message:
        return NONE_COMPARED if "not supported between" in message else NONE_AS_VALUE
    if re.search(r"'(method|function|builtin_function_or_method)'", message):
        return NOT_CALLED
    if not _NAME_AND_NUMBER.match(message):
        return ""
    for attribute in re.findall(r"\bself\.(\w+)", line):
        value = getattr(owner, attribute, None)
        if isinstance(value, str) and re.fullmatch(r"[-+.\de]+", value):
            return NUMBER_AS_TEXT
    for name in _loop_variables(frame):
        if re.search(rf"\b{name}\b", line) and isinstance(frame.f_locals.get(name), str | tuple):
            return KEY_FOR_VALUE
    return ""


def _is_local_in_init(owner: object, name: str | None) -> bool:
    """Tell whether some `__init__` of the object has a variable, not a parameter, of that name."""
    for cls in type(owner).__mro__:
        code = getattr(vars(cls).get("__init__"), "__code__", None)
        if code and name in code.co_varnames[code.co_argcount :]:
            return True
    return False


def _loop_variables(frame: FrameType) -> list[str]:
    """Return the names that loops over keys have set on the way to the failing line."""
    lines = linecache.getlines(frame.f_code.co_filename)
    text = "".join(lines[frame.f_code.co_firstlineno - 1 : frame.f_lineno])
    return [name for names in _LOOP_OVER_KEYS.findall(text) for name in names if name]
