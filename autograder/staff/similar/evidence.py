"""A pair's matching functions, laid out to be read side by side."""

from itertools import product
from typing import Literal, NamedTuple

from autograder.staff.similar.functions import Function, Skeleton
from autograder.staff.similar.ranking import Pair, Ranking
from autograder.staff.similar.sources import Source

MAX_FUNCTIONS = 12
MAX_LINES = 150
MAX_LINE_LENGTH = 300
RARE_SHARE = 0.05

Mark = Literal["rare", "common", "given", ""]


class Line(NamedTuple):
    number: int
    text: str
    mark: Mark


class Listing(NamedTuple):
    title: str
    lines: list[Line]
    cut: int  # how many more lines there are


class Match(NamedTuple):
    a: Listing
    b: Listing


class Evidence:
    """Finds the lines that give a pair its score."""

    def __init__(self, skeleton: Skeleton, ranking: Ranking, source_count: int) -> None:
        self._skeleton, self._ranking = skeleton, ranking
        self.rare_limit = max(2, round(RARE_SHARE * source_count))

    def matches(self, pair: Pair) -> list[Match]:
        """Match each function with at most one other. The strongest evidence comes first."""
        common = set(pair.a.features.tolist()) & set(pair.b.features.tolist())
        candidates = []
        sides = self._functions(pair.a, common), self._functions(pair.b, common)
        for (a, a_features), (b, b_features) in product(*sides):
            if shared := a_features & b_features:
                candidates.append((self._ranking.weight(list(shared)), a, b, shared))
        matches: list[Match] = []
        taken: set[int] = set()
        for _, a, b, shared in sorted(candidates, key=lambda c: -round(c[0], 6)):
            if taken.isdisjoint((id(a), id(b))) and len(matches) < MAX_FUNCTIONS:
                taken |= {id(a), id(b)}
                matches.append(
                    Match(self._listing(pair.a, a, shared), self._listing(pair.b, b, shared))
                )
        return matches

    def _functions(self, source: Source, common: set[int]) -> list[tuple[Function, set[int]]]:
        functions = [(f, f.features() & common) for f in self._skeleton.read(source.files)[0]]
        functions.sort(key=lambda function: -len(function[1]))
        return functions[: 4 * MAX_FUNCTIONS]

    def _listing(self, source: Source, function: Function, shared: set[int]) -> Listing:
        marks: dict[int, Mark] = {}
        for term in function.term.walk():
            if term.whole in shared:
                is_rare = self._ranking.frequency(term.whole) <= self.rare_limit
                for number in term.lines:
                    if marks.get(number) != "rare":
                        marks[number] = "rare" if is_rare else "common"
        texts = source.files[function.file].expandtabs(4).split("\n")
        first = texts[function.lines[0] - 1]
        indent = first[: len(first) - len(first.lstrip())]
        lines = []
        for number in function.lines[:MAX_LINES]:
            text = texts[number - 1].removeprefix(indent)[:MAX_LINE_LENGTH]
            plain: Mark = "given" if text.strip() in self._skeleton.lines else ""
            lines.append(Line(number, text, marks.get(number, plain)))
        return Listing(f"{function.file}: {function.name}", lines, len(function.lines) - len(lines))
