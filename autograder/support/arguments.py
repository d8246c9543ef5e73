"""The argument parser that every command starts from."""

import argparse
import os
import re
import shlex
import shutil
import sys
from pathlib import Path, PurePath
from typing import NoReturn

from autograder import __version__
from autograder.support.errors import UsageError

VERSION_LINE = f"rlcourse {__version__}"

# PowerShell splits an unquoted -x.y, -x:y or x,y in two, and zsh expands a leading =.
_NEEDS_NO_QUOTES = re.compile(r"--?\w[\w-]*|-?[\d.]+|[\w./][\w./:=+-]*")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'[$`"!]|\\(\\|$)')


class Parser(argparse.ArgumentParser):
    """A parser that reports a usage error in one line."""

    def __init__(self, description: str | None, command: str = "") -> None:
        super().__init__(
            prog=command_line(command) if command else program_name(),
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self.add_argument("--version", action="version", version=VERSION_LINE)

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
    return pasteable(python_name(), name) if name.endswith(".py") else name


def python_name() -> str:
    """Return a command that starts Python here. A Mac has only python3, and Windows often py."""
    if sys.platform == "win32":
        # Windows has a `python` of its own, which only opens the Store.
        found = shutil.which("python") or "WindowsApps"
        return "py" if "WindowsApps" in found and shutil.which("py") else "python"
    return "python3" if not shutil.which("python") and shutil.which("python3") else "python"


def pasteable(*words: str | PurePath) -> str:
    """Join words into a command that cmd, PowerShell, zsh and bash all read alike.

    No spelling of a word with $ or a quote suits all four, so it is spelt for this system's shells.
    """
    return " ".join(_quoted(w.as_posix() if isinstance(w, PurePath) else w) for w in words)


def _quoted(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    if os.name != "nt" and _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return shlex.quote(word)
    return f'"{word}"'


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


def add_assignments(parser: Parser, meaning: str) -> None:
    parser.add_argument(
        "-A",
        "--assignment",
        action="extend",
        type=lambda names: names.split(","),
        metavar="NAME",
        help=f"{meaning}; repeat this for several (default: the course's first)",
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
