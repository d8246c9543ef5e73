"""Small tools for agents. The ones that you will use most come first.

Counter                        a dictionary of numbers
flipCoin, sample, ...          random choices
Stack, Queue, PriorityQueue    containers
manhattanDistance, ...         positions and tables
lookup, raiseNotDefined, ...   running a program
"""

# Classic files get the modules below from `from util import *`, so the unused ones stay too.
import functools  # noqa: F401
import heapq
import importlib
import inspect  # noqa: F401
import io  # noqa: F401
import math
import os
import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn


class Counter(dict[Any, float]):
    """A dictionary whose values start at 0, with the arithmetic of a sparse vector.

    >>> weights = Counter()
    >>> weights["food"] += 2
    >>> weights * {"food": 3, "ghost": 1}
    6.0

    Reading `counter[key]` adds a missing key. `key in counter` and `counter.get(key)` do not.
    """

    def __missing__(self, key: Any) -> float:
        self[key] = 0
        return 0

    def argMax(self) -> Any:
        """Return the first key with the largest value, or None if there are no keys."""
        return max(self, key=self.__getitem__, default=None)

    def sortedKeys(self) -> list[Any]:
        """Return the keys, from the largest value to the smallest."""
        return sorted(self, key=self.__getitem__, reverse=True)

    def totalCount(self) -> float:
        """Return the sum of the values."""
        return sum(self.values())

    def incrementAll(self, keys: Iterable[Any], count: float) -> None:
        """Add `count` to the value of each of these keys."""
        for key in keys:
            self[key] += count

    def divideAll(self, divisor: float) -> None:
        """Divide every value by `divisor`."""
        for key, value in self.items():
            self[key] = value / divisor

    def normalize(self) -> None:
        """Scale the values so that they sum to 1, unless they sum to 0."""
        total = self.totalCount()
        if total != 0:
            self.divideAll(total)

    def copy(self) -> "Counter":
        return Counter(self)

    def __mul__(self, other: Mapping[Any, float]) -> float:
        """Return the dot product."""
        # A table of weights can be huge and a state's features are few, so walk the shorter one.
        shorter: Mapping[Any, float] = self
        longer = other
        if len(shorter) > len(longer):
            shorter, longer = longer, shorter
        product = 0.0
        for key, value in shorter.items():
            factor = longer.get(key)
            if factor is not None:
                product += value * factor
        return product

    def __add__(self, other: Mapping[Any, float]) -> "Counter":
        """Return a new Counter with the sum for each key."""
        total = self.copy()
        for key, value in other.items():
            total[key] += value
        return total

    def __radd__(self, other: Mapping[Any, float]) -> None:
        """Add `other` to this Counter in place. Call it by name: `a.__radd__(b)`."""
        for key, value in other.items():
            self[key] += value

    def __sub__(self, other: Mapping[Any, float]) -> "Counter":
        return self + {key: -value for key, value in other.items()}


# Random choices. They use the `random` module, so `random.seed` repeats them.


def flipCoin(p: float) -> bool:
    """Return True with probability p."""
    return random.random() < p


def normalize(vectorOrCounter: Any) -> Any:
    """Return a copy of a list or Counter, scaled to sum to 1 unless it sums to 0."""
    if isinstance(vectorOrCounter, Mapping):
        counter = Counter(vectorOrCounter)
        counter.normalize()
        return counter
    total = sum(vectorOrCounter) or 1
    return [value / total for value in vectorOrCounter]


def sample(
    distribution: Mapping[Any, float] | Sequence[float], values: Sequence[Any] | None = None
) -> Any:
    """Draw a key of a Counter, or one of `values`, in proportion to its weight."""
    if isinstance(distribution, Mapping):
        return sampleFromCounter(distribution)
    if values is None:
        raise TypeError("sample() needs a Counter, or a list of weights and a list of values")
    return nSample(distribution, values, 1)[0]


def sampleFromCounter(ctr: Mapping[Any, float]) -> Any:
    """Draw a key, in proportion to its value."""
    return sample(list(ctr.values()), list(ctr))


def nSample(distribution: Sequence[float], values: Sequence[Any], n: int) -> list[Any]:
    """Draw n of `values`, with replacement, in proportion to their weights."""
    return random.choices(values, normalize(distribution), k=n)


def chooseFromDistribution(distribution: Mapping[Any, float] | Iterable[tuple[float, Any]]) -> Any:
    """Draw from a Counter, or from (probability, item) pairs."""
    if isinstance(distribution, Mapping):
        return sampleFromCounter(distribution)
    probabilities, items = zip(*distribution, strict=True)
    return sample(probabilities, items)


