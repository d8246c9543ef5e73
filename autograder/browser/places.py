"""The lines of the student's code that a failed check leads to."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from autograder.browser.calls import Chain, Function
from autograder.model.results import CheckResult

_MOST_SUSPECTS = 3


class Place(Struct, frozen=True):
    file: str
    line: int
    text: str  # by this, the page finds the line again after edits
    function: str = ""  # given if the line is only the start of a function that may be at fault


class _Definition(NamedTuple):
    file: str
    full_name: str  # with its class
    node: ast.FunctionDef


class Places:
    """Hears of each check in turn, since one that passed speaks for the functions that it ran."""

    def __init__(self, files: Mapping[str, str], stubs: Mapping[str, str]) -> None:
        self._files = files
        self._definitions = dict(_definitions(files))
        given = {(each.full_name, _work_of(each.node)) for _, each in _definitions(stubs)}
        self._written = {
            function
            for function, each in self._definitions.items()
            if (each.full_name, _work_of(each.node)) not in given and not _only_passes_on(each.node)
        }
        self._passes = Counter[Function]()  # how many passed checks called each function directly
        self._found: dict[str, list[Place]] = {}

    def add(self, check: CheckResult, chains: Collection[Chain]) -> None:
        """Take a check's result, and the calls that it made."""
        if check.status == "passed":
            self._passes.update(self._called_directly(chains))
        elif check.blocked_by:
            self._found[check.name] = self._found.get(check.blocked_by, [])
        elif check.name not in self._found:  # of a check with several cases, the first failure
            self._found[check.name] = self._exact(check, chains) or self._suspects(chains)

    def of(self, check: CheckResult) -> list[Place]:
        """Return the line at fault or, for a wrong answer, the likeliest functions first."""
        return self._found.get(check.name, [])

    def _exact(self, check: CheckResult, chains: Collection[Chain]) -> list[Place]:
        for file in self._files:
            if check.place and check.place.file == file.rpartition("/")[2]:
                return [self._place(file, check.place.line)]
        if name := re.match(r"[\w.]+", check.not_written):
            ran = {chain[-1] for chain in chains}
            for function in sorted(self._definitions, key=lambda each: each not in ran):
                file, full_name, node = self._definitions[function]
                if name[0] in (full_name, node.name):
                    return [self._place(file, node.body[-1].lineno)]
        return []

    def _suspects(self, chains: Collection[Chain]) -> list[Place]:
        """Suspect first what the check called itself, and the fewest passed checks did."""
        direct = self._called_directly(chains)

        def innocence(function: Function) -> tuple[object, ...]:
            node = self._definitions[function].node
            size = len(_work_of(node))
            return _makes_object(node), function not in direct, self._passes[function], -size

        ran = sorted(self._written & {chain[-1] for chain in chains})
        suspects = [self._definitions[function] for function in sorted(ran, key=innocence)]
        return [
            self._place(file, node.lineno, full_name)
            for file, full_name, node in suspects[:_MOST_SUSPECTS]
        ]

    def _called_directly(self, chains: Collection[Chain]) -> set[Function]:
        """Return the first function of each chain that is the student's work, but a constructor."""
        direct = set()
        for chain in chains:
            written = [function for function in chain if function in self._written]
            direct.update([f for f in written if not _makes_object(self._definitions[f].node)][:1])
        return direct

    def _place(self, file: str, line: int, function: str = "") -> Place:
        text = "".join(self._files[file].split("\n")[line - 1 : line])
        return Place(file, line, text, function)


def _definitions(files: Mapping[str, str]) -> Iterator[tuple[Function, _Definition]]:
    """Yield the functions and methods of the files that are valid Python."""
    for file, text in files.items():
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for top in ast.parse(text).body:
                prefix = f"{top.name}." if isinstance(top, ast.ClassDef) else ""
                for node in ast.iter_child_nodes(top) if prefix else [top]:
                    if isinstance(node, ast.FunctionDef):
                        first_line = min(
                            (d.lineno for d in node.decorator_list), default=node.lineno
                        )
                        yield (file, first_line), _Definition(file, prefix + node.name, node)


def _statements(node: ast.FunctionDef) -> list[ast.stmt]:
    return node.body[1:] if ast.get_docstring(node) is not None else node.body


def _work_of(node: ast.FunctionDef) -> str:
    """Return what a function does, without its comments and layout."""
    return "".join(map(ast.dump, _statements(node)))


def _only_passes_on(node: ast.FunctionDef) -> bool:
    """Tell whether it is like `return self.computeValue(state)`."""
    match _statements(node):
        case [ast.Return(ast.Call(ast.Attribute(ast.Name("self")), arguments))]:
            return [ast.unparse(each) for each in arguments] == [a.arg for a in node.args.args[1:]]
    return False


def _makes_object(node: ast.FunctionDef) -> bool:
    return node.name == "__init__"
