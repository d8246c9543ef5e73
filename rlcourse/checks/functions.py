"""Checks of a function that returns numbers.

Students can read the checks, so a formula there would be an answer. Here the expected values are
data: a worked example with what each mistake gives, and what the solution gave on random cases.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.expect import NO_RETURN, array, is_close, show
from autograder.failures import Failure, situation

Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class Function:
    """A student's function. `call` takes its arguments in order, and returns the result."""

    name: str
    call: Callable[..., Any]
    result: str = "the result"  # what messages call it

    def expect(
        self,
        arguments: Arguments,
        expected: ArrayLike,
        mistakes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Check an example. `mistakes` maps each cause to the whole result that it gives."""
        with self._called_with(arguments):
            actual = self._result(arguments, np.shape(expected))
            self._compare(actual, expected, mistakes or {})

    def expect_as_stored(
        self,
        cases: Iterable[tuple[Arguments, tuple[int, ...]]],
        stored: Callable[[str, Any], Any],
    ) -> None:
        """Check that it agrees with the solution. A case is arguments and the result's shape."""
        for number, (arguments, shape) in enumerate(cases, 1):
            with self._called_with(arguments):
                actual = self._result(arguments, shape)
                self._compare(actual, stored(f"{self.result}, case {number}", actual.tolist()), {})

    def _called_with(self, arguments: Arguments) -> AbstractContextManager[None]:
        lines = [f"    {name} = {_written(value)}" for name, value in arguments.items()]
        return situation("\n".join([f"The grader called {self.name} with", *lines]))

    def _result(self, arguments: Arguments, shape: tuple[int, ...]) -> Any:
        result = self.call(*arguments.values())
        if result is None:
            raise Failure(actual=f"{self.result} is None", cause=NO_RETURN)
        return array(result, shape, self.result.capitalize())

    def _compare(self, actual: Any, expected: ArrayLike, mistakes: Mapping[str, ArrayLike]) -> None:
        if not _agree(actual, expected):
            causes = [cause for cause, result in mistakes.items() if _agree(actual, result)]
            raise Failure(
                expected=f"{self.result} is {_written(expected)}",
                actual=f"{self.result} is {_written(actual)}",
                cause=causes[0] if len(causes) == 1 else "",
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
