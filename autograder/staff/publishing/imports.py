"""Following imports through the library, without running it."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.submission.source import read_source

_MODULE_IN_STRING = re.compile(r"(\w+(?:\.\w+)+)(?::\S*)?")  # such as "rlcourse.loader:install"


class Imports(NamedTuple):
    """The dotted names that one file refers to."""

    at_once: set[str]  # imported as soon as the file is
    later: set[str]  # imported in a function, or under a condition
    quoted: set[str]  # in a string, which something may import

    def stated(self) -> set[str]:
        return self.at_once | self.later

    def possible(self) -> set[str]:
        return self.at_once | self.later | self.quoted


class Library:
    """Some packages' files. The sets of modules that it returns hold other packages' too."""

    def __init__(self, files: Mapping[str, Path], for_staff: Collection[str]) -> None:
        """`files` are named from the root. What needs a package `for_staff` is never reached."""
        self._files = files
        self._for_staff = set(for_staff)
        self._modules = {module_name(name): name for name in files if name.endswith(".py")}
        self._owners = {name: self._owner(name) for name in files}
        self._imports = cache(self._read_imports)

    def modules_in(self, packages: Iterable[str]) -> set[str]:
        """Return each module that is one of these, or lies in one of them."""
        wanted = set(packages)
        return {name for name in self._modules if not wanted.isdisjoint(_with_parents(name))}

    def needed_at_once(self, names: Iterable[str], known: Set[str] = frozenset()) -> set[str]:
        """Return all that is imported along with these, once the `known` ones have been."""
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            for name in set(_with_parents(waiting.pop())) - found - known:
                found.add(name)
                if name in self._modules:
                    waiting.extend(self._imports(name).at_once)
        return found

    def reachable(self, names: Iterable[str], *, through_strings: bool = False) -> set[str]:
        """Return all that these lead to by import statements, those in functions too.

        With `through_strings`, a module that a string names counts as imported. That finds too
        much, so it is for where one module too many does no harm, and one too few does.
        """
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            needed = self.needed_at_once([waiting.pop()], known=found)
            if needed & self._for_staff:
                continue
            for module in needed & self._modules.keys():
                imports = self._imports(module)
                waiting.extend(imports.possible() if through_strings else imports.later)
            found |= needed
        return found

    def files(self, modules: Collection[str]) -> dict[str, Path]:
        """Return the modules' files. A package brings all the data that lies in its folder."""
        return {name: path for name, path in self._files.items() if self._owners[name] in modules}

    def _owner(self, file: str) -> str | None:
        """Return the module that a file is, or else the nearest package around it."""
        if file.endswith(".py"):
            return module_name(file)
        for folder in _with_parents(file.rpartition("/")[0].replace("/", ".")):
            if folder in self._modules or folder in self._for_staff:
                return folder
        return None

    def _read_imports(self, module: str) -> Imports:
        name = self._modules[module]
        return imports_of(self._files[name], name.rpartition("/")[0].replace("/", "."))


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imports_of(path: Path, package: str = "") -> Imports:
    return _imports_in(read_source(path), package)


@lru_cache(maxsize=2000)
def _imports_in(source: str, package: str) -> Imports:
    imports = Imports(set(), set(), set())
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # `verify` reports that
        return imports
    for node in ast.walk(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                kind = imports.at_once if node in tree.body else imports.later
                kind.update(_imported_by(node, package))
            case ast.Call(ast.Name("import_module"), [ast.Constant(str(name)), *_]):
                imports.later.add(name)
            case ast.Constant(str(text)) if named := _MODULE_IN_STRING.fullmatch(text):
                imports.quoted.add(named[1])
    return imports


def _imported_by(node: ast.Import | ast.ImportFrom, package: str) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    start = [package.rsplit(".", node.level - 1)[0]] if node.level else []
    module = ".".join(filter(None, [*start, node.module]))
    return [f"{module}.{alias.name}" for alias in node.names]


def _with_parents(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]
