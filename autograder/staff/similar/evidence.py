"""A pair's matching functions, laid out to be read side by side."""

from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from autograder.staff.similar.ranking import Pair, Rarity
from autograder.staff.similar.skeleton import Function, Skeleton, features_of
from autograder.staff.similar.sources import Source

MAX_FUNCTIONS = 20
MAX_LINES = 150
MAX_LINE_LENGTH = 300
RARE = 0.7  # as `Rarity` has it: about 7 in a class of 100, and 18 in a class of 3,000
MOST = 0.6  # of two functions' features

Mark = Literal["rare", "common", "given", ""]
Likeness = Literal["word for word", "the same structure", "mostly the same", "partly the same"]


class Line(NamedTuple):
    number: int
    text: str
    mark: Mark


class Listing(NamedTuple):
    file: str
    name: str
    lines: list[Line]
    cut: int  # how many more lines there are


class Match(NamedTuple):
    """A function from each of two sources."""

    a: Listing
    b: Listing
    question: str
    likeness: Likeness

    @property
    def is_close(self) -> bool:
        return self.likeness != "partly the same"

    @property
    def is_unusual(self) -> bool:
        return any(line.mark == "rare" for line in self.a.lines)


class Evidence:
    """Finds the functions and the lines that give a pair its score."""

    def __init__(self, skeleton: Skeleton, rarity: Rarity) -> None:
        self._skeleton, self._rarity = skeleton, rarity
        self._functions = lru_cache(64)(lambda source: skeleton.read(source.files).functions)

    def matches(self, pair: Pair) -> list[Match]:
        """Match each function with at most one other. The strongest evidence comes first."""
        a_functions, b_functions = self._functions(pair.a), self._functions(pair.b)
        common = _all_features(a_functions) & _all_features(b_functions)
        candidates = []
        sides = _sharing_most(a_functions, common), _sharing_most(b_functions, common)
        for (a, a_features), (b, b_features) in product(*sides):
            if shared := a_features & b_features:
                weight = round(self._rarity.weight(shared), 6)
                candidates.append((weight, a.name == b.name, a, b, shared))
        matches: list[Match] = []
        taken: set[Function] = set()
        for _, _, a, b, shared in sorted(candidates, key=lambda c: c[:2], reverse=True):
            if taken.isdisjoint((a, b)) and len(matches) < MAX_FUNCTIONS:
                taken |= {a, b}
                likeness = self._likeness(pair, a, b)
                left = self._listing(pair.a, a, shared, likeness)
                right = self._listing(pair.b, b, shared, likeness)
                matches.append(Match(left, right, a.question, likeness))
        return sorted(matches, key=lambda match: not match.is_close)

    def _likeness(self, pair: Pair, a: Function, b: Function) -> Likeness:
        if self._own_text(pair.a, a) == self._own_text(pair.b, b):
            return "word for word"
        if a.structure and a.term.whole == b.term.whole:
            return "the same structure"
        is_most = len(a.structure & b.structure) > MOST * max(len(a.structure), len(b.structure))
        return "mostly the same" if is_most else "partly the same"

    def _own_text(self, source: Source, function: Function) -> str:
        """Return the lines that were not handed out, without docstrings and spaces."""
        numbered = zip(function.lines, function.text(source.files), strict=False)
        lines = [line for number, line in numbered if number in function.wording]
        own = [line for line in lines if not self._skeleton.has_line(function.name, line)]
        return "".join("".join(own).split())

    def _listing(
        self, source: Source, function: Function, shared: set[int], likeness: Likeness
    ) -> Listing:
        rarities: dict[int, float] = {}  # of the rarest thing that each line shares
        places = [(term.whole, term.lines) for term in function.term.walk()]
        places += [(f, range(n, n + 1)) for n, each in function.wording.items() for f in each]
        for feature, numbers in places:
            if feature in shared:
                for number in numbers:
                    rarities[number] = max(rarities.get(number, 0), self._rarity.of(feature))
        is_same = likeness in ("word for word", "the same structure")
        texts = [text.expandtabs(4) for text in function.text(source.files)[:MAX_LINES]]
        indent = texts[0][: len(texts[0]) - len(texts[0].lstrip())]
        lines = []
        for number, text in zip(function.lines, texts, strict=False):
            mark: Mark = ""
            if rarities.get(number, 0) >= RARE:
                mark = "rare"
            elif self._skeleton.has_line(function.name, text):
                mark = "given"
            elif number in rarities or is_same:
                mark = "common"
            lines.append(Line(number, text.removeprefix(indent)[:MAX_LINE_LENGTH], mark))
        return Listing(function.file, function.name, lines, len(function.lines) - len(lines))


def _all_features(functions: list[Function]) -> set[int]:
    structure, wording = features_of(functions)
    return structure | wording


def _sharing_most(functions: list[Function], common: set[int]) -> list[tuple[Function, set[int]]]:
    """Return the functions with the most features in `common`, each with those features."""
    found = [(function, _all_features([function]) & common) for function in functions]
    return sorted(found, key=lambda each: -len(each[1]))[: 3 * MAX_FUNCTIONS]
