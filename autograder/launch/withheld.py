"""The modules that a students' copy leaves out, and saying why when one is imported."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from types import ModuleType

from autograder.support.errors import UsageError
from autograder.support.project import ENGINE, ROOT

# One module a line. Only a copy that is made for students has this file.
LIST = ENGINE / "withheld.txt"


class Withheld(UsageError, ModuleNotFoundError):
    """The module exists only in the staff's copy of the course."""


class _Explainer:
    """The last finder of all, which Python asks only about modules that it cannot find."""

    def __init__(self, modules: list[str]) -> None:
        self._modules = modules

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        if name in self._modules:
            raise Withheld(
                f"this copy leaves out {name}, because it would answer an assignment;"
                " staff have it in the course's repository"
            )


def explain_missing_modules() -> None:
    """Make the import of a withheld module raise `Withheld`."""
    if LIST.is_file():
        sys.meta_path.append(_Explainer(LIST.read_text(encoding="utf-8").split()))


def why_missing(module: str) -> str:
    """Explain an import that failed in one of our own commands."""
    if LIST.is_file() and ROOT.joinpath(module.partition(".")[0]).is_dir():
        return f"this download leaves out {module}; staff have it in the course's repository"
    return f"this needs the package {module}, which is not installed"


def is_present(module: str) -> bool:
    """Tell whether this copy has a module that may be left out, without importing it."""
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # it is withheld, or its whole package is left out
        return False
