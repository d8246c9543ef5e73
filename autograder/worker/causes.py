"""The causes of beginners' exceptions. Each is named only when the exception itself shows it."""

import linecache
import re
import traceback
from collections.abc import Collection
from contextlib import suppress
from types import FrameType

from autograder.failures import Cause
from autograder.submission.advice import advice, own_frames
from autograder.worker.refusals import refusal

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


def likely_cause(error: BaseException, own_files: Collection[str]) -> str:
    """Name the mistake behind an exception in the student's code, or return ""."""
    for explain in (_own_cause, refusal, _beginners_cause, advice):
        with suppress(Exception):  # looking at the student's objects can run their code
            if cause := explain(error, own_files):
                return cause
    return ""


def _own_cause(error: BaseException, own_files: Collection[str]) -> str:
    """An exception of the course's library may say what causes it."""
    cause = getattr(error, "likely_cause", "")
    return cause if isinstance(cause, str) else ""


def _beginners_cause(error: BaseException, own_files: Collection[str]) -> str:
    frames = own_frames(error, own_files)
    frame, line = frames[-1]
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
