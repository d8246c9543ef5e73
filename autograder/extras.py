"""Importing a library that only an optional extra installs."""

from importlib import import_module
from types import ModuleType

from autograder.errors import UsageError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say in one line how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise UsageError(
            f"this needs {error.name}; in the project's folder, run:"
            f' python -m pip install -e ".[{extra}]"'
        ) from None
