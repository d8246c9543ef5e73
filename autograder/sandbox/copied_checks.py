"""Finding a copy of the checks' code in a submission, and making it earn nothing.

Students get that code, and some of it works out right answers. Graded code cannot import it, so
it may not bring a copy either. Each copied function raises an error in place of its own work. So a
copy that grading never calls, such as one for the student's own tests, costs nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from autograder.sandbox.outlines import Function, functions_in

PHRASE = 6  # tokens in a row, by which two functions are compared
SHORTEST_FUNCTION = 20  # in tokens; anyone might write a shorter one
SAME_SHARE = 0.7  # of a function's phrases, which a lightly edited copy still has
# One function that is like the checks' may be chance, so a copy must reach all of these.
FEWEST_FUNCTIONS = 3
FEWEST_PHRASES = 80
FEWEST_FROM_A_FILE = 30

_Phrase = tuple[str, ...]


class Copy(NamedTuple):
    """A function of the student's file that is taken from the checks."""

    file: str
    line: int  # of its first statement
    original: str  # the name of the checks' file
    body: slice


class _Original(NamedTuple):
    file: str
    start: int
    phrases: int


def find_copies(files: Mapping[str, bytes], checks: Mapping[str, bytes]) -> list[Copy]:
    """Return the functions in `files` that are copies of those in `checks`."""
    index = index_of(checks)
    shared: dict[_Original, int] = {}  # how many of its phrases the closest copy has
    found = []
    for name, content in files.items():
        for function in _functions(content):
            for original, count in _originals_of(function, index):
                shared[original] = max(count, shared.get(original, 0))
                found.append((name, function, original))
    by_file: Counter[str] = Counter()
    for original, count in shared.items():
        by_file[original.file] += count
    copied = {original for original in shared if by_file[original.file] >= FEWEST_FROM_A_FILE}
    if len(copied) < FEWEST_FUNCTIONS or sum(shared[each] for each in copied) < FEWEST_PHRASES:
        return []
    copies = {}
    for name, function, original in found:
        if original in copied:
            line = len(files[name][: function.start + 1].splitlines())
            copies[name, line] = Copy(
                name, line, original.file, slice(function.start, function.end)
            )
    return list(copies.values())


def with_copies_disabled(files: Mapping[str, bytes], copies: list[Copy]) -> dict[str, bytes]:
    """Replace each copy's body with an error. Every other line keeps its number."""
    changed = dict(files)
    for copy in reversed(copies):
        content = changed[copy.file]
        reason = f"this function is a copy of the checks' code in {copy.original}. Write your own"
        line_ends = b"".join(re.findall(rb"\r\n?|\n", content[copy.body]))
        error = f"raise RuntimeError({reason!a})".encode() + line_ends
        changed[copy.file] = content[: copy.body.start] + error + content[copy.body.stop :]
    return changed


def _functions(content: bytes) -> Iterator[Function]:
    found = functions_in(content.decode("latin_1"))  # one letter for each byte
    return (function for function in found if len(function.tokens) >= SHORTEST_FUNCTION)


def _phrases(function: Function) -> set[_Phrase]:
    return set(zip(*(function.tokens[start:] for start in range(PHRASE)), strict=False))


def index_of(checks: Mapping[str, bytes]) -> dict[_Phrase, list[_Original]]:
    """Return the functions of the checks that each phrase is in. The latest index is kept."""
    return _index(tuple(checks.items()))


@lru_cache(maxsize=1)
def _index(checks: tuple[tuple[str, bytes], ...]) -> dict[_Phrase, list[_Original]]:
    index = defaultdict(list)
    for name, content in checks:
        for function in _functions(content):
            phrases = _phrases(function)
            original = _Original(name, function.start, len(phrases))
            for phrase in phrases:
                index[phrase].append(original)
    return dict(index)


def _originals_of(
    function: Function, index: Mapping[_Phrase, list[_Original]]
) -> list[tuple[_Original, int]]:
    counts = Counter(original for each in _phrases(function) for original in index.get(each, ()))
    return [(original, n) for original, n in counts.items() if n >= SAME_SHARE * original.phrases]
