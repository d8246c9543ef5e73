"""The dictionary of numbers that serves as a Q-table, a feature vector or a distribution."""

from collections.abc import Iterable, Mapping
from typing import Any


class Counter(dict[Any, float]):
    """A dictionary whose values start at 0, with the arithmetic of a sparse vector.

    >>> weights = Counter()
    >>> weights["food"] += 2
    >>> weights * {"food": 3, "ghost": 1}
    6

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
        return sum(self.values())

    def incrementAll(self, keys: Iterable[Any], count: float) -> None:
        for key in keys:
            self[key] += count

    def divideAll(self, divisor: float) -> None:
        for key in self:
            self[key] /= divisor

    def normalize(self) -> None:
        """Scale the values so that they sum to 1, unless they sum to 0."""
        if total := self.totalCount():
            self.divideAll(total)

    def copy(self) -> "Counter":
        return Counter(self)

    def __mul__(self, other: Mapping[Any, float]) -> float:
        """Return the dot product."""
        # A table of weights can be huge and a state's features are few, so walk the shorter one.
        shorter, longer = (self, other) if len(self) <= len(other) else (other, self)
        product: float = 0
        for key, value in shorter.items():
            factor = longer.get(key)
            if factor is not None:
                product += value * factor
        return product

    def __add__(self, other: Mapping[Any, float]) -> "Counter":
        total = self.copy()
        for key, value in other.items():
            total[key] += value
        return total

    def __radd__(self, other: Mapping[Any, float]) -> None:  # type: ignore[misc]
        """Add `other` to this Counter in place. Call it by name: `a.__radd__(b)`."""
        for key, value in other.items():
            self[key] += value

    def __sub__(self, other: Mapping[Any, float]) -> "Counter":
        return self + {key: -value for key, value in other.items()}
