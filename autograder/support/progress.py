"""Showing how far long work has come, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(title: str, total: int | None, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yield a function to call after each step, or with a number of steps.

    A terminal shows a bar, and a log gets lines.
    """
    if not sys.stderr.isatty():
        yield _Lines(title, total, done).advance
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # output for a file or a pipe must stay there
    ) as bar:
        yield partial(bar.advance, bar.add_task(title, total=total, completed=done))


class _Lines:
    def __init__(self, title: str, total: int | None, done: int) -> None:
        self._title, self._total, self._done = title, total, done
        self._last_shown = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if time.monotonic() - self._last_shown >= SECONDS_BETWEEN_LINES:
            self._last_shown = time.monotonic()
            out_of = f" of {self._total}" if self._total else ""
            print(f"{self._title}: {self._done}{out_of} done", file=sys.stderr, flush=True)
