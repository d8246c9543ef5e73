"""Writing a run's files. Results are read one at a time, so a large class needs little memory."""

import os
import re
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple
from zipfile import ZipFile

import msgspec

from autograder.assignment import Assignment
from autograder.files import as_text, to_csv
from autograder.judge.pages import render_page
from autograder.judge.report import deciding_checks
from autograder.results import CheckResult, Result, to_json
from autograder.staff.batch.feedback import Feedback
from autograder.staff.batch.folder import OutFolder
from autograder.staff.batch.grading import Store
from autograder.staff.batch.history import Change
from autograder.staff.batch.rows import Row, Work

GRADES = "grades.csv"
CHANGES = "changes.csv"
REPORT = "report.html"
GRADEBOOK = "gradebook-import.csv"
REUPLOAD = "canvas-feedback.zip"

_DETAILS = "<!-- details -->"  # the place in class.html for class_student.html

BINS = 10
MAX_MISTAKES = 12


@dataclass
class PassRate:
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
    """The statistics in the staff's report, gathered one result at a time."""

    def __init__(self, rows: list[Row], max_score: float) -> None:
        self.max_score = max_score
        self.totals = [row.total for row in rows if row.total is not None]
        self.submissions = 0
        self.checks: dict[str, PassRate] = {}
        self._mistakes: dict[str, Mistake] = {}

    def add(self, result: Result) -> None:
        self.submissions += 1
        made = set()
        for question in result.questions:
            for check in deciding_checks(question):
                rate = self.checks.setdefault(check.rule, PassRate(question.name, check.title))
                rate.passed += check.status == "passed"
                rate.blocked += check.status == "blocked"
                diagnosis = _diagnosis(check)
                if diagnosis:
                    self._mistakes.setdefault(diagnosis, Mistake()).checks[check.rule] = None
                    made.add(diagnosis)
        for diagnosis in made:
            self._mistakes[diagnosis].submissions += 1

    def mistakes(self) -> list[tuple[str, Mistake]]:
        """Return the most common diagnoses, the most frequent first."""
        return sorted(self._mistakes.items(), key=lambda item: -item[1].submissions)[:MAX_MISTAKES]

    def averages(self) -> str:
        if not self.totals:
            return ""
        mean, median = statistics.fmean(self.totals), statistics.median(self.totals)
        return f"mean {mean:.1f}, median {median:.1f}, out of {self.max_score:g}"

    def distribution(self) -> list[Bin]:
        """Count grades by tenths of the maximum, with a separate bin for full marks."""
        top = self.max_score or 1
        counts = Counter(min(int(round(BINS * total / top, 6)), BINS) for total in self.totals)
        bins = [Bin(f"{tenth * top / BINS:g}+", counts[tenth]) for tenth in range(BINS)]
        return [*bins, Bin(f"{top:g}", counts[BINS])]


