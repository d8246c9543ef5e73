"""Expressions in normal form: no chosen names, no temporaries, and no order where none matters."""

import ast
from collections.abc import Collection, Iterable

from autograder.staff.similar.names import Names, assigned_in
from autograder.staff.similar.terms import Term

MAX_OPERANDS = 32

SELF, VARIABLE, NONE = Term("<self>"), Term("<variable>"), Term("None")

_ANY_ORDER = {"Add", "Mult", "BitAnd", "BitOr", "BitXor", "And", "Or"}
_SYMMETRIC = {"Eq", "Is"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_NEGATED = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}
_NOISE = (ast.expr_context, ast.operator, ast.unaryop, ast.cmpop, ast.boolop)


class Expressions:
    """Reads expressions at one point in a function, where some variables' values are known."""

    def __init__(self, names: Names, local_names: Collection[str]) -> None:
        self.known: dict[str, Term] = {}  # each stands in for its variable
        self.carried: set[str] = set()  # variables that were read while their value was not known
        self._names, self._locals = names, local_names

    def term(self, node: ast.AST | None) -> Term:
        lines = lines_of(node)
        match node:
            case None:
                return NONE
            case ast.Constant(value):
                return Term(_literal(value))
            case ast.Name(name, context):
                return self._variable(name) if isinstance(context, ast.Load) else VARIABLE
            case ast.Attribute(owner, name):
                return self._attribute(owner, name, lines)
            case ast.BinOp(left, ast.Sub(), right):
                return _join("Add", [self.term(left), Term("USub", [self.term(right)])], lines)
            case ast.BinOp(left, operator, right):
                return _join(type(operator).__name__, map(self.term, (left, right)), lines)
            case ast.BoolOp(operator, operands):
                return _join(type(operator).__name__, map(self.term, operands), lines)
            case ast.UnaryOp(ast.Not(), operand):
                return negation(self.term(operand), lines)
            case ast.UnaryOp(operator, operand):
                return Term(type(operator).__name__, [self.term(operand)], lines)
            case ast.Compare(first, operators, rest):
                sides = [self.term(side) for side in (first, *rest)]
                links = zip(operators, sides, sides[1:], strict=False)
                tests = [_comparison(type(op).__name__, a, b, lines) for op, a, b in links]
                return tests[0] if len(tests) == 1 else _join("And", tests, lines)
            case ast.IfExp(test, yes, no):
                return choice(self.term(test), self.term(yes), self.term(no), lines)
            case ast.Call(function, arguments, keywords):
                named = sorted(keywords, key=lambda keyword: keyword.arg or "")
                parts = (function, *arguments, *(keyword.value for keyword in named))
                return Term("Call", map(self.term, parts), lines)
            case ast.NamedExpr(ast.Name(name), assigned):
                self.known[name] = self.term(assigned)
                return self.known[name]
            case (
                ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp() | ast.Lambda()
            ):
                return self._own_scope(node)
        return self._plain(node)

    def _variable(self, name: str) -> Term:
        if name in self.known:
            return self.known[name]
        if name in self._locals:
            self.carried.add(name)
            return VARIABLE
        return Term(self._names.of_global(name))

    def _attribute(self, owner: ast.expr, name: str, lines: range) -> Term:
        if isinstance(owner, ast.Name) and owner.id in self._names.modules:
            return Term(name)
        term = self.term(owner)
        name = self._names.of_attribute(name, on_self=term is SELF)
        return Term(f"self.{name}") if term is SELF else Term(f".{name}", [term], lines)

    def _own_scope(self, node: ast.expr) -> Term:
        outside = self.known
        self.known = outside | dict.fromkeys(assigned_in(node), VARIABLE)
        term = self._plain(node)
        self.known = outside
        return term

    def _plain(self, node: ast.AST) -> Term:
        parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, _NOISE)]
        return Term(type(node).__name__, map(self.term, parts), lines_of(node))


def lines_of(node: ast.AST | None) -> range:
    if isinstance(node, ast.expr | ast.stmt) and hasattr(node, "lineno"):
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)
    return range(0)


def negation(test: Term, lines: range) -> Term:
    return test.children[0] if test.label == "Not" else Term("Not", [test], lines)


def choice(test: Term, yes: Term, no: Term, lines: range) -> Term:
    """Return a choice in the one of its two spellings that has no `not` and no `<=`."""
    if test.label == "Not":
        test, yes, no = test.children[0], no, yes
    if test.label == "LtE":
        test, yes, no = Term("Lt", reversed(test.children), test.lines), no, yes
    return Term("If", [test, yes, no], lines)


def _comparison(operator: str, left: Term, right: Term, lines: range) -> Term:
    if operator in _NEGATED:
        return negation(_comparison(_NEGATED[operator], left, right, lines), lines)
    if operator in _MIRRORED:
        return Term(_MIRRORED[operator], [right, left], lines)
    return Term(operator, [left, right], lines, ordered=operator not in _SYMMETRIC)


def _join(operator: str, operands: Iterable[Term], lines: range) -> Term:
    if operator not in _ANY_ORDER:
        return Term(operator, operands, lines)
    flat: list[Term] = []
    for operand in operands:
        merges = operand.label == operator and len(operand.children) < MAX_OPERANDS
        flat += operand.children if merges else [operand]
    return Term(operator, flat, lines, ordered=False)


def _literal(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return hex(value) if type(value) is int else repr(value)  # repr refuses very long numbers
