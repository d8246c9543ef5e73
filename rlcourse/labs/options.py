"""The flags that mean the same in every lab."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from autograder.support.arguments import Parser, add_code, add_seed
from autograder.support.errors import UsageError


def lab_parser(name: str, description: str | None) -> Parser:
    parser = Parser(description, name)
    add_code(parser)
    add_seed(parser, default=0)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("out", name),
        metavar="DIR",
        help="where figures and data go (default: %(default)s)",
    )
    return parser


def add_study(parser: Parser, names: Collection[str], purpose: str = "run only this study") -> None:
    parser.add_argument("--study", type=str.lower, choices=names, help=purpose)


def refuse_watching_a_study(options: Namespace) -> None:
    if watching(options) and options.study:
        raise UsageError("--study runs an experiment, so it does not go with --watch or --save")


def watching(options: Namespace) -> Namespace | None:
    """Return the flags if they ask to show one run in place of the experiment."""
    return options if options.watch or options.save or options.display else None
