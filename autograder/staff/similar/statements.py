"""A function's body in normal form: no dead code, no temporaries and no order of statements."""

import ast
from collections.abc import Collection, Iterator, Sequence

from autograder.staff.similar.expressions import SELF, VARIABLE, Expressions, choice, lines_of
from autograder.staff.similar.names import Names, assigned_in, read_in
from autograder.staff.similar.terms import Term

_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_IDLE = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Assert, ast.Delete)


def normal_form(body: list[ast.stmt], parameters: Sequence[str], names: Names) -> Term:
    """Return a function's term. A method's first parameter is `self`; any other's is ""."""
    # The first reading finds the variables that are more than temporaries.
    first = _Reader(body, parameters, names, kept=())
    first.block(body)
    return _Reader(body, parameters, names, kept=first.expressions.carried).block(body)


class _Reader:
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
                yes, no = ([*b] if _jumps(b) else [*b, *rest] for b in (node.body, node.orelse))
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
            case _ if not isinstance(node, _IDLE):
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
        test, branches = self._term(node.test), [self._aside(yes), self._aside(no)]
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
            for part in [value] if field in ("body", "orelse", "finalbody") else _listed(value):
                if isinstance(part, list):
                    parts.append(self._aside(part))
                elif isinstance(part, ast.ExceptHandler | ast.match_case):
                    parts.append(self._compound(part))
                elif isinstance(part, ast.AST):
                    parts.append(self._term(part))
        return Term(type(node).__name__, parts, lines_of(node)[:1])

    def _aside(self, body: list[ast.stmt]) -> Term:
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


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