class Outputs:
    """The files that describe the class: grades, feedback and the staff's report."""

    def __init__(self, out: OutFolder, assignment: Assignment, rows: list[Row], store: Store):
        self._out, self._assignment, self._rows, self._store = out, assignment, rows, store
        self._stems = dict(zip(rows, _file_stems(rows), strict=True))

    def write(self, warnings: list[str], changes: list[Change]) -> None:
        """Write all the files. Anything more that the staff must know is added to `warnings`."""
        overview = Overview(self._rows, self._assignment.manifest.points)
        left_out = self._write_students(overview)
        if left_out:
            warnings.append(
                f"Not in {REUPLOAD}, because they uploaded no .py, .txt or .zip file to Canvas:"
                f" {'; '.join(str(row.person) for row in left_out)}."
                " Send them their files from feedback/."
            )
        self._write_grades()
        self._write_report(overview, warnings, changes)

    def write_changes(self, changes: list[Change]) -> None:
        lines = [map(as_text, msgspec.structs.astuple(change)) for change in changes]
        self._out.write(CHANGES, to_csv([Change.__struct_fields__, *map(list, lines)]))

    def _write_students(self, overview: Overview) -> list[Row]:
        """Write results and feedback. Return the students whom Canvas's re-upload cannot reach."""
        counted: set[Work | None] = set()
        sent: set[Work | None] = set()  # Canvas shows a group's file to every member
        left_out = []
        with ExitStack() as stack:
            archive = None
            if any(map(_is_on_canvas, self._rows)):
                file = stack.enter_context(self._out.open(REUPLOAD))
                archive = stack.enter_context(ZipFile(file, "w"))
            for row, stem in self._stems.items():
                result = self._result(row)
                self._out.write(f"results/{stem}.json", self._record(row, result))
                if result and row.graded_work not in counted:
                    counted.add(row.graded_work)
                    overview.add(result)
                if row.graded_work is None and row.total is None:
                    continue
                feedback = Feedback(row, result, self._assignment)
                self._out.write(f"feedback/{stem}.txt", feedback.text())
                self._out.write(f"feedback/{stem}.html", feedback.page())
                if archive is None or row.held or row.work in sent:
                    continue
                if _is_on_canvas(row) and feedback.add_for_canvas(archive):
                    sent.add(row.work)
                else:
                    left_out.append(row)
                    row.notes.append(f"Not in {REUPLOAD}.")
        return left_out

    def _record(self, row: Row, result: Result | None) -> bytes:
        """The grader's own result, as `--json` writes it, with the student's grade beside it."""
        ungraded = {"format": 1, "assignment": self._assignment.name, "score": None}
        record = msgspec.to_builtins(result.for_student()) if result else ungraded
        grade = {"status": row.status, "late": row.late, "penalty": row.penalty, "total": row.total}
        grade |= {"adjustment": row.adjustment, "held": row.held}
        who = {"student": row.name, "id": row.person.id}
        return to_json(who | grade | record)

    def _write_grades(self) -> None:
        manifest = self._assignment.manifest
        questions = [question.name for question in manifest.questions]
        totals = ["raw", "penalty", "total", "max"]
        rest = ["late", "days_late", "status", "attention", "held", "adjustment"]
        lines = [["student", "id", *questions, *totals, *rest]]
        for row in self._rows:
            scores = [(row.scores or {}).get(name) for name in questions]
            penalty = None if row.total is None else row.penalty
            lines.append(
                [
                    *map(as_text, [row.name, row.person.id]),
                    *map(_cell, [*scores, row.raw, penalty, row.total, manifest.points]),
                    "yes" if row.late else "no",
                    _cell(row.days_late),
                    row.status,
                    as_text(row.attention),
                    "yes" if row.held else "no",
                    _cell(None if row.total is None else row.adjustment),
                ]
            )
        self._out.write(GRADES, to_csv(lines))

    def _write_report(self, overview: Overview, warnings: list[str], changes: list[Change]) -> None:
        manifest = self._assignment.manifest
        page = render_page(
            "class.html",
            manifest=manifest,
            overview=overview,
            warnings=warnings,
            changes=changes,
            rows=self._rows,
            anchors=self._stems,
        )
        top, bottom = page.split(_DETAILS)
        with self._out.open(REPORT) as file:
            file.write(top.encode(errors="replace"))
            for row, stem in self._stems.items():
                values = {"row": row, "anchor": stem, "result": self._result(row)}
                detail = render_page("class_student.html", manifest=manifest, **values)
                file.write(detail.encode(errors="replace"))
            file.write(bottom.encode())

    def _result(self, row: Row) -> Result | None:
        work = row.graded_work
        return self._store.load(work.key) if work and work.scores is not None else None


def _is_on_canvas(row: Row) -> bool:
    return row.work is not None and row.work.upload.layout == "Canvas"


def _cell(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def _file_stems(rows: list[Row]) -> Iterator[str]:
    """Name each student's files so that no two clash, even where letter case is ignored."""
    taken = set()
    for row in rows:
        name = f"{row.name[:40]} {row.person.id[:12]}"
        storable = os.fsdecode(name.encode(sys.getfilesystemencoding(), "replace"))
        stem = base = re.sub(r"[^\w-]+", "_", storable).strip("_-") or "student"
        repeat = 1
        while stem.casefold() in taken:
            repeat += 1
            stem = f"{base}-{repeat}"
        taken.add(stem.casefold())
        yield stem


def _diagnosis(check: CheckResult) -> str:
    if check.status in ("passed", "blocked"):
        return ""
    if check.hidden:
        return "Passes a public check, and fails the same rule on hidden data."
    if check.not_written:
        return check.message
    # An error's last line names the exception, or gives advice on it.
    return check.cause or (check.message.rpartition("\n")[2] if check.status == "error" else "")
