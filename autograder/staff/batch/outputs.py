"""Writing a run's files. Results are read back one at a time, so a large class costs no memory."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from zipfile import ZipFile

import msgspec

from autograder.assignment import Assignment
from autograder.files import as_text, to_csv
from autograder.judge.pages import render_page
from autograder.results import Result, to_json
from autograder.staff.batch.feedback import Feedback
from autograder.staff.batch.folder import OutFolder
from autograder.staff.batch.overview import Overview
from autograder.staff.batch.rows import Row, Work
from autograder.staff.batch.store import Store

GRADES = "grades.csv"
REPORT = "report.html"
GRADEBOOK = "gradebook-import.csv"
REUPLOAD = "canvas-feedback.zip"

_DETAILS = "<!-- details -->"  # the place in class.html for class_student.html


class Outputs:
    def __init__(self, out: OutFolder, assignment: Assignment, rows: list[Row], store: Store):
        self._out, self._assignment, self._rows, self._store = out, assignment, rows, store
        self._stems = dict(zip(rows, _file_stems(rows), strict=True))

    def write(self, warnings: list[str]) -> None:
        overview = Overview(self._rows, self._assignment.manifest.points)
        self._write_students(overview)
        self._write_grades()
        self._write_report(overview, warnings)

    def _write_students(self, overview: Overview) -> None:
        counted: set[Work] = set()
        on_canvas = {row for row in self._rows if row.work and row.work.upload.layout == "Canvas"}
        with ExitStack() as stack:
            if on_canvas:
                file = stack.enter_context(self._out.open(REUPLOAD))
                archive = stack.enter_context(ZipFile(file, "w"))
            for row, stem in self._stems.items():
                result = self._result(row)
                self._out.write(f"results/{stem}.json", self._record(row, result))
                if result and row.counted and row.counted not in counted:
                    counted.add(row.counted)
                    overview.add(result)
                if row.counted is None and row.total is None:
                    continue
                feedback = Feedback(row, result, self._assignment)
                self._out.write(f"feedback/{stem}.txt", feedback.text())
                self._out.write(f"feedback/{stem}.html", feedback.page())
                if row in on_canvas and not feedback.add_for_canvas(archive):
                    row.attention.append(f"Not in {REUPLOAD}: no .py, .txt or .zip was uploaded.")

    def _record(self, row: Row, result: Result | None) -> bytes:
        """The grader's own result, as `--json` writes it, with the student's grade beside it."""
        ungraded = {"format": 1, "assignment": self._assignment.name, "score": None}
        record = msgspec.to_builtins(result.for_student()) if result else ungraded
        grade = {"status": row.status, "late": row.late, "penalty": row.penalty, "total": row.total}
        who = {"student": row.name, "id": row.person.id}
        return to_json(who | grade | record)

    def _write_grades(self) -> None:
        manifest = self._assignment.manifest
        questions = [question.name for question in manifest.questions]
        totals = ["raw", "penalty", "total", "max"]
        lines = [["student", "id", *questions, *totals, "late", "days_late", "status", "attention"]]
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
                    as_text(" ".join(row.attention)),
                ]
            )
        self._out.write(GRADES, to_csv(lines))

    def _write_report(self, overview: Overview, warnings: list[str]) -> None:
        manifest = self._assignment.manifest
        page = render_page(
            "class.html",
            manifest=manifest,
            overview=overview,
            warnings=warnings,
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
        work = row.counted
        return self._store.load(work.key) if work and work.scores is not None else None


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
            stem = f"{base}-{(repeat := repeat + 1)}"
        taken.add(stem.casefold())
        yield stem
