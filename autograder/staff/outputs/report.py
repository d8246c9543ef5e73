"""report.html, for the staff: the class's statistics, and each student's failures and code."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.model.points import show_points
from autograder.model.results import Result
from autograder.reports.text import deciding_checks
from autograder.staff.folder.changes import Change
from autograder.staff.folder.reading import Folder
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.mistakes import losses
from autograder.staff.intake.works import Work
from autograder.staff.outputs.html import inline_script, render
from autograder.staff.outputs.listing import (
    by_mistake,
    is_routine,
    list_entry,
    other_files,
    read_document,
    urgency,
)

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

    def __init__(self, folder: Folder, stems: Mapping[Grade, str]) -> None:
        self._folder, self._stems, self._manifest = folder, stems, folder.facts.manifest
        self.totals = [grade.total for grade in stems if grade.total is not None]
        self.submissions: set[Work] = set()
        self.checks: dict[str, PassRate] = {}

    def count(self, grade: Grade, result: Result) -> None:
        """Count a result towards the pass rates, once for all who share it."""
        part = grade.hand_in.graded
        if part is None or part.work in self.submissions:
            return
        self.submissions.add(part.work)
        for question in result.questions:
            for check in deciding_checks(question):
                rate = self.checks.setdefault(check.rule, PassRate(question.name, check.title))
                rate.passed += check.status == "passed"
                rate.blocked += check.status == "blocked"

    def parts(self, warnings: list[str], changes: Sequence[Change]) -> Iterator[str]:
        """Yield the page, one student at a time."""
        needy = sorted((grade for grade in self._stems if grade.open_flags), key=urgency)
        page = render(
            "report.html",
            manifest=self._manifest,
            overview=self,
            mistakes=list(by_mistake(self._stems).items())[:MAX_MISTAKES],
            mistake_texts=self._folder.facts.mistakes,
            needy=[each for each in needy if not is_routine(each)],
            routine=list(filter(is_routine, needy)),
            warnings=warnings,
            changes=changes,
            stems=self._stems,
            scripts=[inline_script("finder.js"), inline_script("report.js")],
        )
        top, bottom = page.split(_DETAILS)
        yield top
        store = self._folder.store
        for grade, stem in self._stems.items():
            result = self._folder.result(grade.outcome.key)
            yield render(
                "report_student.html",
                manifest=self._manifest,
                grade=grade,
                stem=stem,
                entry=list_entry(grade, stem, self._folder.facts),
                losses=losses(result) if result else [],
                documents=[read_document(file, store) for file in grade.hand_in.files().values()],
                others=other_files(grade),
            )
        yield bottom

    def averages(self) -> str:
        mean, median = statistics.fmean(self.totals), statistics.median(self.totals)
        return f"mean {mean:.1f}, median {median:.1f}, out of {show_points(self._manifest.points)}"

    def distribution(self) -> list[Bin]:
        """Count grades by tenths of the maximum, with a separate bin for full marks."""
        top = self._manifest.points or 1
        counts = Counter(min(int(round(BINS * total / top, 6)), BINS) for total in self.totals)
        bins = [Bin(f"{show_points(tenth * top / BINS)}+", counts[tenth]) for tenth in range(BINS)]
        return [*bins, Bin(show_points(top), counts[BINS])]
