"""Undoing what student code changes in the Python that it shares with later checks and grades.

Otherwise a line such as `random.choice = ...` would go on doing harm after it is deleted.
"""

import builtins
import math
import random
import sys
from abc import ABCMeta
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType


@contextmanager
def changes_undone(folders: Sequence[str]) -> Iterator[None]:
    """Put back what the block rebinds in the modules of these folders, and in a few of Python's."""
    modules = [builtins, math, random]
    for module in list(sys.modules.values()):
        if str(getattr(module, "__file__", "")).startswith(tuple(folders)):
            modules.append(module)
    owners: list[object] = [*modules]
    for module in modules:
        classes = [value for value in vars(module).values() if type(value) in (type, ABCMeta)]
        owners += [cls for cls in classes if cls.__module__ == module.__name__ != "builtins"]
    before = [(owner, dict(vars(owner))) for owner in owners]
    depth = sys.getrecursionlimit()
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        for owner, names in before:
            _put_back(owner, names)


def _put_back(owner: object, before: dict[str, object]) -> None:
    now = dict(vars(owner))
    for name, value in before.items():
        if name not in now or now[name] is not value:
            setattr(owner, name, value)
    for name in now.keys() - before.keys():
        # Python itself adds submodules, and names such as __warningregistry__.
        if not name.startswith("__") and not isinstance(now[name], ModuleType):
            delattr(owner, name)
