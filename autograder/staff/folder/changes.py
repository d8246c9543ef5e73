"""changes.csv: each grade that differs from the last run's, and why."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from autograder.model.points import show_points
from autograder.staff.grades.memory import LastRun
from autograder.staff.grades.remembering import last_run
from autograder.staff.grades.settle import Grades
from autograder.staff.roster.people import Person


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


def changes_in(grades: Grades) -> Iterator[Change]:
    """Compare the grades with those of the last run, if there was one."""
    roll, time = grades.roll, datetime.now().isoformat(" ", "seconds")
    pairs = [
        (each.student, each.id, each.last, LastRun()) for each in roll.gone if not each.has_left
    ]
    for grade in grades if roll.facts.memory.students else ():
        before = roll.before.get(grade.person)
        old = before.last if before and not before.has_left else LastRun()
        pairs.append((grade.name, grade.person.id, old, last_run(grade, roll)))
    for student, number, old, new in pairs:
        exemptions = new.exemption if old.exemption is None else old.exemption, new.exemption
        before_text, after_text = (
            exemption or spell_grade(each.total, held=each.held)
            for each, exemption in zip((old, new), exemptions, strict=True)
        )
        if before_text != after_text:
            yield Change(time, student, number, before_text, after_text, _why(old, new))


def spell_grade(total: float | None, *, held: bool) -> str:
    if total is None:
        return "no grade"
    return f"{show_points(total)} (held)" if held else show_points(total)


def _why(old: LastRun, new: LastRun) -> str:
    """Return the sentences for the last column of changes.csv."""
    if None not in (old.exemption, new.exemption) and old.exemption != new.exemption:
        return "The newest export, or a decision, has changed whether they are excused."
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
    if new.total is not None and show_points(old.penalty) != show_points(new.penalty):
        reasons.append(
            f"The late penalty went from {show_points(old.penalty)} to {show_points(new.penalty)}."
        )
    if old.marks != new.marks:
        reasons.append("The points from marking changed.")
    if new.status == "unconfirmed":
        reasons.append("An override is in doubt.")
    elif old.decisions != new.decisions and old.work:
        reasons.append("A decision was added, changed, confirmed or removed.")
    if old.held != new.held and not reasons:
        reasons.append("The grade is now in doubt." if new.held else "The doubt is settled.")
    return " ".join(reasons) or "The class list changed."
