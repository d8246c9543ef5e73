"""Test assignments before students get them.

The points add up, and the stubs and stored values are current. The solution gets full marks on
several seeds, the stubs get 0, and an answer that returns None still gets a grade. Every variant
gets its expected grade, no two named mistakes look alike, and the release works and leaks nothing.
Each edition's stubs, solution and handout are tested too; -A NAME:EDITION tests its release.
"""

import textwrap
from collections.abc import Iterator
from functools import partial

from autograder.authoring.verify import Requirement, requirements
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.publishing.handout import disagreement
from autograder.staff.publishing.release import Release, find_leaks
from autograder.support.arguments import Parser, add_assignment, positive
from autograder.support.errors import GraderFault, UsageError
from autograder.support.parallel import add_jobs, run_tasks
from autograder.support.progress import progress


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "verify")
    add_assignment(parser, default="all that the course has written or added to")
    add_jobs(parser)
    parser.add_argument("--seeds", type=positive, default=3, help="how many to try (default: 3)")
    parser.add_argument("-k", metavar="TEXT", default="", help="only tests with TEXT in the name")
    options = parser.parse_args(argv)
    assignments = Assignment.load_own(course, options.assignment)
    if not assignments:
        raise UsageError("this course has no assignment or edition of its own; name one with -A")
    if not any(layer.solutions.is_dir() for layer in course.layers):
        raise UsageError(f"{course.root} has no solutions/ to verify against")
    verdicts = []
    for assignment in assignments:
        everything = all_requirements(assignment, options.seeds)
        if due := [(name, test) for name, test in everything if options.k in name]:
            verdicts.append(_verify(assignment, due, options.jobs))
    if not verdicts:
        raise UsageError(f"no test has {options.k!r} in its name")
    return 0 if all(verdicts) else 1


def all_requirements(assignment: Assignment, seeds: int) -> Iterator[Requirement]:
    """Yield what is required of the release and the checks. NAME also tests its other editions."""
    yield "the release leaks nothing", lambda: "\n".join(find_leaks(assignment)) or None
    yield "the handout agrees with the manifest", lambda: disagreement(assignment)
    yield "the download starts, grades and runs its demos", lambda: Release(assignment).why_broken()
    yield from requirements(assignment, seeds)
    for other in assignment.editions() if assignment.label == assignment.name else ():
        if other.label != assignment.label:
            edition = f"edition {other.manifest.edition}"
            yield f"{edition}: the handout agrees with the manifest", partial(disagreement, other)
            for name, test in requirements(other, seeds):
                yield f"{edition}: {name}", test


def _verify(assignment: Assignment, due: list[Requirement], jobs: int) -> bool:
    problems = {}
    with progress(f"Verifying {assignment.label}", len(due)) as advance:
        for requirement, problem in run_tasks(_problem, due, jobs=jobs, threads=True):
            if problem:
                problems[requirement] = problem
            advance()
    for requirement in sorted(problems, key=due.index):
        story = textwrap.indent(problems[requirement], "    ")
        print(f"FAILED {assignment.label}: {requirement[0]}\n{story}")
    passed = len(due) - len(problems)
    print(f"{assignment.label}: {passed} passed, {len(problems)} failed", flush=True)
    return not problems


def _problem(requirement: Requirement) -> str | None:
    try:
        return requirement[1]()
    except (GraderFault, UsageError) as error:
        return str(error)
