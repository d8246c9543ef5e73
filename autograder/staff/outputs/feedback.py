"""What each student is told: no staff note, no upload of others, and no hidden case too soon."""

import io
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.manifest import Question
from autograder.model.points import round_points, show_points
from autograder.model.results import Result
from autograder.reports.text import HIDDEN_NOTES, render_questions
from autograder.staff.decisions.kinds import Waiver
from autograder.staff.grades.grade import Grade, Marked
from autograder.staff.grades.steps import add_up
from autograder.staff.grades.waivers import check_of
from autograder.staff.lms.canvas import split_name
from autograder.staff.lms.gradebook import Gradebook
from autograder.staff.outputs.html import render

_CARRIERS = (".py", ".txt", ".zip")


class _ShownMark(NamedTuple):
    heading: str
    score: str
    items: list[tuple[str, str]]  # points and text
    notes: list[str]


class Feedback:
    """One student's feedback. It shows the imported number, and the parts that add up to it."""

    def __init__(
        self,
        grade: Grade,
        result: Result | None,
        assignment: Assignment,
        gradebook: Gradebook | None,
        *,
        reveal: bool = False,
    ) -> None:
        self._grade, self._manifest = grade, assignment.manifest
        self._command = f"python grader.py -A {assignment.name}"
        match = grade.hand_in.match
        name = grade.person.group if match.canvas_group and not match.uploaded else grade.name
        self._title = f"{assignment.manifest.title}: {name}"
        factor = gradebook.factor if gradebook else 1
        self._number, self._out_of = grade.entered(factor), assignment.manifest.points * factor
        self._score = (
            "not graded yet" if self._number is None else _out_of(self._number, self._out_of)
        )
        self._result = None
        if result and grade.total is not None:
            result = result.for_student(reveal=reveal)
            questions = [replace(q, score=grade.scores[q.name]) for q in result.questions]
            self._result = replace(result, questions=questions)

    @cached_property
    def text(self) -> str:
        lines = [self._title, f"Grade: {self._score}"]
        lines += [f"  {label}: {points}" for label, points in self._parts()]
        lines += self._remarks()
        lines += [f"From the staff: {message}" for message in self._grade.messages]
        for heading, score, items, notes in self._marks():
            lines += ["", f"{heading}  {score}"]
            lines += [f"  {points:<9}{text}" for points, text in items]
            lines += [f"  From the staff: {note}" for note in notes]
        if self._result:
            details = render_questions(self._result, self._command, self._grade.waived).plain
            lines += ["", details + HIDDEN_NOTES[self._result.hidden_checks]]
        return "\n".join(lines) + "\n"

    def page(self) -> str:
        return render(
            "feedback.html",
            title=self._title,
            grade=self._score,
            parts=self._parts(),
            remarks=self._remarks(),
            messages=self._grade.messages,
            marks=self._marks(),
            result=self._result,
            waived=self._grade.waived,
            command=self._command,
        )

    def add_for_canvas(self, archive: ZipFile) -> bool:
        """Add this to a re-upload zip. Return False if no uploaded file can carry it.

        Canvas shows the feedback under that file's name, so it must open as that kind of file.
        """
        assert self._grade.hand_in.own
        upload = self._grade.hand_in.own.work.upload
        matches = [split_name(entry, upload.submitters[0].id) for entry in upload.entries]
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
        """Return what adds up to the grade, as it is printed."""
        grade = self._grade
        if self._number is None or grade.total is None:
            return []
        parts, changes = [], []
        if grade.raw is None:
            parts.append(("Set by your instructor", grade.total))
        else:
            earned = (grade.checked_scores or {}) | {q: m.score for q, m in grade.marks.items()}
            unwaived = add_up((s for s in grade.steps if s.kind != "waiver"), self._manifest).scores
            for name in (question.name for question in self._manifest.questions):
                score = round_points(unwaived[name])
                is_earned = name in earned and round_points(earned[name]) == score
                parts.append((name if is_earned else f"{name}, set by your instructor", score))
                if given := round_points(round_points(grade.scores[name]) - score):
                    parts.append((f"{name}, given for a waived check", given))
            adjusted = "Extra credit" if grade.sum.extra > 0 else "Adjustment by your instructor"
            top_up = self._top_up()
            changes = [
                ("Rounding", grade.raw - sum(score for _, score in parts)),
                ("Kept from an earlier grade", top_up),
                (_late_by(grade.days_late), -grade.penalty),
                (adjusted, grade.adjustment - top_up),
            ]
        scale = f"from {show_points(self._manifest.points)} to {show_points(self._out_of)} points"
        changes.append((f"Converted {scale}", self._number - grade.total))
        return [(label, show_points(score)) for label, score in parts] + _changes(changes)

    def _top_up(self) -> float:
        """Return it so that, with the penalty, it adds up to the grade before extra credit."""
        grade = self._grade
        if not grade.sum.top_up or grade.is_final:
            return 0
        late = round_points(grade.sum.earned - grade.sum.penalty)
        return round_points(late + grade.penalty - (grade.raw or 0))

    def _marks(self) -> list[_ShownMark]:
        """Return each mark that counts, with the rubric's items that it has and no others."""
        marks = self._grade.marks if self._grade.total is not None else {}
        questions = [each for each in self._manifest.marked_questions if each.name in marks]
        return [_shown(q, marks[q.name], self._grade.scores[q.name]) for q in questions]

    def _remarks(self) -> list[str]:
        grade, hand_in, remarks = self._grade, self._grade.hand_in, []
        if grade.held:
            remarks.append("This is not final: the staff still have to look at it.")
        if grade.status == "overridden":
            remarks.append("Your instructor set this grade.")
        if grade.status == "unmarked":
            remarks.append("A part that the staff mark by hand is not marked yet.")
        if grade.status == "fault":
            remarks.append("The grader failed. That is not your fault.")
        if grade.total is not None:
            remarks += dict.fromkeys(self._on_waivers())
        spent, left, _ = grade.slip_days
        if spent is not None and left is not None:
            remarks.append(f"Slip days: {spent} used here, {left} left.")
        elif spent:
            remarks.append(f"Slip days: {spent} used here.")
        if hand_in.partner and any(part is hand_in.partners_part for part in grade.authors):
            what = "part of this work" if len(grade.authors) > 1 else "this work"
            remarks.append(f"Your partner, {hand_in.partner.name}, handed in {what}.")
        remarks += hand_in.missing_files().values()
        if hand_in.own and hand_in.match.uploaded:  # these name the files that were uploaded
            submission = hand_in.own.submission
            for remark in submission.problems + submission.notes:
                if remark not in submission.missing.values():
                    remarks.append(remark)
        return remarks

    def _on_waivers(self) -> Iterator[str]:
        for waiver in self._grade.decisions:
            if isinstance(waiver, Waiver):
                check = check_of(waiver, self._manifest.rules)
                yield f"The staff have waived the check {check}, so nobody loses its points."


