"""The flags that mean the same in every lab."""

from pathlib import Path

from autograder.arguments import Parser, add_code, add_seed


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