def getProbability(value: Any, distribution: Sequence[float], values: Sequence[Any]) -> float:
    """Return the total probability of the entries of `values` that equal `value`."""
    return sum((p for p, entry in zip(distribution, values, strict=True) if entry == value), 0.0)


class FixedRandom:
    """Holds a generator, `random`, that yields the same numbers in every run."""

    def __init__(self) -> None:
        self.random = random.Random(3)


# Containers. Each has push, pop and isEmpty.


class Stack:
    """The last item pushed is the first popped."""

    def __init__(self) -> None:
        self.list: list[Any] = []

    def push(self, item: Any) -> None:
        self.list.append(item)

    def pop(self) -> Any:
        return self.list.pop()

    def isEmpty(self) -> bool:
        return not self.list


class Queue:
    """The first item pushed is the first popped."""

    def __init__(self) -> None:
        self.list: list[Any] = []

    def push(self, item: Any) -> None:
        self.list.insert(0, item)

    def pop(self) -> Any:
        return self.list.pop()

    def isEmpty(self) -> bool:
        return not self.list


class PriorityQueue:
    """The item with the lowest priority is popped first. Among equals, the oldest is."""

    def __init__(self) -> None:
        self.heap: list[tuple[float, int, Any]] = []
        self.count = 0

    def push(self, item: Any, priority: float) -> None:
        heapq.heappush(self.heap, (priority, self.count, item))
        self.count += 1

    def pop(self) -> Any:
        _, _, item = heapq.heappop(self.heap)
        return item

    def isEmpty(self) -> bool:
        return not self.heap

    def update(self, item: Any, priority: float) -> None:
        """Push an item that is not in the queue, or lower (never raise) its priority."""
        for place, (old_priority, age, queued) in enumerate(self.heap):
            if queued == item:
                if priority < old_priority:
                    self.heap[place] = (priority, age, item)
                    heapq.heapify(self.heap)
                return
        PriorityQueue.push(self, item, priority)


class PriorityQueueWithFunction(PriorityQueue):
    """A priority queue that works out each item's priority itself."""

    def __init__(self, priorityFunction: Callable[[Any], float]) -> None:
        super().__init__()
        self.priorityFunction = priorityFunction

    def push(self, item: Any) -> None:  # type: ignore[override]
        super().push(item, self.priorityFunction(item))


# Positions and tables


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


# Running a program


def lookup(name: str, namespace: Mapping[str, Any]) -> Any:
    """Return what `name` means in `namespace`. A dotted name is an attribute of a module."""
    module, _, attribute = name.rpartition(".")
    if module:
        owner = namespace[module] if module in namespace else importlib.import_module(module)
        if hasattr(owner, attribute):
            return getattr(owner, attribute)
    elif name in namespace:
        return namespace[name]
    raise NameError(f"there is no class or function called {name!r}")


def pause() -> None:
    input("Press Enter to go on. ")


class NotDefined(SystemExit):
    """Ends the program, with status 1, at a method that has not been written yet."""

    def __init__(self, place: str) -> None:
        super().__init__(f"Not written yet: {place}")
        self.not_written = place  # the grader reads this
        self.code = 1


def raiseNotDefined() -> NoReturn:
    """Mark a method as not written yet: print its name, and end the program."""
    caller = sys._getframe(1)
    method = caller.f_code.co_name
    file = os.path.basename(caller.f_code.co_filename)  # noqa: PTH119
    error = NotDefined(f"{method}, at line {caller.f_lineno} of {file}")
    print(error, file=sys.stderr)  # Python ends on a SystemExit without a word
    raise error


class TimeoutFunctionException(Exception):
    """A call took longer than it was allowed."""


class TimeoutFunction:
    """Wraps `function` so that a call of more than `timeout` seconds raises.

    Where there are no alarms, as on Windows, the call runs to its end and raises then.
    """

    def __init__(self, function: Callable[..., Any], timeout: float) -> None:
        self.function = function
        self.timeout = timeout

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            return self._call_with_alarm(*args, **keywords)
        started = time.monotonic()
        result = self.function(*args, **keywords)
        if time.monotonic() - started > self.timeout:
            self._give_up()
        return result

    def _call_with_alarm(self, *args: Any, **keywords: Any) -> Any:
        outer_handler = signal.signal(signal.SIGALRM, self._give_up)
        outer_alarm = signal.setitimer(signal.ITIMER_REAL, self.timeout)
        try:
            return self.function(*args, **keywords)
        finally:
            signal.setitimer(signal.ITIMER_REAL, *outer_alarm)
            signal.signal(signal.SIGALRM, outer_handler)

    def _give_up(self, *_: object) -> NoReturn:
        raise TimeoutFunctionException(f"no answer within {self.timeout:g} seconds")
