"""The line of the student's code that a failed check leads to."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from autograder.results import CheckResult


class Place(Struct, frozen=True):
    file: str
    line: int
    text: str  # by this, the page finds the line again after edits


class _Function(NamedTuple):
    name: str
    full_name: str  # with its class
    file: str
    line: int


def find_place(
    check: CheckResult, question: str, files: Mapping[str, str], stubs: Mapping[str, str]
) -> Place | None:
    """Return the line that raised or, for a wrong answer, the function that the check is about."""
    if check.status in ("passed", "blocked"):
        return None
    paths = {path.rpartition("/")[2]: path for path in files}
    if check.place and check.place.file in paths:
        return _place(files, paths[check.place.file], check.place.line)
    if check.not_written:
        for file, text in files.items():
            if (start := text.find(f'"{check.not_written}"')) >= 0:
                return _place(files, file, text.count("\n", 0, start) + 1)
    function = _function_at_fault(check, list(_functions(files)), _tasks(question, stubs))
    return _place(files, function.file, function.line) if function else None


def _function_at_fault(
    check: CheckResult, functions: list[_Function], tasks: list[str]
) -> _Function | None:
    """Take the first function that the check names. If two share a name, take the question's."""
    own = [function for function in functions if function.full_name in tasks]
    words = re.findall(r"\w+", f"{check.not_written} {check.title} {check.message}")
    for word in words:
        for function in own + functions:
            if function.name == word:
                return function
    return own[-1] if own else None


def _tasks(question: str, stubs: Mapping[str, str]) -> list[str]:
    """Return the functions whose stubs name this question, as in "Agent.update (q1)"."""
    return re.findall(rf'"([\w.]+) \({re.escape(question)}\)"', "\n".join(stubs.values()))


def _functions(files: Mapping[str, str]) -> Iterator[_Function]:
    for file, text in files.items():
        with suppress(SyntaxError, ValueError, RecursionError):
            for node in ast.parse(text).body:
                is_class = isinstance(node, ast.ClassDef)
                prefix = f"{node.name}." if isinstance(node, ast.ClassDef) else ""
                for part in ast.iter_child_nodes(node) if is_class else [node]:
                    if isinstance(part, ast.FunctionDef):
                        yield _Function(part.name, prefix + part.name, file, part.lineno)


def _place(files: Mapping[str, str], file: str, line: int) -> Place:
    return Place(file, line, "".join(files[file].split("\n")[line - 1 : line]))
