"""Checks of a function that returns numbers.

Students can read the checks, so a formula there would be an answer. Here the expected values are
data: worked examples with what each mistake gives, and what the solution gave on random cases.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.evidence import Evidence, only
from autograder.expect import NO_RETURN, array, expect_all, is_close, show
from autograder.failures import Cause, Failure, situation

Arguments = Mapping[str, Any]

REMEMBERS = Cause(
    "remembers-earlier-calls",
    "Something is kept from one call to the next, as in a global or a default argument.",
)


@dataclass(frozen=True)
class Function:
    """A student's function. `call` takes its arguments in order, and returns the result."""

    name: str
    call: Callable[..., Any]
    result: str = "the result"  # what messages call it

    def evaluate(self, arguments: Arguments, shape: tuple[int, ...]) -> Any:
        """Return its result as an array of this shape, or fail."""
        with self._called_with(arguments):
            result = self.call(*arguments.values())
            if result is None:
                raise Failure(actual=f"{self.result} is None", cause=NO_RETURN)
            return array(result, shape, self.result.capitalize())

    def expect(
        self,
        arguments: Arguments,
        expected: ArrayLike,
        mistakes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Check one example. `mistakes` maps each cause to the whole result that it gives."""
        self._compare(arguments, self.evaluate(arguments, np.shape(expected)), expected, mistakes)

    def expect_examples(
        self,
        calls: Sequence[Arguments],
        expected: Sequence[ArrayLike],
        mistakes: Mapping[str, Sequence[ArrayLike]],
    ) -> None:
        """Check several examples, and name a mistake only if it fits them all.

        `expected`, and each of `mistakes`, has a result for each call.
        """

        def check(index: int) -> None:
            wrong = {cause: results[index] for cause, results in mistakes.items()}
            self.expect(calls[index], expected[index], wrong)

        first, *_ = map(self.evaluate, calls, map(np.shape, expected))
        with situation("This call was made before, and should give the same again.", REMEMBERS):
            self.expect(calls[0], first)
        expect_all(check, range(len(calls)))

    def expect_as_stored(
        self,
        cases: Iterable[tuple[Arguments, tuple[int, ...]]],
        stored: Callable[[str, Any], Any],
    ) -> None:
        """Check that it agrees with the solution. A case is arguments and the result's shape."""
        for number, (arguments, shape) in enumerate(cases, 1):
            actual = self.evaluate(arguments, shape)
            expected = stored(f"{self.result}, case {number}", actual.tolist())
            self._compare(arguments, actual, expected)

    def _called_with(self, arguments: Arguments) -> AbstractContextManager[None]:
        lines = [f"    {name} = {_written(value)}" for name, value in arguments.items()]
        return situation("\n".join([f"The grader called {self.name} with", *lines]))

    def _compare(
        self,
        arguments: Arguments,
        actual: Any,
        expected: ArrayLike,
        mistakes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        if _agree(actual, expected):
            return
        named = mistakes or {}
        evidence = Evidence.from_signs({cause: _agree(actual, named[cause]) for cause in named})
        with self._called_with(arguments):
            raise Failure(
                expected=f"{self.result} is {_written(expected)}",
                actual=f"{self.result} is {_written(actual)}",
                cause=only(evidence.fits),
                evidence=evidence,
            )


def _agree(actual: Any, expected: ArrayLike) -> bool:
    scale = max(1.0, float(np.abs(expected).max()))
    pairs = zip(actual.ravel().tolist(), np.ravel(expected).tolist(), strict=True)
    return all(is_close(one, other, scale) for one, other in pairs)


def _written(value: Any) -> str:
    """Write a value in full, so that a student can try the same call."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    return f"{value:.1f}" if isinstance(value, float) and value.is_integer() else show(value)
