"""The functions of a Python file as tokens that stay the same when it is renamed or reformatted.

Python's own parser is not used, because a hostile file can crash it.
"""

import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      (?P<skipped> \#[^\r\n]* | \\\r?\n )
    | (?P<string> [a-zA-Z]{0,2} (?: (?P<long> "{3} | '{3} ) (?:[^\\]|\\.)*? (?: (?P=long) | \Z )
                                  | " (?:[^"\\\n]|\\.)* "?
                                  | ' (?:[^'\\\n]|\\.)* '? ) )
    | (?P<number> \d [\w.]* )
    | (?P<name> \w+ )
    | (?P<newline> \r\n? | \n )
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(keyword.kwlist)
# A call of one of these is not renamed. Any other name may be.
_BUILT_IN = {
    "abs", "all", "any", "append", "dict", "enumerate", "float", "get", "int", "isinstance",
    "items", "len", "list", "map", "max", "min", "range", "set", "sorted", "sum", "tuple",
    "values", "zip",
}  # fmt: skip


class Function(NamedTuple):
    """A function or a method. One within another counts as a part of that."""

    start: int  # where its body lies in the text, after any docstring
    end: int
    tokens: list[str]


class _Line(NamedTuple):
    """A statement's line, with those that continue it."""

    indent: int
    parts: list[re.Match[str]]


def functions_in(text: str) -> Iterator[Function]:
    indent: int | None = None  # of the `def` whose body is being read
    body: list[re.Match[str]] = []
    for line in _lines(text):
        if indent is not None and line.indent > indent:
            if body or any(part.lastgroup != "string" for part in line.parts):
                body += line.parts
            continue
        if body:
            yield Function(body[0].start(), body[-1].end(), _tokens(body))
        indent, body = line.indent if line.parts[0][0] == "def" else None, []
    if body:
        yield Function(body[0].start(), body[-1].end(), _tokens(body))


def _lines(text: str) -> Iterator[_Line]:
    parts: list[re.Match[str]] = []
    start = depth = 0
    for part in _TOKEN.finditer(f"{text}\n"):
        if part.lastgroup == "newline":
            if not depth:
                if parts:
                    yield _Line(parts[0].start() - start, parts)
                parts, start = [], part.end()
        elif part.lastgroup != "skipped":
            parts.append(part)
            if not part.lastgroup:
                depth = max(0, depth + (part[0] in "([{") - (part[0] in ")]}"))


def _tokens(parts: list[re.Match[str]]) -> list[str]:
    """Leave out what a formatter changes: commas, round brackets and the splitting of strings."""
    tokens = [""]
    for part, following in zip(parts, [*parts[1:], parts[-1]], strict=True):
        word, kind = part[0], part.lastgroup
        if kind == "name" and word not in _KEYWORDS and following[0] == "(":
            tokens.append(word if word in _BUILT_IN else "call")
        elif kind and word not in _KEYWORDS:
            if (kind, tokens[-1]) != ("string", "string"):
                tokens.append(kind)
        elif word not in "(),;":
            tokens.append(word)
    return tokens[1:]
