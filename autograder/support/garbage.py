"""Tuning Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_FOR_A_COLLECTION = 100_000  # Python's own figure is 700 or 2,000


def collect_garbage_rarely() -> None:
    """Grading and training make many objects and few cycles, so to search often is wasted time."""
    gc.set_threshold(OBJECTS_FOR_A_COLLECTION)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Collect garbage rarely, only for the length of the block."""
    thresholds = gc.get_threshold()
    collect_garbage_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
