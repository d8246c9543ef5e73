"""Vetting what a student's function hands to an experiment, so that a slip gets one plain line."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.errors import UsageError
from autograder.expect import array
from autograder.failures import Failure


def numbers(value: object, shape: tuple[int | None, ...], what: str) -> NDArray[Any]:
    """Return `value` as finite floats of `shape`, in which None allows any length."""
    try:
        return array(value, shape, f"your {what}")
    except Failure as failure:
        raise UsageError(" ".join(str(failure).split())) from None


def index(value: object, count: int, what: str) -> int:
    """Return `value` as a state's or an action's number, below `count`."""
    if not isinstance(value, int | np.integer) or not 0 <= value < count:
        raise UsageError(f"your {what} is {reprlib.repr(value)}, not an int from 0 to {count - 1}")
    return int(value)


def written(module: Any, *names: str) -> Any:
    """Return a student's module, if it still has all of these."""
    for name in names:
        if not hasattr(module, name):
            raise UsageError(f"{module.__name__}.py has no {name}")
    return module
