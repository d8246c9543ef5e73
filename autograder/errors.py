"""How a command fails through no fault of the graded code, as when a module is left out."""

import sys
from collections.abc import Collection, Sequence
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

# One module a line. Only a copy that is made for students has this file.
LIST = Path(__file__).with_name("withheld.txt")


class UsageError(ValueError):
    """Something that the user typed or saved is wrong. The message says how, in one line."""


class GraderFault(Exception):
    """The grader itself failed, so there is no grade: this must never become a student's zero."""


class HiddenFault(GraderFault):
    """The fault lies in a hidden check, so only the staff may read about it."""


def choose(kind: str, name: str, choices: Collection[str]) -> str:
    """Return the choice that `name` spells, in any letter case, or refuse with the valid ones."""
    if name in choices:
        return name
    for choice in choices:
        if choice.casefold() == name.casefold():
            return choice
    raise UsageError(f"unknown {kind} {name!r}; choose from: {', '.join(choices)}")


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
    if LIST.is_file() and LIST.parents[1].joinpath(module.partition(".")[0]).is_dir():
        return f"this download leaves out {module}; staff have it in the course's repository"
    return f"this needs the package {module}, which is not installed"


def is_present(module: str) -> bool:
    """Tell whether this copy has a module that may be left out, without importing it."""
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # it is withheld, or its whole package is left out
        return False
