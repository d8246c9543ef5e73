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
            prog=command_line(command) if command else program_name(),
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


class _StoreOnce(argparse.Action):
    """Refuses a repeated option, of which argparse would keep only the last."""

    def __call__(
        self, parser: object, options: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(options, self.dest) is not None:
            raise argparse.ArgumentError(self, "give it once, and run the command once for each")
        setattr(options, self.dest, value)


def program_name() -> str:
    """Return what the user typed to start this program."""
    name = Path(sys.argv[0]).name
    return f"python {name}" if name.endswith(".py") else name


def command_line(command: str) -> str:
    """Return what the user would type for a command: `python grader.py new`, or `rlcourse new`."""
    return f"{program_name().removesuffix(' grade')} {command}"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def add_assignment(parser: Parser, default: str = "the course's first") -> None:
    parser.add_argument(
        "-A",
        "--assignment",
        action=_StoreOnce,
        metavar="NAME",
        help=f"the assignment (default: {default})",
    )


def add_jobs(parser: Parser) -> None:
    from loky import cpu_count  # it knows of taskset and of a container's quota

    parser.add_argument(
        "--jobs",
        type=positive,
        default=cpu_count(),
        metavar="N",
        help="how many to run at once (default: one for each core that we may use: %(default)s)",
    )


def add_code(parser: Parser) -> None:
    parser.add_argument(
        "--code",
        "--code-directory",
        type=Path,
        metavar="DIR",
        help="the folder with the student's files (default: student/)",
    )


def add_seed(parser: Parser, default: int | None = None) -> None:
    def seed(text: str) -> int:
        if not text.isdecimal() or int(text) >= 2**32:
            raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, not {text!r}")
        return int(text)

    parser.add_argument(
        "--seed", type=seed, default=default, metavar="N", help="the same seed repeats a run"
    )
