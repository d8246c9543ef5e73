"""Importing a library that only an optional extra installs."""

from importlib import import_module
from types import ModuleType

from autograder.support.arguments import pasteable, python_name
from autograder.support.errors import UsageError
from autograder.support.project import in_private_environment


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say in one line how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        python = [python_name(), *(["grader.py", "run"] if in_private_environment() else [])]
        install = pasteable(*python, "-m", "pip", "install", "-e", f".[{extra}]")
        raise UsageError(
            f"this needs {error.name}; in the project's folder, run: {install}"
        ) from None
