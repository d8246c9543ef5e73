"""Putting a student's copies of the course's modules, such as util.py, in the place of ours.

This is only for the trial that `batch` makes. No score ever comes from it.
"""

import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.failures import id_of
from autograder.submission.source import StudentLoader, forget_modules
from autograder.worker.causes import likely_cause
from autograder.worker.refusals import HINDRANCES
from autograder.worker.setup import Setup, prepare


def put_in_use(setup: Setup) -> None:
    """From now on, let the library copies among the student's files stand for our modules."""
    homes = {Path(folder).name: Path(folder).parent for folder in setup.library}
    if edited := {name: homes[name] for name in homes.keys() & setup.own_modules}:
        forget_modules(edited)
        sys.meta_path.insert(0, _EditedLibrary(edited, setup))
        prepare(setup.imports)
    else:
        _import_by_short_names(setup.library_copies, Path(setup.code))


class _EditedLibrary:
    """Serves our packages as they are in a download where some files were edited in place."""

    def __init__(self, homes: dict[str, Path], setup: Setup) -> None:
        self._homes, self._setup = homes, setup  # the folder that holds each package

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        home, stem = self._homes.get(_package(name)), name.replace(".", "/")
        if home is None or name in self._setup.imports.withhold:
            return None
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            spec = spec_from_file_location(name, home / file)
            if spec and file in self._setup.library_copies:
                # Its `__file__` stays ours, since it may look for data beside itself.
                spec.loader = StudentLoader(name, str(Path(self._setup.code, file)))
                return spec
            if (home / file).is_file():
                return spec
        return None


def _import_by_short_names(files: Collection[str], code: Path) -> None:
    """Import each of these files in `code` that a module of the course would hide."""
    loaded, own_files = list(sys.modules.values()), {str(code / file) for file in files}
    originals = {}
    for name in (file.removesuffix(".py") for file in files if "/" not in file):
        spec = find_spec(name)
        if spec and spec.origin != str(code / f"{name}.py"):
            originals[name] = import_module(name)
    forget_modules(originals)
    sys.meta_path.insert(0, _CopyFinder(originals, code))
    copies = {}
    for name, original in originals.items():
        try:
            copies[name] = import_module(name)
        except Exception as error:
            # Code that gets this module only through our library would not meet the error.
            if original in loaded and id_of(likely_cause(error, own_files)) in HINDRANCES:
                raise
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
