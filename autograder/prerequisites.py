"""How a check says which other checks it builds on."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pytest

MARK = "needs"


def needs(*checks: str, after: Iterable[str] = ()) -> "pytest.MarkDecorator":
    """Decorate a check with its prerequisites. As `pytestmark`, they hold for a whole file.

    If one of `checks` fails, this check can say nothing, and it is blocked. Those in `after` only
    run first, so that the `passed` fixture can tell how they went. One that the manifest does not
    list above this check has cost no points yet, so it counts as passed.
    """
    import pytest

    mark: pytest.MarkDecorator = getattr(pytest.mark, MARK)
    return mark(needs=checks, after=tuple(after))


class Prerequisites(NamedTuple):
    needs: list[str]  # must pass first
    after: list[str]  # must run first
    declared: list[str]  # all that `after` names, whether or not it runs first


def with_prerequisites(rules: set[str], prerequisites: Mapping[str, Prerequisites]) -> list[str]:
    """Return these rules and all that must run before them, in running order."""
    wanted = set(rules)
    for rule in reversed(list(prerequisites)):
        if rule in wanted:
            wanted.update(prerequisites[rule].needs, prerequisites[rule].after)
    return [rule for rule in prerequisites if rule in wanted]
