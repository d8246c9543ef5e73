"""A progress bar for long work. Only a terminal shows it, and only a terminal pays for it."""

import sys
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

from autograder.support.progress import progress

Item = TypeVar("Item")

PATIENCE = 1.0  # seconds of work before a bar is worth drawing
_MOVES_EVERY = 0.1  # seconds; moving the bar takes longer than a step of the crawler


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a bar on standard error while the loop over them is running.

    Give `total` if the items have no length. What the loop prints appears above the bar.
    """
    if sys.stderr.isatty():
        return _with_bar(iter(items), description, total or length_hint(items) or None)
    return iter(items)


def _with_bar(items: Iterator[Item], description: str, total: int | None) -> Iterator[Item]:
    show_at = time.monotonic() + PATIENCE
    done = 0
    for item in items:
        yield item
        done += 1
        if time.monotonic() > show_at:
            break
    else:
        return

    with progress(description, total, done) as advance:
        unshown = 0
        for item in items:
            yield item
            unshown += 1
            if time.monotonic() > show_at:
                advance(unshown)
                unshown, show_at = 0, time.monotonic() + _MOVES_EVERY
