"""Which names in a file are the student's own choice, and so mean nothing."""

import ast
import re
from collections.abc import Collection

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def given_names(skeleton: str) -> set[str]:
    """Return the names that a skeleton defines, or mentions after a dot."""
    return set(re.findall(r"(?:\bdef |\bclass |\w\.|^(?=\w+ *[:=]))(\w+)", skeleton, re.MULTILINE))


class Names:
    def __init__(self, tree: ast.Module, given: Collection[str]) -> None:
        self.modules: set[str] = set()  # `random.choice` is the same as an imported `choice`
        self.aliases: dict[str, str] = {}
        self._given = given
        self._defined: set[str] = set()
        self._stored: set[str] = set()
        self._read: set[str] = set()
        for node in ast.walk(tree):
            match node:
                case ast.Import(imported):
                    self.modules |= {a.asname or a.name.partition(".")[0] for a in imported}
                case ast.ImportFrom(_, imported):
                    self.aliases |= {a.asname: a.name for a in imported if a.asname}
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                    self._defined.add(name)
                case ast.Attribute(_, name, ast.Store()):
                    self._stored.add(name)
                case ast.Attribute(_, name) | ast.Name(name, ast.Load()):
                    self._read.add(name)
        self._defined |= {
            name
            for statement in tree.body
            if not isinstance(statement, (*FUNCTIONS, ast.ClassDef))
            for name in assigned_in(statement)
        }

    def of_global(self, name: str) -> str:
        own = name in self._defined and name not in self._given
        return "<own>" if own else self.aliases.get(name, name)

    def of_attribute(self, name: str, *, on_self: bool) -> str:
        """A table called self.values is the student's own, and a dict's .values() is not."""
        own = on_self and (name in self._defined or name in self._stored)
        return "<own>" if own and name not in self._given else name

    def is_never_read(self, attribute: str) -> bool:
        return attribute not in self._read and attribute not in self._given


def assigned_in(*nodes: ast.AST) -> set[str]:
    """Return the variables that are bound anywhere in the nodes, inner parameters among them."""
    return {
        inner.arg if isinstance(inner, ast.arg) else inner.id
        for node in nodes
        for inner in ast.walk(node)
        if isinstance(inner, ast.arg) or (isinstance(inner, ast.Name) and _is_store(inner))
    }


def read_in(*nodes: ast.AST) -> set[str]:
    names = (inner for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Name))
    return {name.id for name in names if not _is_store(name)}


def _is_store(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)
