"""The class at a glance, gathered one result at a time."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.judge.report import deciding_checks
from autograder.results import CheckResult, Result
from autograder.staff.batch.rows import Row

BINS = 10
MAX_MISTAKES = 12


@dataclass
class CheckTally:
    question: str
    title: str
    passed: int = 0
    blocked: int = 0


@dataclass
class Mistake:
    submissions: int = 0
    checks: dict[str, None] = field(default_factory=dict)  # in the order met


class Bin(NamedTuple):
    label: str
    students: int


class Overview:
    def __init__(self, rows: list[Row], max_score: float) -> None:
        self.max_score = max_score
        self.totals = [row.total for row in rows if row.total is not None]
        self.submissions = 0
        self.checks: dict[str, CheckTally] = {}
        self._mistakes: dict[str, Mistake] = {}

    def add(self, result: Result) -> None:
        self.submissions += 1
        made = set()
        for question in result.questions:
            for check in deciding_checks(question):
                tally = self.checks.setdefault(check.rule, CheckTally(question.name, check.title))
                tally.passed += check.status == "passed"
                tally.blocked += check.status == "blocked"
                if diagnosis := _diagnosis(check):
                    self._mistakes.setdefault(diagnosis, Mistake()).checks[check.rule] = None
                    made.add(diagnosis)
        for diagnosis in made:
            self._mistakes[diagnosis].submissions += 1

    def mistakes(self) -> list[tuple[str, Mistake]]:
        return sorted(self._mistakes.items(), key=lambda item: -item[1].submissions)[:MAX_MISTAKES]

    def averages(self) -> str:
        if not self.totals:
            return ""
        mean, median = statistics.fmean(self.totals), statistics.median(self.totals)
        return f"mean {mean:.1f}, median {median:.1f}, out of {self.max_score:g}"

    def distribution(self) -> list[Bin]:
        """Count grades by tenths of the maximum, with full marks apart."""
        top = self.max_score or 1
        counts = Counter(int(round(BINS * total / top, 6)) for total in self.totals)
        return [
            Bin(f"{tenth * top / BINS:g}{'+' * (tenth < BINS)}", counts[tenth])
            for tenth in range(BINS + 1)
        ]


def _diagnosis(check: CheckResult) -> str:
    if check.status in ("passed", "blocked"):
        return ""
    if check.hidden:
        return "Passes a public check, and fails the same rule on hidden data."
    if check.not_written:
        return check.message
    # An error's last line names the exception, or gives advice on it.
    return check.cause or (check.message.rpartition("\n")[2] if check.status == "error" else "")
