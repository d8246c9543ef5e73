"""Validating what a student's code returns to a demo or a lab, so that a mistake gets one line.

`what` names the answer, as in "getValue((0, 0))" or "step's reward".
"""

import reprlib
from collections.abc import Sequence
from numbers import Integral
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autograder.support.errors import UsageError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_WHOLE_NUMBERS = (int, Integral)  # int is an Integral, but the test for it is much faster


def wrong_answer(what: str, value: object, wanted: str) -> UsageError:
    return UsageError(f"your {what} is {reprlib.repr(value)}, but it must be {wanted}")


def defined(module: ModuleType, name: str) -> Any:
    """Return a function or class of a student's file."""
    if not hasattr(module, name):
        raise UsageError(f"{module.__name__}.py has no {name}; is it renamed or commented out?")
    return getattr(module, name)


def number(value: Any, what: str) -> float:
    """Return `value` as a float. NaN and infinity pass, so that a demo can show them."""
    try:
        return float(value)
    except (TypeError, ValueError):
        raise wrong_answer(what, value, "a number") from None


def numbers(value: object, shape: tuple[int | None, ...], what: str) -> "NDArray[Any]":
    """Return `value` as finite floats of `shape`, in which None allows any length."""
    from autograder.expect import array  # the three demos start faster without these
    from autograder.failures import Failure

    try:
        return array(value, shape, f"your {what}")
    except Failure as failure:
        raise UsageError(" ".join(str(failure).split())) from None


def index(value: object, count: int, what: str) -> int:
    """Return `value` as the number of one of `count` states or actions."""
    if isinstance(value, _WHOLE_NUMBERS) and 0 <= (whole := int(value)) < count:
        return whole
    raise wrong_answer(what, value, f"an int from 0 to {count - 1}")


def legal_action(agent: Any, method: str, state: Any, legal: Sequence[Any]) -> Any:
    """Return the action that an agent's `getAction` or `getPolicy` chooses."""
    action = getattr(agent, method)(state)
    try:
        return legal[legal.index(action)]
    except ValueError:
        wanted = f"a legal action: {', '.join(map(str, legal))}"
        raise wrong_answer(f"{method}({state})", action, wanted) from None
