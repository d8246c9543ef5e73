"""Rerun the hidden failures of the wrong variants in a students' download, and compare the cases.

Most variants fail in public too, which would block the hidden check. Here it runs all the same.

Exit status: 1 if a rerun that feedback would offer shows another case.
"""

import os
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from autograder.authoring.variants import Wrong, read_variants
from autograder.judge.cases import SEED_PREFIX
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.scorecard import Check, Scorecard
from autograder.judge.seeds import with_seed
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.results import CheckResult
from autograder.staff.publishing.release import Release
from autograder.support.arguments import Parser, add_assignment, positive
from autograder.support.bundle import write_folder
from autograder.support.files import one_line
from autograder.support.parallel import add_jobs, run_tasks

ROOT = Path(__file__).resolve().parents[1]
SEED = SEED_PREFIX + "0123456789abcdef" * 2
DIFFERS = "show another case"


def hidden_failure(assignment: Assignment, code: Path, rule: str) -> CheckResult | None:
    """Grade one rule, and return its hidden check if that fails."""
    blocker = Scorecard.blocker

    def unless_its_twin(scorecard: Scorecard, check: Check) -> str | None:
        name = blocker(scorecard, check)
        return None if check.hidden and name == check.rule == rule else name

    with patch.object(Scorecard, "blocker", unless_its_twin):
        result = grade(Job(assignment, code, checks=(rule,)))
    return next((check for check in result.checks() if check.staff_message), None)


def outcome(assignment: Assignment, download: Path, variant: Wrong) -> str:
    with TemporaryDirectory() as folder:
        variant.write(assignment, Path(folder))
        check = hidden_failure(assignment, Path(folder), variant.check)
        if check is None:
            return "have no hidden failure"
        if not check.case:
            return "are offered no rerun"
        options = ["-A", assignment.name, "-t", check.rule, "--case", check.case, "--code", folder]
        done = subprocess.run(
            [sys.executable, "grader.py", *options],
            cwd=download,
            env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            capture_output=True,
            encoding="utf-8",
        )
    if done.returncode == 1 and one_line(check.staff_message) in one_line(done.stdout):
        return "show the same case"
    print(f"  {variant.name}:\n{check.staff_message}\n  At home:\n{done.stdout}{done.stderr}")
    return DIFFERS


def outcomes(assignment: Assignment, variants: list[Wrong], jobs: int) -> Counter[str]:
    with TemporaryDirectory() as folder:
        write_folder(Path(folder, "download"), Release(assignment).files)
        attempt = partial(outcome, with_seed(assignment, SEED), Path(folder, "download"))
        return Counter(found for _, found in run_tasks(attempt, variants, jobs=jobs))


def main() -> int:
    parser = Parser(__doc__)
    add_assignment(parser, default="all of them")
    add_jobs(parser)
    parser.add_argument("--each", type=positive, default=2, help="variants of a rule (default: 2)")
    options, status = parser.parse_args(), 0
    for assignment in Assignment.load_all(Course(ROOT), options.assignment):
        by_rule: dict[str, list[Wrong]] = {}
        for variant in read_variants(assignment).wrong:
            by_rule.setdefault(variant.check, []).append(variant)
        variants = [each for some in by_rule.values() for each in some[: options.each]]
        counts = outcomes(assignment, variants, options.jobs)
        figures = ", ".join(f"{number} {what}" for what, number in counts.most_common())
        print(f"{assignment.name}: of {len(variants)} variants, {figures}", flush=True)
        status |= DIFFERS in counts
    return status


if __name__ == "__main__":
    sys.exit(main())
