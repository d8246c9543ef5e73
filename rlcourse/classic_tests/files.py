'''The syntax that CONFIG, .test and .solution files share.

key: "a value"      # a comment
key: """
lines, in which # is a wall
"""
'''

import math
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from autograder.support.errors import UsageError
from autograder.support.files import decode_text
from rlcourse.worlds.gridworld import EMPTY, START, WALL, Cell
from rlcourse.worlds.maps import refuse_if_larger

MAX_FILE_BYTES = 10_000_000
MAX_COUNT = 1_000_000
MAX_CELLS = 10_000

_BLOCK = '"""'
_ENTRY = re.compile(r'([^"#:]+):\s*(?:"""|"([^"]*)")\s*(?:#.*)?')
_CELLS = {"_": EMPTY, "#": WALL, "S": START}


class Entry(NamedTuple):
    line: int  # the one on which the value starts
    value: str


class ClassicFile:
    """One file's values. Whatever is wrong with them is refused with the file's name and line."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise UsageError(f"{path} is missing")
        refuse_if_larger(path, MAX_FILE_BYTES)
        self.path = path
        self.source = decode_text(path.read_bytes())
        self._entries = self._parse()

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def mistake(self, key: str, problem: str) -> UsageError:
        return self._mistake_at(self._entries[key].line, f"`{key}` {problem}")

    def text(self, key: str, default: str | None = None) -> str:
        if key in self:
            return self._entries[key].value.strip()
        if default is None:
            last = self.source.rstrip().count("\n") + 1
            raise self._mistake_at(last, f"the file ends here, and it has no `{key}`")
        return default

    def is_true(self, key: str) -> bool:
        return self.text(key, "").lower() == "true"

    def choice(self, key: str, known: Collection[str], default: str | None = None) -> str:
        if (text := self.text(key, default)) not in known:
            problem = f"is {text[:60]!r}, which this grader does not have; it has"
            raise self.mistake(key, f"{problem} {', '.join(known)}")
        return text

    def number(self, key: str, default: str | None = None) -> float:
        text = self.text(key, default)
        if not is_numeral(text):
            raise self.mistake(key, f"must be a number, not {text[:20]!r}")
        return float(text)

    def count(self, key: str, default: str | None = None, *, least: int = 0) -> int:
        number = self.number(key, default)
        if not (number.is_integer() and least <= number <= MAX_COUNT):
            raise self.mistake(key, f"must be a whole number from {least} to {MAX_COUNT:,}")
        return int(number)

    def rows(self, key: str) -> list[list[str]]:
        """Return a block as a rectangle of words, top row first."""
        return list(self._numbered_rows(key).values())

    def grid(self) -> list[list[Cell]]:
        """Return the rows of the test's Gridworld."""
        rows = self._numbered_rows("grid")
        return [[self._cell(word, line) for word in row] for line, row in rows.items()]

    def _cell(self, word: str, line: int) -> Cell:
        if word in _CELLS:
            return _CELLS[word]
        if not re.fullmatch(r"[-+]?\d{1,15}", word):
            problem = f"{word[:20]!r} is not a cell; write _ # S or a whole number"
            raise self._mistake_at(line, problem)
        return int(word)

    def _numbered_rows(self, key: str) -> dict[int, list[str]]:
        if not 0 < len(self.text(key).split()) <= MAX_CELLS:
            raise self.mistake(key, f"must have from 1 to {MAX_CELLS:,} cells")
        start, value = self._entries[key]
        rows = {n: line.split() for n, line in enumerate(value.split("\n"), start) if line.strip()}
        width = len(rows[min(rows)])
        for line, row in rows.items():
            if len(row) != width:
                problem = f"this row has {len(row)} cells, but the first row has {width}"
                raise self._mistake_at(line, problem)
        return rows

    def _parse(self) -> dict[str, Entry]:
        entries = {}
        lines = enumerate(map(str.strip, self.source.split("\n")), start=1)
        for number, line in lines:
            if not line or line.startswith("#"):
                continue
            match = _ENTRY.fullmatch(line)
            if not match:
                raise self._mistake_at(number, f'expected key: "value", not {line[:40]!r}')
            key, value = match[1].strip(), match[2]
            if value is None:
                block = [""]  # the line of the key
                for _, inner in lines:
                    if _BLOCK in inner:
                        break
                    block.append(inner)
                else:
                    inner = ""
                if inner.partition("#")[0].strip() != _BLOCK:
                    raise self._mistake_at(number, f"`{key}` needs a last line of only {_BLOCK}")
                value = "\n".join(block)
            entries[key] = Entry(number, value)
        return entries

    def _mistake_at(self, line: int, problem: str) -> UsageError:
        return UsageError(f"{self.path}, line {line}: {problem}")


def is_numeral(word: str) -> bool:
    """Tell whether the word is a finite number."""
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False
