"""Prove assignments sound, before students meet them.

The points add up, the stubs and stored values are current, the solution gets full marks on several
seeds, the stubs get 0, an answer that returns None still gets a grade, every variant gets its due,
and the release leaks nothing.
"""

import textwrap
from concurrent.futures import ThreadPoolExecutor

from autograder.arguments import Parser, add_assignment, add_jobs, positive
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.soundness import Claim, claims


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "verify")
    add_assignment(parser, default="all of them")
    add_jobs(parser)
    parser.add_argument("--seeds", type=positive, default=3, help="how many to try (default: 3)")
    parser.add_argument("-k", metavar="TEXT", default="", help="only claims with TEXT in the name")
    options = parser.parse_args(argv)
    assignments = Assignment.load_all(course, options.assignment)
    if not course.solutions.is_dir():
        raise UsageError(f"{course.root} has no solutions/ to verify against")
    verdicts = []
    for assignment in assignments:
        if due := [claim for claim in claims(assignment, options.seeds) if options.k in claim[0]]:
            verdicts.append(_verify(assignment, due, options.jobs))
    if not verdicts:
        raise UsageError(f"no claim has {options.k!r} in its name")
    return 0 if all(verdicts) else 1


def _verify(assignment: Assignment, due: list[Claim], jobs: int) -> bool:
    held = 0
    with ThreadPoolExecutor(jobs) as pool:
        for (name, _), objection in zip(due, pool.map(_objection, due), strict=True):
            if objection:
                print(f"FAILED {assignment.name}: {name}\n{textwrap.indent(objection, '    ')}")
            else:
                held += 1
    print(f"{assignment.name}: {held} passed, {len(due) - held} failed", flush=True)
    return held == len(due)


def _objection(claim: Claim) -> str | None:
    try:
        return claim[1]()
    except (GraderFault, UsageError) as error:
        return str(error)
