"""Small tools for agents. The ones you will use most are `Counter` and `flipCoin`.

counter.py      Counter
chance.py       flipCoin, sample and other random choices
containers.py   Stack, Queue and PriorityQueue
"""

import functools
import heapq
import inspect
import io
import math
import random
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from rlcourse.classic.chance import (
    FixedRandom,
    chooseFromDistribution,
    flipCoin,
    getProbability,
    normalize,
    nSample,
    sample,
    sampleFromCounter,
)
from rlcourse.classic.containers import PriorityQueue, PriorityQueueWithFunction, Queue, Stack
from rlcourse.classic.counter import Counter
from rlcourse.classic.timeouts import TimeoutFunction, TimeoutFunctionException

__all__ = [  # noqa: RUF022
    "Counter", "PriorityQueue", "PriorityQueueWithFunction", "Queue", "Stack",
    "FixedRandom", "chooseFromDistribution", "flipCoin", "getProbability", "normalize", "nSample",
    "sample", "sampleFromCounter",
    "NotDefined", "TimeoutFunction", "TimeoutFunctionException", "arrayInvert", "lookup",
    "manhattanDistance", "matrixAsList", "nearestPoint", "pause", "raiseNotDefined", "sign",
    # Files written for the classic project count on a star import to bring these modules too.
    "functools", "heapq", "inspect", "io", "random", "signal", "sys", "time",
]  # fmt: skip


def manhattanDistance(xy1: Sequence[float], xy2: Sequence[float]) -> float:
    """Return the distance between two points along the axes, walls ignored."""
    return abs(xy1[0] - xy2[0]) + abs(xy1[1] - xy2[1])


def nearestPoint(pos: Sequence[float]) -> tuple[int, int]:
    """Return the cell nearest to a position. Halves round up."""
    return math.floor(pos[0] + 0.5), math.floor(pos[1] + 0.5)


def sign(x: float) -> int:
    """Return -1 for a negative number and 1 for any other."""
    return -1 if x < 0 else 1


def arrayInvert(array: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Swap the rows and columns of a list of lists."""
    return [list(column) for column in zip(*array, strict=True)]


def matrixAsList(matrix: Sequence[Sequence[Any]], value: Any = True) -> list[tuple[int, int]]:
    """Return every (i, j) for which matrix[i][j] equals `value`."""
    return [(i, j) for i, row in enumerate(matrix) for j, item in enumerate(row) if item == value]


def lookup(name: str, namespace: Mapping[str, Any]) -> Any:
    """Return what `name` means in `namespace`. A dotted name is an attribute of a module."""
    module, _, attribute = name.rpartition(".")
    if module:
        names = vars(namespace[module] if module in namespace else import_module(module))
    else:
        names = dict(namespace)
    if attribute not in names:
        raise NameError(f"there is no class or function called {name!r}")
    return names[attribute]


def pause() -> None:
    input("Press Enter to go on. ")


class NotDefined(SystemExit):
    """Ends the program, with status 1, at a method that has not been written yet."""

    def __init__(self, place: str) -> None:
        super().__init__(f"Not written yet: {place}")
        self.not_written = place  # the grader reads this
        self.code = 1


def raiseNotDefined() -> NoReturn:
    """Stand in for the body of a method: name it, and end the program."""
    caller = sys._getframe(1)
    method, file = caller.f_code.co_name, Path(caller.f_code.co_filename).name
    error = NotDefined(f"{method}, at line {caller.f_lineno} of {file}")
    print(error, file=sys.stderr)  # Python ends on a SystemExit without a word
    raise error
