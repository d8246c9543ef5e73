"""How often one attempt at each training check fails for a correct Q-learning solution.

It covers `qlearning` and `reinforcement`. A check fails only if all its attempts do, so its
false-alarm rate is that rate to their number.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from scipy.stats import binomtest

from autograder.arguments import Parser, positive
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.failures import Failure
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.proxy import Student
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.linear import LinearAgents
from rlcourse.checks.training import ATTEMPTS, expect_best_path, expect_wins

CONFIDENCE = 0.999


def attempts(student: Student, rng: random.Random) -> dict[str, Callable[[], None]]:
    """Return one attempt at each training check, on the public and on the hidden data."""
    tabular = ClassicAgents(student, "qlearningAgents", "QLearningAgent")
    pacman = ClassicAgents(student, "qlearningAgents", "PacmanQAgent")
    approximate = LinearAgents(student, "qlearningAgents", "ApproximateQAgent")
    public, hidden = import_module("conftest"), import_module("test_hidden")
    q3, q4 = import_module("test_q3_crawler_and_bridge"), import_module("test_q4_approximate")
    found = {"crawler": partial(q3.expect_walking, tabular)}
    table_mazes = [import_module(name).pacman_maze for name in ("test_pacman", "test_hidden_maze")]
    for kind, data, grid, table_maze in (
        ("public", public, public.grid.__wrapped__(), table_mazes[0].__wrapped__()),
        ("hidden", hidden, hidden.grid.__wrapped__(rng), table_mazes[1].__wrapped__()),
    ):
        found[f"gridworld, {kind}"] = partial(expect_best_path, tabular, *grid)
        found[f"table, {kind}"] = partial(expect_wins, pacman, table_maze, 400, rng)
        for extractor, maze in (("Identity", data.tiny_maze), ("Simple", data.open_maze)):
            name = f"{extractor}Extractor"
            found[f"{extractor.lower()}, {kind}"] = partial(
                expect_wins, approximate, maze.__wrapped__(), q4.GAMES[name], rng, name
            )
    return found


def count_failures(assignment: Assignment, code: Path, runs: int) -> Counter[str]:
    failures: Counter[str] = Counter()
    with open_pool(Job(assignment, code)) as pool:
        for seed in range(runs):
            pool.seconds_left = 600
            with pool.worker(seconds=600) as worker:
                student = Student(worker.ask, {}, "")
                student.seed(seed)
                for name, attempt in attempts(student, random.Random(-seed)).items():
                    try:
                        attempt()
                        failures[name] += 0
                    except Failure:
                        failures[name] += 1
    return failures


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--runs", type=positive, default=500)
    options = parser.parse_args()
    course = Course(Path(__file__).resolve().parents[1])
    assignment, whole = (Assignment.load(course, name) for name in ("qlearning", "reinforcement"))
    sys.path += map(str, [assignment.public, assignment.hidden, whole.public, whole.hidden])
    failures = count_failures(assignment, assignment.solutions, options.runs)
    print(f"{'check':<20}{'failed':>12}{'rate at most':>14}{f'all {ATTEMPTS} fail':>12}")
    for name, failed in failures.items():
        bound = binomtest(failed, options.runs, alternative="less").proportion_ci(CONFIDENCE).high
        print(f"{name:<20}{f'{failed}/{options.runs}':>12}{bound:>14.3f}{bound**ATTEMPTS:>12.0e}")


if __name__ == "__main__":
    main()
