"""Noticing that a function with no code in it has run, as a classic stub does without a word.

Such a function runs as it always would, so no grade depends on this. But if a check then fails,
the report says that the function is not written yet, and does not explain a wrong answer.

Students also leave functions empty on purpose: a constructor with nothing to set up, a helper that
is switched off, or a method that silences the library's. So an empty function counts only if
something is expected of it: the grader or the library calls it, or the student's own code uses its
result.
"""

import ast
import sys
from collections.abc import Collection, Iterator
from types import FrameType
from typing import NamedTuple

# A course adds the methods that students write, and that only their own constructor calls.
CONSTRUCTORS_WORK: set[str] = set()


class EmptyFunction(NamedTuple):
    name: str  # with its class
    path: str
    line: int


class _Run(NamedTuple):
    function: EmptyFunction
    is_relied_on: bool  # by the code of its own file
    caller: str  # the path of its file
    owner: type  # of its first argument


_runs: dict[_Run, None] = {}


def mark(tree: ast.Module) -> None:
    """Make each empty function of a file call `note`."""
    for name, function, constructor in _functions(tree):
        if function is not constructor and all(map(_does_nothing, function.body)):
            # A constructor with a loop may do the work itself.
            is_work = function.name in CONSTRUCTORS_WORK and not _has_a_loop(constructor)
            is_relied_on = is_work or function.name in _results_used(tree)
            call = f"__import__({__name__!r}, fromlist=['note']).note({name!r}, {is_relied_on})"
            [statement] = ast.parse(call).body
            for node in ast.walk(statement):
                ast.copy_location(node, function.body[-1])
            function.body.append(statement)


def note(name: str, is_relied_on: bool) -> None:
    """Record that the calling function, which has no code of its own, has run."""
    frame = sys._getframe(1)
    code, caller = frame.f_code, frame.f_back or frame
    function = EmptyFunction(name, code.co_filename, code.co_firstlineno)
    _runs[_Run(function, is_relied_on, caller.f_code.co_filename, _owner(frame))] = None


def take_unwritten(own_files: Collection[str]) -> EmptyFunction | None:
    """Return the first empty function that counts, of those that have run since the last call."""
    runs = list(_runs)
    _runs.clear()
    for function, is_relied_on, caller, owner in runs:
        is_asked_for = caller not in own_files and not _silences(function, owner, own_files)
        if function.path in own_files and (is_relied_on or is_asked_for):
            return function
    return None


def _owner(frame: FrameType) -> type:
    return type(next(iter(frame.f_locals.values()), None))


def _silences(function: EmptyFunction, owner: type, own_files: Collection[str]) -> bool:
    """Tell whether it replaces a method of the library that is more than a placeholder."""
    for cls in owner.__mro__:
        code = getattr(vars(cls).get(function.name.rpartition(".")[2]), "__code__", None)
        if code and code.co_filename not in own_files:
            return "NotImplementedError" not in code.co_names
    return False


def _functions(tree: ast.Module) -> Iterator[tuple[str, ast.FunctionDef, ast.FunctionDef | None]]:
    """Yield each function and method: its full name, its definition and its class's constructor."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node, None
        elif isinstance(node, ast.ClassDef):
            methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
            for name, method in methods.items():
                yield f"{node.name}.{name}", method, methods.get("__init__")


def _does_nothing(statement: ast.stmt) -> bool:
    """A string, `...` and `pass` do nothing. Even a bare `return` is the student's own choice."""
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _has_a_loop(function: ast.FunctionDef | None) -> bool:
    nodes = ast.walk(function) if function else ()
    return any(isinstance(node, ast.For | ast.While) for node in nodes)


def _results_used(tree: ast.Module) -> set[str]:
    """Name the functions that the file calls for their results."""
    nodes = list(ast.walk(tree))
    dropped = {node.value for node in nodes if isinstance(node, ast.Expr)}
    called = [node.func for node in nodes if isinstance(node, ast.Call) and node not in dropped]
    return {getattr(each, "attr", None) or getattr(each, "id", "") for each in called}
