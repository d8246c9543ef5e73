"""A progress bar for long work. Only a terminal shows it, and only a terminal pays for it."""

import sys
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

Item = TypeVar("Item")

PATIENCE = 0.5  # seconds of work before a bar is worth drawing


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

    from rich.console import Console
    from rich.progress import Progress

    # Output that goes to a file or a pipe must stay there, not move above the bar.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(description, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
