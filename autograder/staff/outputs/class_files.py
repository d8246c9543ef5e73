"""Writing a run's files. Results are read one at a time, so a large class needs little memory."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from zipfile import ZipFile

import msgspec

from autograder.assignment import Assignment
from autograder.files import as_number, as_text, to_csv
from autograder.results import Result, to_json
from autograder.staff.folder.store import Store
from autograder.staff.folder.writer import OutFolder
from autograder.staff.grades.grade import Row, Work
from autograder.staff.outputs.changes import Change
from autograder.staff.outputs.feedback import Feedback
from autograder.staff.outputs.report import REPORT, Report

GRADES = "grades.csv"
CHANGES = "changes.csv"
GRADEBOOK = "gradebook-import.csv"
REUPLOAD = "canvas-feedback.zip"
SUBMISSIONS = "submissions"


class Outputs:
    """The files that describe the class: grades, feedback and the staff's report."""

    def __init__(self, out: OutFolder, assignment: Assignment, rows: list[Row], store: Store):
        self._out, self._assignment, self._rows, self._store = out, assignment, rows, store
        self._stems = file_stems(rows)

    def write(self, warnings: list[str], changes: list[Change]) -> None:
        """Write all the files. Anything more that the staff must know is added to `warnings`."""
        self._write_grades()
        report = Report(self._assignment.manifest, self._stems, self._store)
        left_out = self._write_students(report)
        if left_out:
            warnings.append(
                f"Not in {REUPLOAD}, because they uploaded no .py, .txt or .zip file to Canvas:"
                f" {'; '.join(str(row.person) for row in left_out)}."
                " Send them their files from feedback/."
            )
        with self._out.open(REPORT) as file:
            for part in report.parts(warnings, changes):
                file.write(part.encode(errors="replace"))

    def write_changes(self, changes: list[Change]) -> None:
        lines = [map(as_text, msgspec.structs.astuple(change)) for change in changes]
        self._out.write(CHANGES, to_csv([Change.__struct_fields__, *map(list, lines)]))

    def _write_students(self, report: Report) -> list[Row]:
        """Write each student's files. Return those whom Canvas's re-upload cannot reach."""
        sent: set[Work | None] = set()  # Canvas shows a group's file to every member
        left_out = []
        with ExitStack() as stack:
            archive = None
            if any(map(_is_on_canvas, self._rows)):
                file = stack.enter_context(self._out.open(REUPLOAD))
                archive = stack.enter_context(ZipFile(file, "w"))
            for row, stem in self._stems.items():
                result = self._store.load_result(row.outcome.key)
                self._out.write(f"results/{stem}.json", self._record(row, result))
                if result:
                    report.count(row, result)
                for saved in row.files().values():
                    self._out.write(
                        f"{SUBMISSIONS}/{stem}/{saved.name}", self._store.content(saved)
                    )
                if row.graded_work is None and row.total is None:
                    continue
                feedback = Feedback(row, result, self._assignment)
                self._out.write(f"feedback/{stem}.txt", feedback.text)
                self._out.write(f"feedback/{stem}.html", feedback.page())
                if archive is None or row.held or row.status == "unmarked" or row.work in sent:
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
        grade: dict[str, object] = {"status": row.status, "late": row.late, "penalty": row.penalty}
        grade |= {"total": row.total, "adjustment": row.adjustment, "held": row.held}
        if row.answers:
            grade["marks"] = {name: (row.scores or {}).get(name) for name in row.answers}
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
                    *map(as_number, [*scores, row.raw, penalty, row.total, manifest.points]),
                    "yes" if row.late else "no",
                    as_number(row.days_late),
                    row.status,
                    as_text(row.attention),
                    "yes" if row.held else "no",
                    as_number(None if row.total is None else row.adjustment),
                ]
            )
        self._out.write(GRADES, to_csv(lines))


def _is_on_canvas(row: Row) -> bool:
    return row.work is not None and row.work.upload.layout == "Canvas"


def file_stems(rows: Iterable[Row]) -> dict[Row, str]:
    """Name each student's files so that no two clash, even where letter case is ignored."""
    stems, taken = {}, set()
    for row in rows:
        name = f"{row.name[:40]} {row.person.id[:12]}"
        storable = os.fsdecode(name.encode(sys.getfilesystemencoding(), "replace"))
        stem = base = re.sub(r"[^\w-]+", "_", storable).strip("_-") or "student"
        repeat = 1
        while stem.casefold() in taken:
            repeat += 1
            stem = f"{base}-{repeat}"
        taken.add(stem.casefold())
        stems[row] = stem
    return stems
