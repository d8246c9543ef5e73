"""Grade the solution and every correct variant on new random data, and count the lost points.

Exit status: 1 if right code lost a point.
"""

import sys
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.variants import Variant, failures, read_variants
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.support.arguments import Parser, add_assignment, positive
from autograder.support.parallel import add_jobs, run_tasks

ROOT = Path(__file__).resolve().parents[1]
SOLUTION = Variant(name="the solution", edits=[])


def lost_checks(label: str, task: tuple[Variant, int]) -> str:
    variant, seed = task
    assignment = Assignment.load(Course(ROOT), label)
    questions = variant.questions(assignment.manifest) if variant.edits else ()
    with TemporaryDirectory() as folder:
        variant.write(assignment, Path(folder))
        return failures(grade(Job(assignment, Path(folder), questions, seed=seed)))


def main() -> int:
    parser = Parser(__doc__)
    add_assignment(parser, default="all of them")
    add_jobs(parser)
    parser.add_argument("--seeds", type=positive, default=5, help="for each (default: 5)")
    parser.add_argument("--first", type=positive, default=100, help="the first seed (default: 100)")
    options = parser.parse_args()
    seeds, status = range(options.first, options.first + options.seeds), 0
    for assignment in Assignment.load_all(Course(ROOT), options.assignment):
        right = [SOLUTION, *read_variants(assignment).correct]
        # Each grade has a seed of its own, so that they try as much different data as they can.
        tasks = [(v, seed * 1000 + n) for (n, v), seed in product(enumerate(right), seeds)]
        graded = run_tasks(partial(lost_checks, assignment.label), tasks, jobs=options.jobs)
        alarms = [(variant, seed, lost) for (variant, seed), lost in graded if lost]
        for variant, seed, lost in alarms:
            print(f"  {variant.name}, seed {seed}, fails {lost}")
            status = 1
        figures = f"{len(alarms)} of {len(tasks)} grades of {len(right)} right solutions"
        print(f"{assignment.name}: {figures} lost a point", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
