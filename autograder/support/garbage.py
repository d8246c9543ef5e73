"""Tuning Python's garbage collector."""

import gc


def collect_garbage_rarely() -> None:
    """A large table or class has very many objects, and a full collection goes through them all."""
    gc.set_threshold(100_000)
