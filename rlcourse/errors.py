"""How the course refuses bad input."""

from collections.abc import Iterable

from autograder import errors


class InputError(ValueError):
    """Something the user typed or saved is wrong. The message says how, in one line."""


def choose(kind: str, name: str, choices: Iterable[str]) -> str:
    """Return the choice that `name` spells, or refuse with the valid ones from A to Z."""
    return errors.choose(kind, name, sorted(set(choices), key=str.casefold), InputError)
