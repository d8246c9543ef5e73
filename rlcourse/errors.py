"""How the course refuses bad input."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user typed or saved is wrong. The message says how, in one line."""


def choose(kind: str, name: str, choices: Iterable[str]) -> str:
    """Return the choice that `name` spells, in any letter case, or refuse with the valid ones."""
    known = sorted(set(choices), key=str.casefold)
    if name in known:
        return name
    for choice in known:
        if choice.casefold() == name.casefold():
            return choice
    raise InputError(f"unknown {kind} {name!r}; choose from: {', '.join(known)}")
