"""Build the zip to upload as a Gradescope autograder. Keep it private: it has the hidden checks."""

from typing import get_args

from autograder.arguments import Parser, add_assignment, positive
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import UsageError
from autograder.staff.gradescope.build import autograder_files
from autograder.staff.gradescope.settings import RESERVED_MB, Settings, Visibility
from autograder.staff.publishing.bundle import write_zip, zip_path
from autograder.staff.publishing.release import find_leaks

MIN_WORKER_MB = 64


def main(argv: list[str], course: Course) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.memory < RESERVED_MB + MIN_WORKER_MB:
        parser.error(f"--memory must be at least {RESERVED_MB + MIN_WORKER_MB}")
    assignment = Assignment.load(course, options.assignment)
    if assignment.manifest.has_hidden_checks and not assignment.hidden_checks_present:
        raise UsageError(f"the hidden checks are missing from {assignment.hidden}")
    if leaks := find_leaks(assignment):  # student code can read the library that is released
        raise UsageError(f"students could read what they should not: {leaks[0]}")
    settings = Settings(
        assignment=assignment.name,
        hidden_results=options.hidden_results,
        memory_mb=options.memory,
        minutes=options.minutes,
    )
    write_zip(options.out, autograder_files(assignment, settings))
    print(
        f"Wrote {options.out}. On Gradescope, give the autograder {assignment.manifest.points:g}"
        f" points, and at least {settings.memory_mb} MB and {settings.minutes} minutes."
    )
    return 0


def _parser() -> Parser:
    parser, usual = Parser(__doc__, "gradescope"), Settings(assignment="")
    add_assignment(parser)
    parser.add_argument("--out", type=zip_path, required=True, metavar="ZIP", help="the autograder")
    parser.add_argument(
        "--hidden-results",
        choices=get_args(Visibility),
        default=usual.hidden_results,
        help="when students see which hidden checks failed, and their total (default: %(default)s)",
    )
    parser.add_argument(
        "--memory",
        type=positive,
        default=usual.memory_mb,
        metavar="MB",
        help="the container's memory, as set on Gradescope (default: %(default)s)",
    )
    parser.add_argument(
        "--minutes",
        type=positive,
        default=usual.minutes,
        metavar="N",
        help="the autograder's timeout, as set on Gradescope (default: %(default)s)",
    )
    return parser
