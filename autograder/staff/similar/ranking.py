"""Scoring every pair by the rare features that it shares, as a whole and question by question."""

import statistics
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from autograder.staff.similar.sources import WHOLE, Features, Source

ROWS_AT_ONCE = 200
NEAREST = 3  # each student's best pairs are kept, however many pairs are above them
NEARLY_ALL = 0.9  # of the features: two files that share so many count as one in `Rarity`

RARITY_POWER = 3  # gives a feature's weight, which is 1 if only one pair has it
ENOUGH = 35  # the evidence that a score of 1 needs
WORDING_FACTOR = 2  # the same words are better evidence than the same structure
# Independent answers share a rare idiom here and there. A copy agrees in the rest too.
AGREEMENT_POWER = 3
# Ordinary answers have few rare features. But with this many, all of them seldom agree by chance.
MANY_FEATURES = 100
ORDINARY_BUT_SAME = 0.75  # the score for that alone: worth reading, and too low for a group
# A copy of one question scores a little less than a copy of everything.
QUESTION_SHARE = 0.8

_NOTHING = Features.of([])


class Pair(NamedTuple):
    a: Source
    b: Source
    score: float
    question: str  # the one whose answers give the score, or WHOLE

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


class Rarity:
    """How rare each feature is. A file that twenty students copied is still one rare file."""

    def __init__(self, sources: list[Source]) -> None:
        wholes = [source.features[WHOLE] for source in sources] or [_NOTHING]
        rows = [np.concatenate(features) for features in wholes]
        self._features = np.unique(np.concatenate(rows))
        self._rarity = np.ones(len(self._features))
        shares = 1 / _near_duplicates(self.matrix([each.structure for each in wholes], power=0))
        counts = self.matrix(rows, power=0).T @ shares
        # Nearly 0 for a feature that everyone has, and 1 for one that at most two have.
        most = max(shares.sum(), 2) + 1
        self._rarity = np.log(most / np.maximum(counts, 2)) / np.log(most / 2)

    def of(self, feature: int) -> float:
        """Return the rarity, from 0 to 1, of a feature that at least one source has."""
        return float(self._rarity[np.searchsorted(self._features, feature)])

    def weight(self, features: Collection[int]) -> float:
        """Return how much it counts that two sources share these features."""
        rarities = self._rarity[np.searchsorted(self._features, list(features))]
        return float(np.sum(rarities**RARITY_POWER))

    def matrix(self, rows: list[NDArray[np.int64]], power: float) -> sparse.csr_matrix:
        """Return the features as rows whose dot product is the weight that two rows share."""
        columns = np.searchsorted(self._features, np.concatenate(rows))
        starts = np.cumsum([0, *map(len, rows)])
        values = self._rarity[columns] ** (power / 2)
        return sparse.csr_matrix((values, columns, starts), (len(rows), len(self._features)))


def _near_duplicates(features: sparse.csr_matrix) -> NDArray[np.int64]:
    """Count, for each row of ones, the rows that are nearly the same. It is one of them."""
    sizes = np.diff(features.indptr)
    counts = []
    for start in range(0, len(sizes), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        shared = (features[rows] @ features.T).toarray()
        counts.append((shared > NEARLY_ALL * np.maximum.outer(sizes[rows], sizes)).sum(axis=1))
    return np.asarray(np.maximum(np.concatenate(counts), 1))


class _Overlap:
    """What pairs share of one kind of feature."""

    def __init__(self, features: list[NDArray[np.int64]], rarity: Rarity) -> None:
        self._matrix = rarity.matrix(features, RARITY_POWER)
        self._lengths = np.sqrt(np.asarray(self._matrix.power(2).sum(axis=1)).ravel())

    def measure(self, rows: slice) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return each pair's agreement, which is a cosine, and its evidence of copying."""
        shared = (self._matrix[rows] @ self._matrix.T).toarray()
        possible = np.outer(self._lengths[rows], self._lengths)
        agreement = np.divide(shared, possible, out=np.zeros_like(shared), where=possible > 0)
        return agreement, shared * agreement**AGREEMENT_POWER


class _Comparison:
    """Scores the answers to one question, or the whole submissions."""

    def __init__(self, sources: list[Source], rarity: Rarity, question: str) -> None:
        features = [source.features.get(question, _NOTHING) for source in sources]
        self._structure = _Overlap([each.structure for each in features], rarity)
        self._wording = _Overlap([each.wording for each in features], rarity)
        self._is_long = np.array([len(each.structure) >= MANY_FEATURES for each in features])

    def scores(self, rows: slice) -> NDArray[np.float64]:
        """Return how much of the answers agrees, or less if chance could explain that."""
        in_structure, from_structure = self._structure.measure(rows)
        in_wording, from_wording = self._wording.measure(rows)
        certainty = np.sqrt((from_structure + WORDING_FACTOR * from_wording) / ENOUGH)
        scores = np.minimum(np.maximum(in_structure, in_wording), certainty)
        # The power leaves next to nothing of an agreement that is not close to 1.
        sameness = in_structure**16 * np.outer(self._is_long[rows], self._is_long)
        return np.asarray(np.maximum(scores, ORDINARY_BUT_SAME * sameness))


def rank_pairs(sources: list[Source], rarity: Rarity, limit: int) -> list[Pair]:
    """Return the `limit` most similar pairs and each student's nearest ones, highest first.

    The class's own submissions must come first in `sources`. Every pair has one of them.
    """
    class_size = sum(source.origin == "class" for source in sources)
    if not class_size:
        return []
    questions = sorted({question for source in sources for question in source.features})
    whole, *by_question = (_Comparison(sources, rarity, question) for question in questions)
    best = nearest = np.empty((0, 4))  # the negated score, the two sources and the question
    for start in range(0, class_size, ROWS_AT_ONCE):
        rows = slice(start, min(start + ROWS_AT_ONCE, class_size))
        overall = whole.scores(rows)
        scores, deciding = overall.round(4), np.zeros(overall.shape)
        for number, comparison in enumerate(by_question, start=1):
            one = QUESTION_SHARE * comparison.scores(rows) + (1 - QUESTION_SHARE) * overall
            deciding[one.round(4) > scores] = number
            scores = np.maximum(scores, one.round(4))
        a, b = np.indices(scores.shape)
        a += start
        table = np.dstack([-scores, np.minimum(a, b), np.maximum(a, b), deciding])
        best = np.vstack([best, table[a < b]])
        best = best[np.argsort(best[:, 0], kind="stable")[:limit]]
        closest = np.argsort(np.where(a == b, 1, -scores), kind="stable")[:, :NEAREST]
        nearest = np.vstack([nearest, *np.take_along_axis(table, closest[..., None], axis=1)])

    pairs: dict[tuple[int, int], Pair] = {}
    for score, *numbers in sorted(np.vstack([best, nearest]).tolist()):
        first, second, number = map(int, numbers)
        if first != second:
            pair = Pair(sources[first], sources[second], abs(score), questions[number])
            pairs.setdefault((first, second), pair)
    return list(pairs.values())


def typical_best(pairs: list[Pair]) -> float:
    """Return the median, over the class, of each one's highest score with anyone but a partner."""
    best: dict[Source, float] = {}
    for pair in pairs:
        for source in (pair.a, pair.b):
            if source.origin == "class" and not pair.are_partners:
                best.setdefault(source, pair.score)
    return statistics.median(best.values() or [0])
