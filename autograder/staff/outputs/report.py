"""report.html, for the staff: the class's statistics, and each student's failures and code."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from autograder.judge.report import deciding_checks
from autograder.manifest import Manifest
from autograder.results import Result
from autograder.staff.folder.store import Store
from autograder.staff.grades.grade import Row, Work
from autograder.staff.grades.mistakes import losses
from autograder.staff.outputs.changes import Change
from autograder.staff.outputs.listing import by_mistake, list_entry, read_document
from autograder.staff.pages import inline_script, render

REPORT = "report.html"
BINS = 10
MAX_MISTAKES = 12

_DETAILS = "<!-- details -->"  # the place in report.html for report_student.html


@dataclass
class PassRate:
    question: str
    title: str
    passed: int = 0
    blocked: int = 0


class Bin(NamedTuple):
    label: str
    students: int


class Report:
    """Its statistics are gathered one result at a time."""

    def __init__(self, manifest: Manifest, stems: Mapping[Row, str], store: Store) -> None:
        self._manifest, self._stems, self._store = manifest, stems, store
        self.totals = [row.total for row in stems if row.total is not None]
        self.submissions: set[Work | None] = set()
        self.checks: dict[str, PassRate] = {}

    def count(self, row: Row, result: Result) -> None:
        """Count a result towards the pass rates, once for all who share it."""
        if row.graded_work in self.submissions:
            return
        self.submissions.add(row.graded_work)
        for question in result.questions:
            for check in deciding_checks(question):
                rate = self.checks.setdefault(check.rule, PassRate(question.name, check.title))
                rate.passed += check.status == "passed"
                rate.blocked += check.status == "blocked"

    def parts(self, warnings: list[str], changes: list[Change]) -> Iterator[str]:
        """Yield the page, one student at a time."""
        page = render(
            "report.html",
            manifest=self._manifest,
            overview=self,
            mistakes=list(by_mistake(self._stems).items())[:MAX_MISTAKES],
            warnings=warnings,
            changes=changes,
            stems=self._stems,
            script=inline_script("finder.js", "report.js"),
        )
        top, bottom = page.split(_DETAILS)
        yield top
        for row, stem in self._stems.items():
            result = self._store.load_result(row.outcome.key)
            yield render(
                "report_student.html",
                manifest=self._manifest,
                row=row,
                stem=stem,
                entry=list_entry(row, stem, self._manifest),
                losses=losses(result) if result else [],
                documents=[read_document(file, self._store) for file in row.files().values()],
            )
        yield bottom

    def averages(self) -> str:
        mean, median = statistics.fmean(self.totals), statistics.median(self.totals)
        return f"mean {mean:.1f}, median {median:.1f}, out of {self._manifest.points:g}"

    def distribution(self) -> list[Bin]:
        """Count grades by tenths of the maximum, with a separate bin for full marks."""
        top = self._manifest.points or 1
        counts = Counter(min(int(round(BINS * total / top, 6)), BINS) for total in self.totals)
        bins = [Bin(f"{tenth * top / BINS:g}+", counts[tenth]) for tenth in range(BINS)]
        return [*bins, Bin(f"{top:g}", counts[BINS])]
