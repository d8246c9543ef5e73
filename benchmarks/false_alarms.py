"""How often one attempt at each training check fails for a correct Q-learning solution.

A check fails only if all its attempts do, so its false-alarm rate is that rate to their number.
"""

import random
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from scipy.stats import binomtest

from autograder.arguments import Parser, positive
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.failures import Failure
from autograder.sandbox.pool import open_pool
from autograder.student import Student
from autograder.variants import read_variants

CONFIDENCE = 0.999


def attempts(student: Student, rng: random.Random) -> dict[str, Callable[[], None]]:
    """Return one attempt at each training check, on the public and on the hidden data."""
    learners, practice, q2, q3 = map(import_module, ("learners", "practice", "test_q2", "test_q3"))
    tabular = learners.Learners(student, "QLearningAgent")
    approximate = learners.Learners(student, "ApproximateQAgent")
    found = {"crawler": lambda: q3.expect_walking(tabular)}
    for kind, module in (("public", "conftest"), ("hidden", "test_hidden")):
        data = import_module(module)
        grid = data.grid.__wrapped__(*[rng] * (kind == "hidden"))
        tiny, roomy = data.tiny_maze.__wrapped__(), data.open_maze.__wrapped__()
        found |= {
            f"gridworld, {kind}": lambda g=grid: q2.expect_value_iteration(tabular, g),
            f"identity, {kind}": lambda m=tiny: practice.expect_identity_wins(approximate, m, rng),
            f"simple, {kind}": lambda m=roomy: practice.expect_simple_wins(approximate, m, rng),
        }
    return found


def count_failures(assignment: Assignment, code: Path, runs: int) -> dict[str, int]:
    failures: dict[str, int] = {}
    with open_pool(assignment, code, fork=sys.platform == "linux", run_as=None) as pool:
        for seed in range(runs):
            pool.seconds_left = 600
            with pool.worker(seconds=600) as line:
                student = Student(line.ask, {}, assignment.harness.name)
                student.seed(seed)
                for name, attempt in attempts(student, random.Random(-seed)).items():
                    failures.setdefault(name, 0)
                    try:
                        attempt()
                    except Failure:
                        failures[name] += 1
    return failures


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--runs", type=positive, default=500)
    parser.add_argument("--variant", help="measure the variant of this name, not the solution")
    options = parser.parse_args()
    assignment = Assignment.load(Course(Path(__file__).resolve().parents[1]), "qlearning")
    sys.path += [str(assignment.public), str(assignment.hidden)]
    with TemporaryDirectory() as folder:
        code = assignment.course.solutions
        if options.variant:
            variants, code = read_variants(assignment), Path(folder)
            by_name = {v.name: v for v in (*variants.wrong, *variants.correct)}
            by_name[options.variant].write(assignment, code)
        failures = count_failures(assignment, code, options.runs)

    tries = import_module("practice").ATTEMPTS
    print(f"{'check':<20}{'failed':>12}{'rate at most':>14}{f'all {tries} fail':>12}")
    for name, failed in failures.items():
        bound = binomtest(failed, options.runs, alternative="less").proportion_ci(CONFIDENCE).high
        print(f"{name:<20}{f'{failed}/{options.runs}':>12}{bound:>14.3f}{bound**tries:>12.0e}")


if __name__ == "__main__":
    main()
