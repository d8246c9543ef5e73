"""Putting a student's copies of the course's modules, such as util.py, in the place of ours.

This is only for the trial that `batch` makes. No score ever comes from it.
"""

import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.source import forget_modules


def put_in_use(files: Collection[str], code: Path) -> None:
    """Import each of these files in `code` that a module of the course would hide."""
    originals = {}
    for name in (file.removesuffix(".py") for file in files if "/" not in file):
        spec = find_spec(name)
        if spec and spec.origin != str(code / f"{name}.py"):
            originals[name] = import_module(name)
    forget_modules(originals)
    sys.meta_path.insert(0, _CopyFinder(originals, code))
    copies = {}
    for name in originals:
        with suppress(Exception):  # the code meets the same error, if it does import this copy
            copies[name] = import_module(name)
    packages = {_package(original.__name__) for original in originals.values()}
    modules = [module for name, module in sys.modules.items() if _package(name) in packages]
    for name, copy in copies.items():
        for module in (*modules, *copies.values()):
            if module not in (originals[name], copy):
                _replace(originals[name], copy, vars(module))


class _CopyFinder:
    def __init__(self, names: Collection[str], code: Path) -> None:
        self._names, self._code = names, code

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self._code)]) if name in self._names else None


def _replace(original: ModuleType, copy: ModuleType, names: dict[str, Any]) -> None:
    """Give the copy to a module that imported the original, or all of its names.

    Otherwise `from game import *` would bring ours back. A module that took only some names keeps
    them, since it may need the inner parts of our version.
    """
    if all(name in names and names[name] is value for name, value in _public(original).items()):
        names.update(_public(copy))
    names.update({name: copy for name, value in names.items() if value is original})


def _package(module: str) -> str:
    return module.partition(".")[0]


def _public(module: ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if not name.startswith("_")}
