"""A grade as the folder remembers it, and why it differs from the one before."""

from msgspec import Struct

from autograder.staff.grades.grade import NO_WORK, Row
from autograder.staff.roster.people import Person


class Grade(Struct, frozen=True):
    """One student's grade, and what it was made of."""

    student: str
    id: str
    status: str = "missing"
    total: float | None = None
    held: bool = False
    penalty: float = 0
    work: str = NO_WORK  # empty in a folder of release 0.1.0, which did not record it
    checked_scores: dict[str, float] | None = None
    answers: dict[str, str] = {}  # the id of each answer that is marked by hand
    marks: dict[str, float] = {}
    decisions: list[str] = []  # the ids of those that bear on it
    lost_work: bool = False
    totals: list[float] = []  # every one that the student has had

    @classmethod
    def of(cls, row: Row) -> "Grade":
        return cls(
            *(row.name, row.person.id, row.status, row.total, row.held, row.penalty),
            work=row.work_id,
            checked_scores=row.checked_scores,
            answers={question: answer.id for question, answer in row.answers.items()},
            marks={question: mark.score for question, mark in row.marks.items()},
            decisions=[decision.id for decision in row.decisions if decision.values()],
        )

    @property
    def has_work(self) -> bool:
        if not self.work:
            return self.checked_scores is not None
        return self.work != NO_WORK and self.status != "missing"

    def __str__(self) -> str:
        if self.total is None:
            return "no grade"
        return f"{self.total:g} (held)" if self.held else f"{self.total:g}"


class Change(Struct, frozen=True):
    """One line of changes.csv."""

    time: str
    student: str
    id: str
    before: str
    after: str
    why: str

    def __str__(self) -> str:
        return f"{Person(self.student, self.id)}: {self.before} -> {self.after}. {self.why}"


def why_changed(old: Grade, new: Grade) -> str:
    """Return the sentences for the last column of changes.csv."""
    if old.has_work and not new.has_work:
        return "No upload counts for them any more."
    if new.has_work and not old.has_work:
        return "An upload now counts for them."
    reasons = []
    if old.work and old.work != new.work:
        reasons.append("The submitted files changed.")
    elif "fault" in (old.status, new.status):
        reasons.append("The grader failed in one of the two runs.")
    elif old.checked_scores != new.checked_scores:
        reasons.append("The checks, the grader or the file picked for grading changed.")
    if old.penalty != new.penalty:
        reasons.append(f"The late penalty went from {old.penalty:g} to {new.penalty:g}.")
    if old.marks != new.marks:
        reasons.append("The points from marking changed.")
    if new.status == "unconfirmed":
        reasons.append("The override needs to be confirmed.")
    elif old.decisions != new.decisions and old.work:
        reasons.append("An override was added, changed, confirmed or removed.")
    if old.held != new.held and not reasons:
        reasons.append("The grade is now in doubt." if new.held else "The doubt is settled.")
    return " ".join(reasons) or "The class list changed."
