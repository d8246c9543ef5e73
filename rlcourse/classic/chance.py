"""Random choices. They draw on the `random` module, so `random.seed` repeats them."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rlcourse.classic.counter import Counter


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
