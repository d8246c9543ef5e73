"""Build the zip to upload as a Gradescope autograder. Keep it private: it has the hidden checks."""

import math
from typing import get_args

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.points import show_points
from autograder.staff.class_seed import for_new_class
from autograder.staff.gradescope import RESERVED_MB, Settings, Visibility
from autograder.staff.gradescope.build import autograder_files
from autograder.staff.handed_out import require_as_released
from autograder.staff.publishing.release import find_leaks_in_library
from autograder.support.arguments import Parser, add_assignment, positive
from autograder.support.bundle import write_zip, zip_path
from autograder.support.errors import UsageError

MIN_MEMORY_MB = RESERVED_MB + 64
MAX_MINUTES = 40


def main(argv: list[str], course: Course) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.memory and options.memory < MIN_MEMORY_MB:
        parser.error(f"--memory must be at least {MIN_MEMORY_MB}")
    if options.minutes > MAX_MINUTES:
        parser.error(
            f"--minutes must be at most {MAX_MINUTES}: Gradescope stops then, and records a zero"
        )
    assignment = Assignment.load(course, options.assignment)
    require_as_released(assignment)
    manifest = assignment.manifest
    if manifest.has_hidden_checks and not assignment.hidden_checks_present:
        raise UsageError(f"the hidden checks are missing from {assignment.hidden}")
    if leaks := find_leaks_in_library(assignment):
        raise UsageError(f"students could read what they should not: {leaks[0]}")
    assignment = for_new_class(assignment, print)

    needed_mb = math.ceil(manifest.limits.memory_mb) + RESERVED_MB
    settings = Settings(
        assignment=assignment.name,
        hidden_results=options.hidden_results,
        memory_mb=options.memory or needed_mb,
        minutes=options.minutes,
    )
    write_zip(options.out, autograder_files(assignment, settings))
    print(f"Wrote {options.out}. Use these settings on Gradescope:")
    print(f"  Points: {show_points(manifest.checked_points)}")
    for question in manifest.marked_questions:
        worth = show_points(question.points)
        print(f"  Manual grading: a question {question.title!r}, out of {worth}")
    print("  Base image: Ubuntu 22.04 or later")
    print(f"  Memory: at least {settings.memory_mb} MB")
    print(f"  Timeout: at least {settings.minutes} minutes")
    if settings.memory_mb < needed_mb:
        print(
            "Student code gets less memory there than at home. To make the two equal, set"
            f" limits.memory_mb = {settings.memory_mb - RESERVED_MB} in assignment.toml."
        )
    return 0


def _parser() -> Parser:
    parser = Parser(__doc__, "gradescope")
    add_assignment(parser)
    parser.add_argument("--out", type=zip_path, required=True, metavar="ZIP", help="the autograder")
    parser.add_argument(
        "--hidden-results",
        choices=get_args(Visibility),
        default="hidden",
        help="when students see which hidden checks failed, and their total (default: %(default)s)",
    )
    parser.add_argument(
        "--memory",
        type=positive,
        metavar="MB",
        help=f"the container's memory on Gradescope (default: limits.memory_mb + {RESERVED_MB})",
    )
    parser.add_argument(
        "--minutes",
        type=positive,
        default=10,
        metavar="N",
        help=f"the timeout on Gradescope, at most {MAX_MINUTES} (default: %(default)s)",
    )
    return parser
