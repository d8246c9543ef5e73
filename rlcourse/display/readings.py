"""Showing an agent's numbers as colours, arrows and digits, without disturbing its run."""

import io
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from math import isfinite

from rlcourse.display.palette import Colour, heat

FAILURES = (Exception, SystemExit)  # of a student's code; the classic stubs raise the second


@contextmanager
def aside() -> Iterator[None]:
    """Run the student's code so that it neither prints nor uses up the run's random numbers."""
    numpy = sys.modules.get("numpy")  # only if their file has imported it
    state, numpy_state = random.getstate(), numpy and numpy.random.get_state()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        random.setstate(state)
        if numpy:
            numpy.random.set_state(numpy_state)


def best_actions(values: Mapping[str, float]) -> list[str]:
    """Return the actions with the highest Q-value; none while the agent has no preference."""
    highest = max(values.values(), default=0.0)
    best = [action for action, value in values.items() if value == highest]
    return best if len(best) < len(values) else []


class HeatScale:
    """Colours for a set of values. Gains and losses each get the whole of their own range."""

    def __init__(self, values: Iterable[float]) -> None:
        finite = [0.0, *filter(isfinite, values)]
        self._highest, self._lowest = max(finite), min(finite)

    def __call__(self, value: float) -> Colour:
        return heat(value, self._highest if value > 0 else -self._lowest)


def format_number(value: float, digits: int = 2) -> str:
    """Write a number in few characters, with fewer decimals as it grows."""
    if not abs(value) < 1e5:
        return f"{value:.0e}"
    digits = max(0, digits - (abs(value) >= 9.995) - (abs(value) >= 99.95))
    return f"{round(value, digits) + 0.0:.{digits}f}"  # adding 0.0 turns -0.0 into 0.0
