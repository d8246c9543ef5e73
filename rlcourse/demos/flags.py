"""The kinds of value that the demos' flags take, and how every run is set up."""

import math
import random
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

LARGEST = 1_000_000  # clocks and alarms refuse much more


def add_option(
    parser: ArgumentParser, flags: str, metavar: str, default: Any, purpose: str, kind: Any = str
) -> None:
    purpose += "" if default is None else f" (default: {default})"
    parser.add_argument(*flags.split(), metavar=metavar, default=default, help=purpose, type=kind)


def add_switch(parser: ArgumentParser, flags: str, purpose: str) -> None:
    parser.add_argument(*flags.split(), action="store_true", help=purpose)


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number of 0 or more, not {text!r}")
    return int(text)


def between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise ArgumentTypeError(f"expected a number from {low} to {high}, not {text!r}")
        return value

    return number


rate = between(0, 1)
above_zero = between(0.001, LARGEST)


def seed_everything(seed: int | None) -> None:
    """Make a run repeatable. Call it once the student's file is loaded."""
    if seed is None:
        return
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):  # only if that file has imported it
        numpy.random.seed(seed % 2**32)
