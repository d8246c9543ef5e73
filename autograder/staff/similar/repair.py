"""Parsing a file that has mistakes, such as Python 2 code, by giving up as little as possible."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator

# Each try parses the whole file, so this limits the time that one file can take.
MAX_CHARACTERS_PARSED = 10_000_000

_PARSES = sys.maxsize  # in place of an error's line number


def parse(text: str) -> ast.Module:
    """Parse a file that has no mistakes. Raises SyntaxError."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def parse_repaired(text: str) -> ast.Module:
    """Change one faulty line at a time until the file parses. Every line keeps its number.

    Raises SyntaxError if that takes too long.
    """
    if text.count('"""') % 2:  # code and docstrings have changed places from some line on
        text = text.replace('"""', "#")
    lines = text.expandtabs(8).split("\n")  # as Python 2 read tabs
    tries_left = MAX_CHARACTERS_PARSED // (len(text) + 1000)
    faulty = _first_error(lines)
    while faulty != _PARSES and tries_left > 0:
        outcomes = [(_first_error(attempt), attempt) for attempt in _repairs(lines, faulty)]
        tries_left -= len(outcomes)
        furthest, repaired = max(outcomes, key=lambda outcome: outcome[0])
        if furthest > faulty:
            faulty, lines = furthest, repaired
        else:
            lines[_last_code(lines, faulty)] = ""
            faulty = _first_error(lines)
    return parse("\n".join(lines))


def _first_error(lines: list[str]) -> int:
    """Return the index of the first line that does not parse."""
    try:
        parse("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines)) - 1
    return _PARSES


def _repairs(lines: list[str], faulty: int) -> Iterator[list[str]]:
    """Yield the file with one line changed. The changes that keep the most come first."""
    before = _last_code(lines, max(faulty - 1, 0))
    line, above = _code(lines[faulty]), _code(lines[before])
    indent = _indent(line)
    changes = [
        (faulty, f"{line}:"),
        (faulty, f"{line})"),
        (faulty, " " * 4 * round(len(indent) / 4) + line.lstrip()),
        (faulty, _indent(above) + line.lstrip()),
        (before, f"{above} pass" if above.endswith(":") else lines[before]),
        (faulty, ""),
        (faulty, f"{indent}pass"),
        (faulty, f"{indent}if _:"),
    ]
    for at, new in changes:
        if new != lines[at]:
            yield [*lines[:at], new, *lines[at + 1 :]]


def _last_code(lines: list[str], at: int) -> int:
    """Return the index of the nearest line with code, from `at` upwards."""
    while at > 0 and not _code(lines[at]):
        at -= 1
    return at


def _code(line: str) -> str:
    return re.sub(r"(^|\s)#.*", "", line).rstrip()


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
