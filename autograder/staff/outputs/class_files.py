"""Writing a class's files. Results are read one at a time, so a large class needs little memory."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from zipfile import ZipFile

import msgspec

from autograder.model.points import round_points
from autograder.model.results import Result, to_json
from autograder.staff.folder.changes import Change
from autograder.staff.folder.reading import Folder
from autograder.staff.folder.record import Record
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.settle import Grades
from autograder.staff.intake.works import Work
from autograder.staff.outputs.feedback import Feedback
from autograder.staff.outputs.listing import other_files
from autograder.staff.outputs.report import REPORT, Report
from autograder.staff.writer import GRADEBOOK, REUPLOAD, OutFolder
from autograder.support.files import as_number, as_text, to_csv

GRADES = "grades.csv"
CHANGES = "changes.csv"
SUBMISSIONS = "submissions"


def write_class(
    out: OutFolder, folder: Folder, grades: Grades, warnings: list[str], record: Record
) -> list[str]:
    """Write all the files. Return the warnings, with anything more that the staff must know."""
    stems, gradebook = file_stems(grades), folder.facts.gradebook
    if gradebook:
        out.write(GRADEBOOK, gradebook.filled(grades.to_import()))
    out.write(GRADES, _table(folder, grades))
    if record.changes:
        out.write(CHANGES, _changes(record.changes))
    report = Report(folder, stems)
    if left_out := _write_students(out, folder, stems, report, record.memory.shows_hidden):
        names = "; ".join(str(grade.person) for grade in left_out)
        warnings = [
            *warnings,
            f"Not in {REUPLOAD}, because no .py, .txt or .zip file of theirs came from their own"
            f" Canvas account: {names}. Send them their files from feedback/.",
        ]
    with out.open(REPORT) as file:
        for part in report.parts(warnings, record.changes[record.earlier_changes :]):
            file.write(part.encode(errors="replace"))
    return warnings


def file_stems(grades: Iterable[Grade]) -> dict[Grade, str]:
    """Name each student's files so that no two clash, even where letter case is ignored."""
    stems, taken = {}, set()
    for grade in grades:
        name = f"{grade.name[:40]} {grade.person.id[:12]}"
        storable = os.fsdecode(name.encode(sys.getfilesystemencoding(), "replace"))
        stem = base = re.sub(r"[^\w-]+", "_", storable).strip("_-") or "student"
        repeat = 1
        while stem.casefold() in taken:
            repeat += 1
            stem = f"{base}-{repeat}"
        taken.add(stem.casefold())
        stems[grade] = stem
    return stems


def _write_students(
    out: OutFolder, folder: Folder, stems: dict[Grade, str], report: Report, reveal: bool
) -> list[Grade]:
    """Write each student's files. Return those whom Canvas's re-upload cannot reach."""
    sent: set[Work | None] = set()  # Canvas shows a group's file to every member
    left_out, store, gradebook = [], folder.store, folder.facts.gradebook
    with ExitStack() as stack:
        archive = None
        if any(map(_is_on_canvas, stems)):
            archive = stack.enter_context(ZipFile(stack.enter_context(out.open(REUPLOAD)), "w"))
        for grade, stem in stems.items():
            result, match = folder.result(grade.outcome.key), grade.hand_in.match
            out.write(f"results/{stem}.json", _result_file(folder, grade, result))
            if result:
                report.count(grade, result)
            files = {file.name: file for file in grade.hand_in.files().values()}
            for name, file in (files | other_files(grade)).items():
                out.write(f"{SUBMISSIONS}/{stem}/{name}", store.content(file))
            if grade.hand_in.graded is None and grade.total is None:
                continue
            feedback = Feedback(grade, result, folder.assignment, gradebook, reveal=reveal)
            out.write(f"feedback/{stem}.txt", feedback.text)
            out.write(f"feedback/{stem}.html", feedback.page())
            if archive is None or grade.held or grade.status == "unmarked":
                continue
            # Canvas shows the file to the account that it came from, whoever the staff gave it to.
            is_addressed = _is_on_canvas(grade) and not match.is_given
            if is_addressed and (match.work in sent or feedback.add_for_canvas(archive)):
                sent.add(match.work)
            else:
                left_out.append(grade)
    return left_out


def _is_on_canvas(grade: Grade) -> bool:
    work = grade.hand_in.match.work
    return work is not None and work.upload.layout == "Canvas"


def _result_file(folder: Folder, grade: Grade, result: Result | None) -> bytes:
    """The grader's own result, as `--json` writes it, with the student's grade beside it."""
    ungraded = {"format": 1, "assignment": folder.assignment.name, "score": None}
    record = msgspec.to_builtins(result.for_student()) if result else ungraded
    keys: dict[str, object] = {"student": grade.name, "id": grade.person.id, "status": grade.status}
    keys |= {"late": grade.late, "penalty": grade.penalty, "total": grade.total}
    keys |= {"adjustment": grade.adjustment, "held": grade.held}
    if grade.answers:
        keys["marks"] = {name: grade.scores.get(name) for name in grade.answers}
    return to_json(keys | record)


def _table(folder: Folder, grades: Grades) -> str:
    manifest = folder.assignment.manifest
    questions = [question.name for question in manifest.questions]
    totals = ["raw", "penalty", "total", "max"]
    rest = ["late", "days_late", "status", "attention", "held", "adjustment", "flags"]
    lines = [["student", "id", *questions, *totals, *rest]]
    for grade in grades:
        scores = [round_points(grade.scores[q]) if q in grade.scores else None for q in questions]
        penalty = None if grade.total is None else grade.penalty
        lines.append(
            [
                *map(as_text, [grade.name, grade.person.id]),
                *map(as_number, [*scores, grade.raw, penalty, grade.total]),
                as_number(round_points(manifest.points)),
                "yes" if grade.late else "no",
                as_number(grade.days_late),
                grade.status,
                as_text(grade.attention),
                "yes" if grade.held else "no",
                as_number(None if grade.total is None else grade.adjustment),
                " ".join(flag.id for flag in grade.open_flags),
            ]
        )
    return to_csv(lines)


def _changes(changes: Sequence[Change]) -> str:
    lines = [list(map(as_text, msgspec.structs.astuple(change))) for change in changes]
    return to_csv([Change.__struct_fields__, *lines])
