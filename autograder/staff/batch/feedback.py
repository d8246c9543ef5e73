"""What each student is told. It shows nothing of hidden data, and none of the staff's notes."""

import io
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.assignment import Assignment
from autograder.intake.layouts import match_canvas
from autograder.judge.pages import render_page
from autograder.judge.report import render_text
from autograder.results import Result
from autograder.staff.batch.rows import Row

_CARRIERS = (".py", ".txt", ".zip")


class Feedback:
    def __init__(self, row: Row, result: Result | None, assignment: Assignment) -> None:
        self._row = row
        self._result = result and result.for_student()
        self._command = f"python grader.py -A {assignment.name}"
        self._title = f"{assignment.manifest.title}: {row.name}"
        points = assignment.manifest.points
        self._grade = "not graded yet" if row.total is None else f"{row.total:g}/{points:g}"

    def text(self) -> str:
        lines = [self._title, f"Grade: {self._grade}", *self._remarks()]
        if self._result:
            lines += ["", render_text(self._result, self._command).plain]
        return "\n".join(lines) + "\n"

    def page(self) -> str:
        return render_page(
            "class_feedback.html",
            title=self._title,
            grade=self._grade,
            remarks=self._remarks(),
            result=self._result,
            command=self._command,
        )

    def add_for_canvas(self, archive: ZipFile) -> bool:
        """Add this to a re-upload zip, if one of the student's attachments can carry it.

        Canvas shows the file under that attachment's name, so it must open as that kind of file.
        """
        assert self._row.work
        matches = [m for m in map(match_canvas, self._row.work.upload.entries) if m and m["file"]]
        for suffix in _CARRIERS:
            for match in matches:
                if PurePosixPath(match["file"]).suffix.casefold() == suffix:
                    name = match[0]
                    # Canvas would take digits in the slug for the ids, and skip a "link".
                    slug, last = match["name"].split("_"), name.rpartition("_")[2]
                    if any(map(str.isdigit, slug)) or last.startswith("link"):
                        who = "anon" if slug == ["anon"] else "student"
                        name = f"{who}_{match['id']}_{match['attachment']}_feedback{suffix}"
                    _add(archive, name, self._as(suffix))
                    return True
        return False

    def _as(self, suffix: str) -> bytes:
        if suffix == ".py":
            return "".join(
                f"# {line}".rstrip() + "\n" for line in self.text().splitlines()
            ).encode()
        if suffix == ".txt":
            return self.text().encode()
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            _add(archive, "feedback.txt", self.text().encode())
            _add(archive, "feedback.html", self.page().encode())
        return packed.getvalue()

    def _remarks(self) -> list[str]:
        row, remarks = self._row, []
        if row.partner:
            remarks.append(f"This is the work that your partner, {row.partner.name}, handed in.")
        if row.penalty:
            days = f" by {row.days_late} day{'s' * (row.days_late > 1)}" if row.days_late else ""
            remarks.append(f"Late{days}: {row.raw:g} less a penalty of {row.penalty:g}.")
        if row.status == "overridden":
            remarks.append("Your instructor set this grade.")
        if row.status == "fault":
            remarks.append("The grader failed, which is no fault of yours.")
        if row.counted:
            remarks += row.counted.submission.problems + row.counted.submission.notes
        return remarks


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    info = ZipInfo(name)  # undated, so that a rerun writes the same bytes
    info.external_attr = 0o644 << 16
    archive.writestr(info, content, ZIP_DEFLATED)
