"""The term's gradebook: every student's grade for every assignment, and their slip days."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.files import as_number, as_text, to_csv
from autograder.staff.batch.run import Summary
from autograder.staff.grades.grade import Row
from autograder.staff.lms.export import Column, Export
from autograder.staff.lms.gradebook import Gradebook, find_column, read_export
from autograder.staff.policy.files import TermAssignment, TermFile
from autograder.staff.policy.slip_days import SlipDays
from autograder.staff.roster.people import Directory, Person, words
from autograder.staff.roster.rosters import merge, read_roster, same_students


class Grade(NamedTuple):
    """One student's result for one assignment."""

    status: str  # as in grades.csv, or "held", "excused" or "not assigned"
    points: float | None = None  # only if it is settled
    days_late: int | None = None
    slip_days: int | None = 0
    is_exempt: bool = False


@dataclass
class Part:
    """One assignment that has been graded."""

    entry: TermAssignment
    assignment: Assignment
    grades: dict[Person, Grade]

    def grade_of(self, person: Person) -> Grade:
        return self.grades.get(person, Grade("missing"))


class Target(NamedTuple):
    """Where an assignment's grades go in the LMS."""

    gradebook: Gradebook
    factor: float  # converts them to the column's points


class TermGradebook:
    """Gathers the rows of each assignment under the students of the term's class list."""

    def __init__(self, term: TermFile, path: Path) -> None:
        self._term, self._path = term, path
        self.export = _read_export(term)
        listed = list(self.export.rows) if self.export else []
        everyone = merge(listed, read_roster(Path(term.roster)) if term.roster else [])
        self.people = [person for person in everyone if not person.is_test_student]
        self.parts: list[Part] = []
        self.warnings: list[str] = []
        self.targets: dict[str, Target] = {}

    def choose_column(self, entry: TermAssignment, assignment: Assignment) -> None:
        """Find the column of the export that an assignment fills, if there is an export."""
        if self.export is None:
            return
        where = f"{self._path}, {entry.name}"
        wanted = None if entry.column is None else str(entry.column)
        column = find_column(self.export, assignment, wanted, where, "`column`")
        gradebook = Gradebook(self.export, column)
        for other, target in self.targets.items():
            if target.gradebook.column == column:
                raise UsageError(f"{where}: {other} fills {gradebook.title!r} too; give a `column`")
        factor = gradebook.factor(assignment.manifest.points, entry.scale)
        if factor is None:
            raise UsageError(
                f"{where}: it is out of {assignment.manifest.points:g} and its column out of"
                f" {gradebook.max_score:g}; give `scale = true` to convert the scores, or"
                " `scale = false` to enter them as they are"
            )
        self.targets[entry.name] = Target(gradebook, factor)

    def add(self, entry: TermAssignment, summary: Summary) -> None:
        """Add the grades of an assignment's `batch` folder."""
        rows = summary.rows
        self.warnings += [f"{entry.name}: {warning}" for warning in summary.warnings]
        same = same_students(Directory(self.people), [row.person for row in rows])
        grades: dict[Person, Grade] = {}
        for row in rows:
            person = same.get(row.person, row.person)
            if row.person not in same:
                if self.export and row.graded_work is None and row.total is None:
                    continue  # they have left the course
                self.people.append(person)
            if person in grades:
                self.warnings.append(f"{entry.name} has two rows for {person}, so it is held.")
                grades[person] = Grade("held", slip_days=None)
            else:
                grades[person] = _grade(row, _exemption(summary.gradebook, row.person))
        if target := self.targets.get(entry.name):
            for person in target.gradebook.rows:
                if exemption := target.gradebook.exemption(person):
                    known = grades.get(person, Grade(exemption))
                    grades[person] = known._replace(status=exemption, points=None, is_exempt=True)
        self.parts.append(Part(entry, summary.assignment, grades))

    def table(self) -> str:
        """Return gradebook.csv. A student has no total until each of their grades is settled."""
        header = ["student", "id", "login", "total", "max", "slip_days_used", "slip_days_left"]
        for part in self.parts:
            name = part.entry.name
            header += [name, f"{name} status", f"{name} days_late", f"{name} slip_days"]
        graded = self._term.assignments.index(self.parts[-1].entry) + 1 if self.parts else 0
        slip_days = SlipDays(self._term, self._path, Directory(self.people), graded)
        lines = [header]
        for person in sorted(self.people, key=lambda each: (words(each.name), each.id)):
            left = slip_days.left(person)
            used = None if left is None else slip_days.budget(person) - left
            line = list(map(as_text, [person.name, person.id, min(person.logins, default="")]))
            line += map(as_number, [*self._total(person), used, left])
            for part in self.parts:
                grade = part.grade_of(person)
                days = map(as_number, [grade.days_late, grade.slip_days])
                line += [as_number(grade.points), grade.status, *days]
            lines.append(line)
        return to_csv(lines)

    def import_file(self) -> str:
        """Return the file that enters every settled grade. Add its risks to `warnings`."""
        assert self.export
        columns: dict[Column, dict[Person, float]] = {}
        for part in self.parts:
            target = self.targets[part.entry.name]
            if grades := self._to_import(part, target):
                columns[target.gradebook.column] = grades
        students = {person for grades in columns.values() for person in grades}
        if repeated := len(students) * len(columns) - sum(map(len, columns.values())):
            self.warnings.append(
                f"Cells that have no settled grade, and repeat the export: {repeated}. If anyone"
                f" has entered grades in {self.export.lms} since, export it again first."
            )
        return self.export.import_file(columns)

    def _to_import(self, part: Part, target: Target) -> dict[Person, float]:
        grades = {}
        for person, grade in part.grades.items():
            if grade.points is None:
                continue
            about = f"{part.entry.name}: {person}"
            if person not in target.gradebook.rows:
                self.warnings.append(f"{about} is not in the export, so that is not imported.")
                continue
            new = grades[person] = round(grade.points * target.factor, 2)
            old = target.gradebook.current(person)
            if old not in (None, new):
                self.warnings.append(f"{about}: importing replaces {old:g} by {new:g}.")
        return grades

    def _total(self, person: Person) -> tuple[float | None, float]:
        """Return the student's points and the most that they could have."""
        counted = [part for part in self.parts if not part.grade_of(person).is_exempt]
        points = [part.grade_of(person).points for part in counted]
        total = None if None in points or not self.parts else round(sum(filter(None, points)), 4)
        return total, sum(part.assignment.manifest.points for part in counted)


def _read_export(term: TermFile) -> Export | None:
    export = read_export(Path(term.gradebook)) if term.gradebook else None
    if export and export.lms == "Moodle":
        raise UsageError(
            f"{term.gradebook} is a Moodle worksheet, which holds one assignment; pass it to"
            " `batch`, and leave `gradebook` out of the term file"
        )
    return export


def _exemption(gradebook: Gradebook | None, person: Person) -> str | None:
    return gradebook.exemption(person) if gradebook and person in gradebook.rows else None


def _grade(row: Row, exemption: str | None) -> Grade:
    status = exemption or ("held" if row.held and row.total is not None else row.status)
    points = row.total if row.settled and not exemption else None
    return Grade(status, points, row.days_late, row.lateness.slip_days, bool(exemption))
