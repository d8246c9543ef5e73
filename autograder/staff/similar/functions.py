"""A file's functions in normal form: no dead code, no temporaries and no order of statements."""

import ast
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from autograder.staff.similar.expressions import (
    FUNCTIONS,
    SELF,
    VARIABLE,
    Expressions,
    Names,
    Term,
    assigned_in,
    choice,
    lines_of,
    read_in,
)

_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_IGNORED = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Assert, ast.Delete)


class Definition(NamedTuple):
    """A function, a method, or a statement outside any function."""

    name: str
    lines: range
    term: Term
    node: ast.AST


def definitions(body: list[ast.stmt], names: Names, owner: str = "") -> Iterator[Definition]:
    """Yield what a module defines, or the class called `owner`."""
    for node in body:
        lines = lines_of(node)
        if isinstance(node, ast.ClassDef):
            yield from definitions(node.body, names, f"{owner}{node.name}.")
        elif isinstance(node, FUNCTIONS):
            given = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
            starred = filter(None, (node.args.vararg, node.args.kwarg))
            parameters = [each.arg for each in (*given, *starred)]
            if not owner:
                parameters.insert(0, "")  # in the place of `self`
            term = _normal_form(node.body, parameters, names)
            yield Definition(owner + node.name, lines, term, node)
        else:  # outside any function, an assignment is read by others
            value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
            term = _normal_form([ast.Expr(value) if value else node], [], names)
            if term.features:
                yield Definition(f"line {node.lineno}", lines, term, node)


def _normal_form(body: list[ast.stmt], parameters: Sequence[str], names: Names) -> Term:
    """Return a function's term. A method's first parameter is `self`; any other's is ""."""
    # The first reading finds the variables that are more than temporaries.
    first = _Reader(body, parameters, names, kept=())
    first.block(body)
    return _Reader(body, parameters, names, kept=first.expressions.carried).block(body)


class _Reader:
    """Reads one function's statements. Assignments are dropped, except those to `kept`."""

    def __init__(
        self, body: list[ast.stmt], parameters: Sequence[str], names: Names, kept: Collection[str]
    ) -> None:
        self.expressions = Expressions(names, {*assigned_in(*body), *parameters})
        for place, name in enumerate(parameters):
            self.expressions.known[name] = Term(f"<parameter {place}>") if place else SELF
        self._read = read_in(*body)
        self._names, self._kept, self._term = names, kept, self.expressions.term

    def block(self, body: Sequence[ast.stmt]) -> Term:
        terms = list(self._statements(body))
        return terms[0] if len(terms) == 1 else Term("Block", terms, ordered=False)

    def _statements(self, body: Sequence[ast.stmt]) -> Iterator[Term]:
        for place, node in enumerate(body):
            if isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
                yield from self._statements(node.body if node.test.value else node.orelse)
            elif isinstance(node, ast.If) and (_jumps(node.body) or _jumps(node.orelse)):
                # What follows an early return is its `else`, whether or not that is written.
                rest = body[place + 1 :]
                yes = node.body if _jumps(node.body) else [*node.body, *rest]
                no = node.orelse if _jumps(node.orelse) else [*node.orelse, *rest]
                yield from self._branches(node, yes, no)
                return
            else:
                yield from self._statement(node)
                if isinstance(node, _JUMPS):
                    return

    def _statement(self, node: ast.stmt) -> Iterator[Term]:
        lines = lines_of(node)
        match node:
            case ast.Expr(ast.Call(ast.Name("print"))):
                pass
            case ast.Expr(value):
                if not isinstance(value, ast.Constant | ast.Name):
                    yield self._term(value)
            case ast.Assign(targets, value):
                for target in targets:
                    yield from self._assignments(target, value, lines)
            case ast.AnnAssign(target, _, annotated):
                if annotated:
                    yield from self._assignments(target, annotated, lines)
            case ast.AugAssign(target, operator, value):
                old = ast.Name(target.id, ast.Load()) if isinstance(target, ast.Name) else target
                new = ast.copy_location(ast.BinOp(old, operator, value), node)
                yield from self._assignments(target, new, lines)
            case ast.Return(returned):
                yield Term("Return", [self._term(returned)], lines)
            case ast.If(_, yes, no):
                yield from self._branches(node, yes, no)
            case _ if not isinstance(node, _IGNORED):
                yield self._compound(node)

    def _assignments(self, target: ast.expr, value: ast.expr, lines: range) -> Iterator[Term]:
        if not self._is_dead(target):
            yield from self._bind(target, self._term(value), lines)

    def _bind(self, target: ast.expr, term: Term, lines: range) -> Iterator[Term]:
        if isinstance(target, ast.Name):
            self.expressions.known[target.id] = term
            if target.id in self._kept:
                yield Term("Assign", [VARIABLE, term], lines)
        elif isinstance(target, ast.Tuple) and term.label == "Tuple":
            for part, value in zip(target.elts, term.children, strict=False):
                yield from self._bind(part, value, lines)
        else:
            yield Term("Assign", [self._term(target), term], lines)
            self._forget(target)

    def _is_dead(self, target: ast.expr) -> bool:
        if isinstance(target, ast.Attribute):
            return self._names.is_never_read(target.attr)
        return isinstance(target, ast.Name) and target.id not in self._read

    def _branches(self, node: ast.If, yes: list[ast.stmt], no: list[ast.stmt]) -> Iterator[Term]:
        test = self._term(node.test)
        branches = [self._optional_block(yes), self._optional_block(no)]
        self._forget(*yes, *no)
        if any(branch.label != "Block" or branch.children for branch in branches):
            yield choice(test, branches[0], branches[1], lines_of(node.test))

    def _compound(self, node: ast.stmt | ast.ExceptHandler | ast.match_case) -> Term:
        """Read a loop, or any other statement. What it assigns is not known inside it or after."""
        parts = [self._term(node.iter)] if isinstance(node, ast.For) else []
        self._forget(node)
        for field, value in ast.iter_fields(node):
            if field in ("iter", "args", "returns", "decorator_list") or not value:
                continue
            if field in ("body", "orelse", "finalbody"):
                parts.append(self._optional_block(value))
                continue
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, ast.ExceptHandler | ast.match_case):
                    parts.append(self._compound(part))
                elif isinstance(part, ast.AST):
                    parts.append(self._term(part))
        return Term(type(node).__name__, parts, lines_of(node)[:1])

    def _optional_block(self, body: list[ast.stmt]) -> Term:
        """Read a block that may not run."""
        before = dict(self.expressions.known)
        term = self.block(body)
        self.expressions.known = before
        return term

    def _forget(self, *nodes: ast.AST) -> None:
        for name in assigned_in(*nodes):
            self.expressions.known.pop(name, None)


def _jumps(body: list[ast.stmt]) -> bool:
    """Tell whether a block never runs on into what follows it."""
    return any(
        isinstance(node, _JUMPS)
        or (isinstance(node, ast.If) and _jumps(node.body) and _jumps(node.orelse))
        for node in body
    )
