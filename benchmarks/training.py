"""How often one try at each training check fails with the right solution.

A check fails only if all its tries do, so its false-alarm rate is that rate to their number.
"""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from msgspec import structs
from scipy.stats import binomtest

from autograder.failures import Failure
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.manifest import Manifest
from autograder.support.arguments import Parser, add_assignment, positive
from rlcourse.checks import training

ROOT = Path(__file__).resolve().parents[1]
TRAINED = ("qlearning", "reinforcement", "policy", "bellman", "maze")
CONFIDENCE = 0.999
TRIES_FOR_A_SEED = 50
HOUR = 3600


def running_check() -> str:
    file, _, function = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)").partition("::")
    hidden = file.startswith("hidden/") or file.endswith(" again")
    return function.removeprefix("test_") + (", hidden" if hidden else "")


def count_tries(assignment: Assignment, seeds: int) -> dict[str, Counter[str]]:
    """Grade the solution, but let each training check make many tries, and count how they end."""
    endings: dict[str, Counter[str]] = {}

    def try_often(attempt: Callable[[], None]) -> None:
        counts = endings.setdefault(running_check(), Counter())
        for _ in range(TRIES_FOR_A_SEED):
            try:
                attempt()
                counts["passed"] += 1
            except Failure:
                counts["failed"] += 1

    limits = structs.replace(assignment.manifest.limits, total_seconds=HOUR)
    assignment = replace(assignment, manifest=structs.replace(assignment.manifest, limits=limits))
    with (
        patch.object(training, "best_of_several", try_often),
        patch.object(Manifest, "seconds_for", return_value=HOUR),
    ):
        for seed in range(1, seeds + 1):
            grade(Job(assignment, assignment.solutions, seed=seed))
    return endings


def main() -> None:
    parser = Parser(__doc__)
    add_assignment(parser, default="all that train")
    parser.add_argument(
        "--seeds", type=positive, default=6, help=f"{TRIES_FOR_A_SEED} tries each (default: 6)"
    )
    options = parser.parse_args()
    print(f"| Check | Failed | Rate, at most | All {training.ATTEMPTS} fail, at most |")
    print("|---|---|---|---|")
    for name in [options.assignment] if options.assignment else TRAINED:
        assignment = Assignment.load(Course(ROOT), name)
        for check, counts in count_tries(assignment, options.seeds).items():
            failed, tries = counts["failed"], counts.total()
            rate = binomtest(failed, tries, alternative="less").proportion_ci(CONFIDENCE).high
            figures = f"{failed} of {tries} | {rate:.3f} | {rate**training.ATTEMPTS:.0e}"
            print(f"| {name}: {check} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
