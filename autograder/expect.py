"""Comparing what student code returned with what it should have.

Student code can return anything. These helpers report a value of the wrong kind as the student's
failure. Plain arithmetic on that value would raise an exception, which is the grader's fault.
"""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from autograder.evidence import Evidence, cause_that_fits, only
from autograder.failures import Cause, Failure

if TYPE_CHECKING:
    from numpy.typing import NDArray

TOLERANCE = 1e-6  # relative; wide enough for tables of 32-bit floats
NO_RETURN = Cause(
    "no-return",
    "The function returns nothing: a path through it gives None, or ends without `return`.",
)

Mistakes = Mapping[str, float | list[float]]
Case = TypeVar("Case")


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
    return isinstance(value, (int, float)) and abs(value) <= 1.7e308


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


@dataclass
class Comparison:
    """A number that a check expects, and what each named mistake gives in its place.

    The mistakes may be slow to work out, so that is done only if they are needed, and only once.
    """

    expected: float
    mistakes: Mistakes | Callable[[], Mistakes]
    scale: float

    @cached_property
    def wrong_numbers(self) -> dict[str, list[float]]:
        """The numbers of the mistakes that show here."""
        wrong: dict[str, list[float]] = {}
        for cause, numbers in self._numbers.items():
            for value in numbers:
                if is_number(value) and not is_close(value, self.expected, self.scale):
                    wrong.setdefault(cause, []).append(value)
        return wrong

    def causes_of(self, actual: Any) -> list[str]:
        """Return the mistakes that give `actual`."""
        return [c for c, numbers in self.wrong_numbers.items() if self._gives(numbers, actual)]

    def evidence(self, actual: Any) -> Evidence:
        """Return what `actual`, which may be right or wrong, says about the named mistakes."""
        fits = [] if is_close(actual, self.expected, self.scale) else self.causes_of(actual)
        rules_out = [c for c in self.wrong_numbers if not self._gives(self._numbers[c], actual)]
        return Evidence(fits, rules_out)

    def likely_cause(self, actual: object, earlier: Iterable["Comparison"] = ()) -> str:
        """Name the one mistake that gives `actual`, or none if the evidence fits several.

        The student got the `earlier` numbers right, which counts against the mistakes shown there.
        """
        if actual is None:
            return NO_RETURN
        causes = self.causes_of(actual)
        if len(causes) > 1:
            ruled_out = {cause for other in earlier for cause in other.wrong_numbers}
            causes = [cause for cause in causes if cause not in ruled_out]
        return only(causes)

    @cached_property
    def _numbers(self) -> dict[str, list[float]]:
        mistakes = self.mistakes() if callable(self.mistakes) else self.mistakes
        return {c: each if isinstance(each, list) else [each] for c, each in mistakes.items()}

    def _gives(self, numbers: list[float], actual: Any) -> bool:
        # Beside huge terms, any two small numbers would count as close.
        scale = min(self.scale, max(abs(actual), 1)) if is_number(actual) else 0
        return any(is_number(value) and is_close(actual, value, scale) for value in numbers)


# The comparisons that the running check has passed so far. The judge sets it for each check.
PASSED_COMPARISONS: ContextVar[list[Comparison]] = ContextVar("passed comparisons")


def expect_close(
    actual: object,
    expected: float,
    what: str,
    *,
    working: str = "",
    mistakes: Mistakes | Callable[[], Mistakes] | None = None,
    scale: float = 1.0,
) -> None:
    """Fail unless `actual` is close to `expected`.

    `working` is the arithmetic behind `expected`. `mistakes` maps the cause of each known mistake
    to the number that it gives, or to a list of such numbers. If they are slow to work out, pass
    a function that returns them.
    """
    comparison, earlier = Comparison(expected, mistakes or {}, scale), PASSED_COMPARISONS.get([])
    if not is_close(actual, expected, scale):
        raise Failure(
            expected=" = ".join(filter(None, [what, working, show(expected)])),
            actual=f"{what} = {show(actual)}",
            cause=comparison.likely_cause(actual, earlier),
            evidence=comparison.evidence(actual),
        )
    earlier.append(comparison)


def expect_all(check: Callable[[Case], object], cases: Iterable[Case]) -> None:
    """Call `check` on every case, and fail as the first wrong case does.

    That failure names a cause only if the other cases bear it out: see `autograder.evidence`.
    """
    passed = PASSED_COMPARISONS.get([])
    start = len(passed)
    wrong: list[Failure] = []
    try:
        for case in cases:
            try:
                check(case)
            except Failure as failure:
                if failure.status != "failed":
                    raise  # the student's code may not be fit to call again
                wrong.append(failure)
    except Failure:
        if not wrong:
            raise
    if wrong:
        shown, *others = map(_evidence_of, wrong)
        if shown.fits:  # otherwise there is no cause for the right cases to rule out
            others += [right.evidence(right.expected) for right in passed[start:]]
        wrong[0].cause = cause_that_fits(shown, others)
        raise wrong[0]


def _evidence_of(failure: Failure) -> Evidence:
    fits, rules_out = failure.evidence
    return Evidence(fits or [*filter(None, [failure.cause])], rules_out)


def find_ambiguity(comparisons: Iterable[Comparison]) -> str | None:
    """Name two mistakes that give the same number in the case where they first show.

    That is the case that a student with either mistake would see.
    """
    shown: set[str] = set()
    for comparison in comparisons:
        new = {c: numbers for c, numbers in comparison.wrong_numbers.items() if c not in shown}
        for first, second in combinations(new, 2):
            for value, other in product(new[first], new[second]):
                if is_close(value, other, comparison.scale):
                    return (
                        f"Two named mistakes both give {show(value)} in place of"
                        f" {show(comparison.expected)}. Choose numbers that tell them apart.\n"
                        f"  {first}\n  {second}"
                    )
        shown.update(new)
    return None
