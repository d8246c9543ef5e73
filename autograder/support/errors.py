"""How a command fails through no fault of the graded code."""

from collections.abc import Collection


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
