"""Scoring every pair: the cosine of their features, each weighted by its rarity."""

import statistics
from typing import NamedTuple

import numpy as np
from scipy import sparse

from autograder.staff.similar.sources import Source

ROWS_AT_ONCE = 200
# A submission with less than this share of the usual evidence cannot reach a score of 1.
ENOUGH_EVIDENCE = 0.25


class Pair(NamedTuple):
    a: Source
    b: Source
    score: float

    @property
    def are_partners(self) -> bool:
        return self.b in self.a.partners and self.a in self.b.partners

    @property
    def note(self) -> str:
        if self.are_partners:
            return "declared partners"
        if self.b in self.a.partners or self.a in self.b.partners:
            return "partners, declared by one"
        return {"class": "", "earlier": "earlier work", "solutions": "the solution"}[self.b.origin]


class Ranking:
    """Scores pairs of sources. The class's own submissions must come first in the list."""

    def __init__(self, sources: list[Source]) -> None:
        self._sources = sources
        everything = np.concatenate([np.empty(0, np.int64), *(s.features for s in sources)])
        self._features, columns, self._frequencies = np.unique(
            everything, return_inverse=True, return_counts=True
        )
        self._rarity = np.log((len(sources) + 1) / self._frequencies)
        starts = np.cumsum([0, *(len(source.features) for source in sources)])
        shape = len(sources), len(self._features)
        self._matrix = sparse.csr_matrix((self._rarity[columns], columns, starts), shape)

    def frequency(self, feature: int) -> int:
        """Return how many sources have this feature. At least one must have it."""
        return int(self._frequencies[np.searchsorted(self._features, feature)])

    def weight(self, features: list[int]) -> float:
        """Return how much it counts that two sources share these features."""
        return float(np.sum(self._rarity[np.searchsorted(self._features, features)] ** 2))

    def pairs(self, limit: int) -> list[Pair]:
        """Return the most similar pairs that include a member of the class, highest first."""
        if not self._sources:
            return []
        matrix, transposed = self._matrix, self._matrix.T.tocsr()
        weights = np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()
        floor = ENOUGH_EVIDENCE * np.median(weights)
        class_size = sum(source.origin == "class" for source in self._sources)
        best = np.empty((0, 3))  # the negated score, and the two sources
        for start in range(0, class_size, ROWS_AT_ONCE):
            rows = slice(start, min(start + ROWS_AT_ONCE, class_size))
            shared = (matrix[rows] @ transposed).toarray()
            scores = shared / np.maximum(np.sqrt(np.outer(weights[rows], weights)), floor)
            a, b = np.nonzero(np.triu(np.ones(scores.shape, bool), start + 1))
            best = np.vstack([best, np.column_stack([-scores[a, b].round(4), a + start, b])])
            best = best[np.argsort(best[:, 0], kind="stable")[:limit]]
        return [Pair(self._sources[int(a)], self._sources[int(b)], abs(s)) for s, a, b in best]


def typical_best(pairs: list[Pair]) -> float:
    """Return the median, over the class, of each one's highest score with anyone but a partner."""
    best: dict[Source, float] = {}
    for pair in pairs:
        for source in (pair.a, pair.b):
            if source.origin == "class" and not pair.are_partners:
                best.setdefault(source, pair.score)
    return statistics.median(best.values() or [0])