def _shown(question: Question, mark: Marked, score: float) -> _ShownMark:
    """The lines of a mark add up to the question's score, too."""
    items = [(item.text, round_points(item.points)) for item in mark.items.values()]
    exact = sum(item.points for item in mark.items.values()) + mark.points
    limit = "Rounding"
    if round(exact, 4) != mark.score:
        most = show_points(question.best_score)
        limit = "A score stops at 0" if exact < 0 else f"A score stops at {most}"
    listed = sum(points for _, points in items) + round_points(mark.points)
    changes = [
        ("Adjustment by your instructor", mark.points),
        (limit, round_points(mark.score) - listed),
        ("Changed by your instructor", round_points(score) - round_points(mark.score)),
    ]
    lines = [(text, show_points(points, signed=True)) for text, points in items] + _changes(changes)
    heading = f"{question.name}  {question.title}"
    return _ShownMark(
        heading, _out_of(score, question.points), [(p, t) for t, p in lines], mark.notes
    )


def _changes(changes: list[tuple[str, float]]) -> list[tuple[str, str]]:
    return [(label, show_points(x, signed=True)) for label, x in changes if round_points(x)]


def _out_of(score: float, most: float) -> str:
    return f"{show_points(score)}/{show_points(most)}"


def _late_by(days: int | None) -> str:
    return f"Late by {days} day{'s' if days > 1 else ''}" if days else "Late"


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
