"""From a file's text to its functions in normal form, and their features."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from autograder.source import describe_error
from autograder.staff.similar.expressions import lines_of
from autograder.staff.similar.names import FUNCTIONS, Names, given_names
from autograder.staff.similar.statements import normal_form
from autograder.staff.similar.terms import Term


class Unreadable(Exception):
    """A file cannot be compared. The message says why."""


class Function(NamedTuple):
    file: str
    name: str
    lines: range
    term: Term

    def features(self) -> set[int]:
        return {feature for term in self.term.walk() for feature in term.features}


class Skeleton:
    """The code that everyone was given, which is no sign of anything."""

    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        files = list(files)
        self.lines = {line.strip() for _, text in files for line in text.split("\n")}
        self._names = {name for _, text in files for name in given_names(text)}
        self.features = features_of(f for file in files for f in self.functions(*file))

    def functions(self, file: str, text: str) -> list[Function]:
        """Return the functions of a file that grew from this skeleton, or raise Unreadable."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(text, file)
            return list(_functions(file, tree.body, Names(tree, self._names)))
        except (SyntaxError, ValueError) as error:
            raise Unreadable(" ".join(describe_error(error, ()).split())[:300]) from None
        except (RecursionError, MemoryError):
            raise Unreadable("It is nested too deeply.") from None

    def read(self, files: Mapping[str, str]) -> tuple[list[Function], dict[str, str]]:
        """Return the functions of all the files that can be read, and why the others cannot."""
        functions, unreadable = [], {}
        for file, text in files.items():
            try:
                functions += self.functions(file, text)
            except Unreadable as reason:
                unreadable[file] = str(reason)
        return functions, unreadable


def features_of(functions: Iterable[Function]) -> set[int]:
    return {feature for function in functions for feature in function.features()}


def _functions(
    file: str, body: list[ast.stmt], names: Names, owner: str = ""
) -> Iterator[Function]:
    for node in body:
        lines = lines_of(node)
        if isinstance(node, ast.ClassDef):
            yield from _functions(file, node.body, names, f"{owner}{node.name}.")
        elif isinstance(node, FUNCTIONS):
            given = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
            starred = filter(None, (node.args.vararg, node.args.kwarg))
            parameters = [""] * (not owner) + [each.arg for each in (*given, *starred)]
            term = normal_form(node.body, parameters, names)
            yield Function(file, owner + node.name, lines, term)
        else:  # outside any function, an assignment is read by others
            value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
            term = normal_form([ast.Expr(value) if value else node], [], names)
            if term.features:
                yield Function(file, f"line {node.lineno}", lines, term)
