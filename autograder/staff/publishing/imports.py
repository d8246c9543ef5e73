"""Following imports through the library, without running it, to find what a download needs."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.submission.source import read_source

_MODULE_IN_STRING = re.compile(r"(\w+(?:\.\w+)+)(?::\S*)?")  # such as "rlcourse.loader:install"


class Imports(NamedTuple):
    """The dotted names that one file refers to."""

    at_once: set[str]  # imported as soon as the file is
    later: set[str]  # imported in a function, or named in a string
    entries: set[tuple[str, str]]  # of a table, such as ("maze", "rlcourse.labs.maze.command")
    strings: set[str]


class Library:
    """The modules that a download may hold."""

    def __init__(self, files: Mapping[str, Path], for_staff: Collection[str]) -> None:
        """`files` are named from the root. What needs a package `for_staff` is never reached."""
        self._files = files
        self._for_staff = set(for_staff)
        self._modules = {module_name(name): name for name in files if name.endswith(".py")}

    def imports(self, module: str) -> Imports:
        name = self._modules[module]
        return imports_of(self._files[name], name.rpartition("/")[0].replace("/", "."))

    def needed_at_once(self, names: Iterable[str]) -> set[str]:
        """Return all that is imported along with these, other packages' modules included."""
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            for name in set(_with_parents(waiting.pop())) - found:
                found.add(name)
                if name in self._modules:
                    waiting.extend(self.imports(name).at_once)
        return found

    def reachable(self, names: Iterable[str], entries: Collection[str]) -> set[str]:
        """Return all that these may ever import. Of a table, only the named `entries` count."""
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            if (name := waiting.pop()) in found:
                continue
            needed = self.needed_at_once([name])
            if needed & self._for_staff:
                continue
            for module in (needed - found) & self._modules.keys():
                imports = self.imports(module)
                waiting.extend(imports.later)
                waiting.extend(target for key, target in imports.entries if key in entries)
            found |= needed
        return found

    def entries(self, modules: Iterable[str]) -> set[tuple[str, str]]:
        """Return what the tables of these modules offer."""
        own = self._modules.keys() & modules
        return {entry for module in own for entry in self.imports(module).entries}

    def files(self, modules: Iterable[str]) -> dict[str, Path]:
        """Return the modules' files, and the data files that they or those files name."""
        own = self._modules.keys() & modules
        chosen = {self._modules[module] for module in own}
        strings = {text for module in own for text in self.imports(module).strings}
        staff = tuple(f"{package.replace('.', '/')}/" for package in self._for_staff)
        data = {n for n in self._files if not n.endswith(".py") and not n.startswith(staff)}
        named = {n for n in data if self._files[n].parent.name in strings and self._is_data(n)}
        text = "\n".join(strings)
        while named := named | {name for name in data if self._files[name].name in text}:
            chosen |= named
            data -= named
            text = "\n".join(self._files[n].read_bytes().decode(errors="replace") for n in named)
            named = set()
        return {name: self._files[name] for name in sorted(chosen)}

    def _is_data(self, name: str) -> bool:
        """Tell whether the file lies in a folder of data, not in a package."""
        return module_name(name.rpartition("/")[0]) not in self._modules


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imports_of(path: Path, package: str = "") -> Imports:
    return _read_imports(read_source(path), package)


@lru_cache(maxsize=2000)
def _read_imports(source: str, package: str) -> Imports:
    imports = Imports(set(), set(), set(), set())
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # `verify` reports that
        return imports
    in_tables: set[ast.AST] = set()
    for node in ast.walk(tree):  # a table comes before its strings
        match node:
            case ast.Import() | ast.ImportFrom():
                kind = imports.at_once if node in tree.body else imports.later
                kind.update(_imported_by(node, package))
            case ast.Call(ast.Name("import_module"), [ast.Constant(str(name)), *_]):
                imports.later.add(name)
            case ast.Expr(ast.Constant() as docstring):
                in_tables.add(docstring)
            case ast.Constant(str(text)) if node not in in_tables:
                imports.strings.add(text)
                imports.later.update(_named_in(text))
        for key, target in _table_entries(node):
            if modules := _named_in(str(target.value)):
                imports.entries.add((key, modules[0]))
                in_tables.add(target)
    return imports


def _imported_by(node: ast.Import | ast.ImportFrom, package: str) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    start = [package.rsplit(".", node.level - 1)[0]] if node.level else []
    module = ".".join(filter(None, [*start, node.module]))
    return [f"{module}.{alias.name}" for alias in node.names]


def _table_entries(node: ast.AST) -> Iterator[tuple[str, ast.Constant]]:
    """Yield key and target of `{"key": Command("module")}` or `register("id", "module")`."""
    match node:
        case ast.Dict(keys, values):
            for pair in zip(keys, values, strict=True):
                match pair:
                    case ast.Constant(str(key)), ast.Call(_, [ast.Constant() as target, *_]):
                        yield key, target
        case ast.Call(
            ast.Attribute(_, "register"), [ast.Constant(str(key)), ast.Constant() as target, *_]
        ):
            yield key, target


def _named_in(text: str) -> list[str]:
    named = _MODULE_IN_STRING.fullmatch(text)
    return [named[1]] if named else []


def _with_parents(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]
