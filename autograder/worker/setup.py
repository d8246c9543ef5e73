"""What a worker is told when it starts, and the preparation that comes before student code."""

import importlib
import importlib.abc
import pkgutil
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple


class Setup(NamedTuple):
    code: str  # the folder with the submission's files and the harness
    files: list[str]
    library: list[str]  # the folders of the packages that student code may import
    prepare: str | None
    preload: list[str]
    withhold: list[str]
    off_limits: list[str]  # unreadable, even if they lie among Python's own files
    canary: str  # a file that a confined worker must fail to open
    run_as: str | None
    memory_bytes: int
    output_bytes: int
    scratch_bytes: int
    message_bytes: int


class _Withholder(importlib.abc.MetaPathFinder):
    """Refuses the library modules that would do the student's task."""

    def __init__(self, modules: list[str]) -> None:
        self._modules = modules

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        if name in self._modules:
            raise ImportError(f"{name} does an assignment's task, so it is not available here")


def prepare(setup: Setup, *, withhold: bool = True) -> None:
    """Get the library ready for student code."""
    if withhold:
        sys.meta_path.insert(0, _Withholder(setup.withhold))
    if setup.prepare:
        pkgutil.resolve_name(setup.prepare)()
    for module in setup.preload:
        importlib.import_module(module)
