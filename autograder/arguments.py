"""The argument parser that every command starts from."""

import argparse
import sys
from pathlib import Path
from typing import NoReturn

from autograder.errors import UsageError


class Parser(argparse.ArgumentParser):
    """A parser that refuses a wrong call in one line."""

    def __init__(self, description: str | None, command: str = "") -> None:
        super().__init__(
            prog=f"{program_name()} {command}".strip(),
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def program_name() -> str:
    """Return what the user typed to start this program."""
    name = Path(sys.argv[0]).name
    return f"python {name}" if name.endswith(".py") else name
