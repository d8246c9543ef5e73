"""What each student is told: nothing of hidden data, of staff's notes, or of others' uploads."""

import io
import re
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from msgspec.structs import replace

from autograder.assignment import Assignment
from autograder.judge.report import HIDDEN_NOTES, render_questions
from autograder.results import Result
from autograder.staff.grades.grade import Row
from autograder.staff.lms.layouts import match_canvas
from autograder.staff.pages import render

_CARRIERS = (".py", ".txt", ".zip")


class _ShownMark(NamedTuple):
    heading: str
    score: str
    items: list[tuple[str, str]]  # points and text
    notes: list[str]


class Feedback:
    """One student's feedback. It shows one total, and the parts that add up to it."""

    def __init__(self, row: Row, result: Result | None, assignment: Assignment) -> None:
        self._row = row
        self._manifest = assignment.manifest
        points = assignment.manifest.points
        self._command = f"python grader.py -A {assignment.name}"
        name = row.person.group if row.canvas_group and not row.uploaded else row.name
        self._title = f"{assignment.manifest.title}: {name}"
        self._grade = "not graded yet" if row.total is None else f"{row.total:g}/{points:g}"
        self._result = None
        if result and row.scores and row.total is not None:
            result = result.for_student()
            questions = [replace(q, score=row.scores[q.name]) for q in result.questions]
            self._result = replace(result, questions=questions)

    @cached_property
    def text(self) -> str:
        lines = [self._title, f"Grade: {self._grade}"]
        lines += [f"  {label}: {points}" for label, points in self._parts()]
        lines += self._remarks()
        lines += [f"From the staff: {message}" for message in self._row.messages]
        for heading, score, items, notes in self._marks():
            lines += ["", f"{heading}  {score}"]
            lines += [f"  {points:<9}{text}" for points, text in items]
            lines += [f"  From the staff: {note}" for note in notes]
        if self._result:
            details = render_questions(self._result, self._command).plain
            lines += ["", details + HIDDEN_NOTES[self._result.hidden_checks]]
        return "\n".join(lines) + "\n"

    def page(self) -> str:
        return render(
            "feedback.html",
            title=self._title,
            grade=self._grade,
            parts=self._parts(),
            remarks=self._remarks(),
            messages=self._row.messages,
            marks=self._marks(),
            result=self._result,
            command=self._command,
        )

    def add_for_canvas(self, archive: ZipFile) -> bool:
        """Add this to a re-upload zip. Return False if no uploaded file can carry it.

        Canvas shows the feedback under that file's name, so it must open as that kind of file.
        """
        assert self._row.work
        upload = self._row.work.upload
        matches = [match_canvas(entry, upload.submitters[0].id) for entry in upload.entries]
        for suffix in _CARRIERS:
            for match in filter(None, matches):
                if PurePosixPath(match["file"] or "").suffix.casefold() == suffix:
                    _add(archive, _reupload_name(match, suffix), self._as(suffix))
                    return True
        return False

    def _as(self, suffix: str) -> bytes:
        if suffix == ".py":
            comments = [f"# {line}".rstrip() + "\n" for line in self.text.splitlines()]
            return "".join(comments).encode()
        if suffix == ".txt":
            return self.text.encode()
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            _add(archive, "feedback.txt", self.text.encode())
            _add(archive, "feedback.html", self.page().encode())
        return packed.getvalue()

    def _parts(self) -> list[tuple[str, str]]:
        """Return what adds up to the grade, where that is more than the checks' own scores."""
        row, parts = self._row, []
        if row.total is None or not row.scores:
            return []
        if not row.penalty and not row.adjustment and row.scores == row.checked_scores:
            return []
        earned = (row.checked_scores or {}) | {name: m.score for name, m in row.marks.items()}
        for name in (q.name for q in self._manifest.questions if q.name in row.scores):
            label = (
                name if row.scores[name] == earned.get(name) else f"{name}, set by your instructor"
            )
            parts.append((label, f"{row.scores[name]:g}"))
        if row.penalty:
            days = f" by {row.days_late} day" if row.days_late else ""
            plural = "s" if (row.days_late or 0) > 1 else ""
            parts.append((f"Late{days}{plural}", f"{-row.penalty:g}"))
        if row.adjustment:
            label = "Extra credit" if row.extra > 0 else "Adjustment by your instructor"
            parts.append((label, f"{row.adjustment:+g}"))
        return parts

    def _marks(self) -> list[_ShownMark]:
        """Return each mark that counts, with the rubric's items that it has and no others."""
        shown = []
        for question in self._manifest.marked_questions:
            mark = self._row.marks.get(question.name)
            if mark and self._row.total is not None:
                items = [(f"{item.points:+g}", item.text) for item in mark.items.values()]
                if mark.points:
                    items.append((f"{mark.points:+g}", "Adjustment by your instructor"))
                heading, score = f"{question.name}  {question.title}", f"{mark.score:g}"
                shown.append(_ShownMark(heading, f"{score}/{question.points:g}", items, mark.notes))
        return shown

    def _remarks(self) -> list[str]:
        row, remarks = self._row, []
        if row.held:
            remarks.append("This is not final: the staff still have to look at it.")
        if row.status == "overridden":
            remarks.append("Your instructor set this grade.")
        if row.status == "unmarked":
            remarks.append("A part that the staff mark by hand is not marked yet.")
        if row.status == "fault":
            remarks.append("The grader failed. That is not your fault.")
        spent, left = row.lateness.slip_days, row.lateness.slip_days_left
        if spent is not None and left is not None:
            remarks.append(f"Slip days: {spent} used here, {left} left.")
        elif spent:
            remarks.append(f"Slip days: {spent} used here.")
        if row.partner and row.partner in row.authors():
            what = "part of this work" if row in row.authors() else "this work"
            remarks.append(f"Your partner, {row.partner.person.name}, handed in {what}.")
        remarks += row.missing_files().values()
        if row.work and row.uploaded:  # these sentences name the files that were uploaded
            submission = row.work.submission
            for remark in submission.problems + submission.notes:
                if remark not in submission.missing.values():
                    remarks.append(remark)
        return remarks


def _reupload_name(match: re.Match[str], suffix: str) -> str:
    """Return the download's own name, unless Canvas would misread it."""
    # Canvas takes digits in the slug for the ids, and skips a name that ends in "link...".
    slug, last = match["name"].split("_"), match[0].rpartition("_")[2]
    if any(map(str.isdigit, slug)) or last.startswith("link"):
        who = "anon" if slug == ["anon"] else "student"
        return f"{who}_{match['id']}_{match['attachment']}_feedback{suffix}"
    return match[0]


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    info = ZipInfo(name)  # undated, so that a rerun writes the same bytes
    info.external_attr = 0o644 << 16
    archive.writestr(info, content, ZIP_DEFLATED)
