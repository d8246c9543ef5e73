"""Expressions in normal form: no chosen names, no temporaries, and no order where none matters."""

import ast
from collections.abc import Collection, Iterable, Iterator

# The top few levels of each subtree count as well as the whole, so one edit does not hide the rest.
DEPTHS = (1, 2, 3)
MIN_SIZE = 3
MAX_OPERANDS = 32

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

_ANY_ORDER = {"Add", "Mult", "BitAnd", "BitOr", "BitXor", "And", "Or"}
_SYMMETRIC = {"Eq", "Is"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_NEGATED = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}
_NOISE = (ast.expr_context, ast.operator, ast.unaryop, ast.cmpop, ast.boolop)


class Term:
    """A tree in normal form, compared by its hashes. Subtrees are shared, to save memory."""

    __slots__ = ("children", "hashes", "label", "lines", "size")

    def __init__(
        self,
        label: str,
        children: Iterable["Term"] = (),
        lines: range = range(0),
        *,
        ordered: bool = True,
    ) -> None:
        self.label, self.children, self.lines = label, tuple(children), lines
        self.size: int = min(1 + sum(child.size for child in self.children), MIN_SIZE)
        below = [child.hashes for child in self.children]
        # The label alone, then each of DEPTHS, then the whole.
        self.hashes: list[int] = [hash((label,))]
        for level in (*range(len(DEPTHS)), -1):
            parts = [hashes[level] for hashes in below]
            self.hashes.append(hash((label, *(parts if ordered else sorted(parts)))))

    @property
    def features(self) -> list[int]:
        return self.hashes[1:] if self.size >= MIN_SIZE else []

    @property
    def whole(self) -> int:
        return self.hashes[-1]

    def walk(self) -> Iterator["Term"]:
        """Yield each distinct term in this one."""
        seen, waiting = {self}, [self]
        while waiting:
            term = waiting.pop()
            yield term
            unseen = set(term.children) - seen
            waiting += unseen
            seen |= unseen


SELF, VARIABLE, NONE = Term("<self>"), Term("<variable>"), Term("None")


class Names:
    """Knows which names in a file the student chose. Those say nothing about copying."""

    def __init__(self, tree: ast.Module, given: Collection[str]) -> None:
        self.modules: set[str] = set()  # `random.choice` is the same as an imported `choice`
        self.aliases: dict[str, str] = {}
        self._given = given
        self._defined: set[str] = set()
        self._stored: set[str] = set()
        self._read: set[str] = set()
        self._stands_for: dict[str, str] = {}  # a helper that does all of a given method's work
        for node in ast.walk(tree):
            match node:
                case ast.Import(imported):
                    self.modules |= {a.asname or a.name.partition(".")[0] for a in imported}
                case ast.ImportFrom(_, imported):
                    self.aliases |= {a.asname: a.name for a in imported if a.asname}
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                    self._defined.add(name)
                    if name in given and (helper := _delegate(node)) and helper not in given:
                        self._stands_for[helper] = name
                case ast.Attribute(_, name, ast.Store()):
                    self._stored.add(name)
                case ast.Attribute(_, name) | ast.Name(name, ast.Load()):
                    self._read.add(name)
        for statement in tree.body:
            if not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                self._defined |= assigned_in(statement)

    def of_global(self, name: str) -> str:
        """Return the label of a global name. All of the student's own names get the same one."""
        own = name in self._defined and name not in self._given
        return "<own>" if own else self.aliases.get(name, name)

    def of_attribute(self, name: str, *, on_self: bool) -> str:
        """A table called self.values is the student's own, and a dict's .values() is not."""
        name = self._stands_for.get(name, name)
        own = on_self and (name in self._defined or name in self._stored)
        return "<own>" if own and name not in self._given else name

    def is_never_read(self, attribute: str) -> bool:
        """Tell whether assigning to this attribute has no effect."""
        return attribute not in self._read and attribute not in self._given


def _delegate(node: ast.AST) -> str:
    """Return the method that this one only passes its arguments to, if there is one."""
    match node:
        case ast.FunctionDef(_, parameters, body):
            match [statement for statement in body if not is_prose(statement)]:
                case [ast.Return(ast.Call(ast.Attribute(ast.Name() as owner, name), arguments))]:
                    passed = [ast.unparse(each) for each in (owner, *arguments)]
                    return name if passed == [each.arg for each in parameters.args] else ""
    return ""


def is_prose(statement: ast.stmt) -> bool:
    """Tell whether a statement is a docstring, or another constant that stands alone."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


class Expressions:
    """Reads expressions at one point in a function, where some variables' values are known."""

    def __init__(self, names: Names, local_names: Collection[str]) -> None:
        self.known: dict[str, Term] = {}  # each replaces its variable
        self.carried: set[str] = set()  # variables that were read while their value was not known
        self._names, self._locals = names, local_names

    def term(self, node: ast.AST | None) -> Term:
        """Return an expression's normal form."""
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
                return _negation(self.term(operand), lines)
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
    """Return the numbers of the lines that a node covers."""
    if isinstance(node, ast.expr | ast.stmt) and hasattr(node, "lineno"):
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)
    return range(0)


def _negation(test: Term, lines: range) -> Term:
    return test.children[0] if test.label == "Not" else Term("Not", [test], lines)


def choice(test: Term, yes: Term, no: Term, lines: range) -> Term:
    """Return an `if`, with its branches swapped where that removes a `not` or a `<=`."""
    if test.label == "Not":
        test, yes, no = test.children[0], no, yes
    if test.label == "LtE":
        test, yes, no = Term("Lt", reversed(test.children), test.lines), no, yes
    return Term("If", [test, yes, no], lines)


def _comparison(operator: str, left: Term, right: Term, lines: range) -> Term:
    if operator in _NEGATED:
        return _negation(_comparison(_NEGATED[operator], left, right, lines), lines)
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


def assigned_in(*nodes: ast.AST) -> set[str]:
    """Return the variables that the nodes assign, and the parameters of functions within them."""
    names = set()
    for node in nodes:
        for inner in ast.walk(node):
            if isinstance(inner, ast.arg):
                names.add(inner.arg)
            elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                names.add(inner.id)
    return names


def read_in(*nodes: ast.AST) -> set[str]:
    """Return the variables that the nodes read."""
    names = set()
    for node in nodes:
        for inner in ast.walk(node):
            if isinstance(inner, ast.Name) and not isinstance(inner.ctx, ast.Store):
                names.add(inner.id)
    return names
