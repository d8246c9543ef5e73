"""Rank pairs of submissions by similarity, for a person to judge. No student code is run.

INPUT is what `batch` takes. The solutions are compared too. A high score is a reason to read the
pair. It is not proof of copying.
"""

from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.folder.ended import assignment_of
from autograder.staff.folder.reading import read_record
from autograder.staff.similar.run import PAGE, TABLE, Request, run_similar
from autograder.support.arguments import Parser, add_assignment, positive


def main(argv: list[str], course: Course) -> int:
    options = vars(_parser().parse_args(argv))
    assignment = _assignment(course, options.pop("assignment"), options["out"])
    run_similar(assignment, Request(**options))
    return 0


def _assignment(course: Course, name: str | None, out: Path) -> Assignment:
    """The folder of `batch` tells its assignment and edition, unless -A names another."""
    record = read_record(out)
    if record.assignment and (name or record.assignment).casefold() == record.assignment.casefold():
        return assignment_of(course, out, record.label)
    return Assignment.load(course, name)


def _parser() -> Parser:
    parser = Parser(__doc__, "similar")
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help="the class's submissions")
    add("--out", type=Path, required=True, metavar="DIR", help=f"for {TABLE} and {PAGE}")
    add_assignment(parser)
    add(
        "--earlier",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="an earlier class, or a folder with one solution; may be repeated",
    )
    add(
        "--skeleton",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="more code that was handed out, such as an earlier year's stubs; may be repeated",
    )
    add("--gradebook", type=Path, metavar="CSV", help="an LMS's export, for the students' names")
    add("--roster", type=Path, metavar="CSV", help="a class list, for their names and logins")
    add("--show", type=positive, default=50, metavar="N", help="groups and pairs (default: 50)")
    add(
        "--pairs",
        type=positive,
        default=50_000,
        metavar="N",
        help="pairs in the table (default: 50000)",
    )
    return parser
