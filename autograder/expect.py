"""Comparing what student code returned with what it should have.

Student code can return anything at all. These helpers turn a value of the wrong kind into a
failure of the student's, where plain arithmetic on it would be a fault of the grader's.
"""

import math
import reprlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from autograder.failures import Failure

if TYPE_CHECKING:
    from numpy.typing import NDArray

TOLERANCE = 1e-6  # relative; wide enough for tables of 32-bit floats
NO_RETURN = "A path through the function ends without `return`."


def show(value: object) -> str:
    """Write any value briefly, for a message."""
    return f"{value:.7g}" if isinstance(value, float) else reprlib.repr(value)


def shaped(value: object, shape: Any, what: str) -> Any:
    """Return `value` as `shape`, a type such as `list[tuple[int, int]]`, or fail."""
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, OverflowError):
        name = shape.__name__ if type(shape) is type else str(shape)
        raise Failure(f"{what} is of the wrong kind.", expected=name, actual=show(value)) from None


def is_number(value: object) -> bool:
    """Tell whether `value` is a finite number. NaN and infinity are not."""
    return isinstance(value, int | float) and abs(value) <= 1.7e308


def number(value: Any, what: str) -> float:
    """Return `value` as a finite float, or fail."""
    if not is_number(value):
        raise Failure(f"{what} is not a finite number.", actual=show(value))
    return float(value)


def array(value: object, shape: tuple[int | None, ...], what: str) -> "NDArray[Any]":
    """Return `value` as a finite float array of `shape` (None allows any length), or fail."""
    import numpy as np

    try:
        numbers = np.asarray(value).astype(float, casting="same_kind")
    except (TypeError, ValueError, OverflowError):
        raise Failure(f"{what} is not an array of numbers.", actual=show(value)) from None
    if numbers.ndim != len(shape) or any(
        wanted not in (None, found) for wanted, found in zip(shape, numbers.shape, strict=True)
    ):
        wanted_shape = str(shape).replace("None", "any")
        raise Failure(
            f"{what} has the wrong shape.", expected=wanted_shape, actual=str(numbers.shape)
        )
    if not np.isfinite(numbers).all():
        raise Failure(f"{what} holds NaN or infinity.")
    return numbers


def is_close(actual: Any, expected: float, scale: float = 1.0) -> bool:
    """Compare numbers. `scale` is the size of the terms that `expected` was worked out from."""
    return is_number(actual) and math.isclose(
        actual, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE * scale
    )


def same(actual: object, expected: object) -> bool:
    """Compare plain values, where `actual` may be an array or anything else."""
    try:
        return (actual == expected) is True
    except ValueError:  # an array inside a tuple has no truth value
        return False


def expect_close(
    actual: object,
    expected: float,
    what: str,
    *,
    working: str = "",
    mistakes: Mapping[str, float] | None = None,
    scale: float = 1.0,
) -> None:
    """Fail unless `actual` is close to `expected`.

    `working` is the arithmetic behind `expected`. `mistakes` maps the cause of each known slip to
    the number that it would give; the first that matches is named.
    """
    if is_close(actual, expected, scale):
        return
    causes = (cause for cause, value in (mistakes or {}).items() if is_close(actual, value, scale))
    raise Failure(
        expected=" = ".join(filter(None, [what, working, show(expected)])),
        actual=f"{what} = {show(actual)}",
        cause=NO_RETURN if actual is None else next(causes, ""),
    )
