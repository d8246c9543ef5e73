"""The term's gradebook: every student's grade for every assignment, and their slip days."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.model.points import round_points, show_points
from autograder.staff.folder.reading import Folder, Reader, wishes_of
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.settle import Grades
from autograder.staff.lms.export import Column, Export
from autograder.staff.lms.fetched import export_of
from autograder.staff.lms.gradebook import Gradebook, gradebook_for
from autograder.staff.policy.deadlines import Policy
from autograder.staff.policy.files import Rules, TermAssignment, TermFile
from autograder.staff.roster.names import Names
from autograder.staff.roster.people import Directory, Person, words
from autograder.staff.roster.rosters import merge, read_roster, recognise
from autograder.staff.roster.tables import encoding_warning
from autograder.staff.writer import GRADEBOOK
from autograder.support.errors import UsageError
from autograder.support.files import as_number, as_text, to_csv

TABLE = "gradebook.csv"
WARNINGS = "warnings.txt"


@dataclass(frozen=True)
class Part:
    """One assignment that has been graded, under the students of the term's class list."""

    entry: TermAssignment
    points: float
    gradebook: Gradebook | None  # its column in the term's export
    grades: dict[Person, Grade]
    doubled: set[Person]  # the assignment has two students who may both be them

    def exemption(self, person: Person) -> str:
        """The folder has read the newest export. For one whom it lacks, this export must do."""
        if person in self.grades:
            return self.grades[person].exemption
        row = self.gradebook.export.rows.get(person.line) if self.gradebook else None
        return self.gradebook.cell(row).exemption if self.gradebook and row else ""

    def total(self, person: Person) -> float | None:
        """Return a grade that counts. One who has left the course keeps theirs."""
        grade = self.grades.get(person)
        if grade is None or person in self.doubled or grade.exemption:
            return None
        return grade.total if all(flag.code == "not-in-export" for flag in grade.holds) else None

    def status(self, person: Person) -> str:
        """Return a status as in grades.csv, or "held", "excused" or "not assigned"."""
        grade = self.grades.get(person)
        if grade and not grade.exemption and grade.total is not None and self.total(person) is None:
            return "held"
        return self.exemption(person) or (grade.status if grade else "missing")


class TermGradebook:
    """Gathers the grades of each assignment under the students of the term's class list."""

    def __init__(self, term: TermFile, path: Path, reader: Reader) -> None:
        self._term, self._path = term, path
        self.export = _read_export(term, reader)
        roster = read_roster(Path(term.roster)) if term.roster else []
        everyone = merge(self.export.people if self.export else [], roster)
        self.people = [person for person in everyone if not person.is_test_student]
        self.parts: list[Part] = []
        self.left_out: set[Person] = set()  # they have a grade, but the export lacks them
        tables = [Path(name) for name in (term.gradebook, term.roster) if name]
        self.warnings = [line for each in tables if (line := encoding_warning(each, each))]

    def add(
        self, entry: TermAssignment, folder: Folder, grades: Grades, warnings: list[str]
    ) -> None:
        """Add the grades of an assignment's `batch` folder."""
        self.warnings += [f"{entry.name}: {warning}" for warning in warnings]
        same = recognise(list(grades.by_person), self.people)
        listed: dict[Person, Grade] = {}
        doubled, newcomers = set(), []
        for grade in grades:
            person = same.get(grade.person)
            if person is None:
                if self.export and grade.hand_in.graded is None and grade.total is None:
                    continue  # they have left the course
                person = replace(grade.person, line=0)
                newcomers.append(person)
            if listed.setdefault(person, grade) is not grade:
                self.warnings.append(f"{entry.name} has two rows for {person}, so it is held.")
                doubled.add(person)
        known = Directory(p for p in self.people if newcomers and p not in listed)
        for person in newcomers:
            if self.parts and grades.roll.facts.export and known.with_full_name(person.name):
                self.warnings.append(
                    f"{entry.name}: {person} has a namesake with another id or address. If they"
                    " are one student, run `batch` on the earlier folders with today's class list."
                )
        self.people += newcomers
        points = folder.assignment.manifest.points
        self.parts.append(Part(entry, points, self._column(entry, folder), listed, doubled))

    def files(self) -> dict[str, str]:
        """Return the term's files, by name."""
        files = {TABLE: self._table(), **self._import_files()}
        if self.warnings:
            files[WARNINGS] = "".join(f"{warning}\n" for warning in self.warnings)
        return files

    def _column(self, entry: TermAssignment, folder: Folder) -> Gradebook | None:
        if self.export is None:
            return None
        if not self._term.gradebook and not folder.facts.fetch:
            self.warnings.append(f"{entry.name} was not fetched, so import the file in its folder.")
            return None
        where = f"{self._path}, {entry.name}"
        wishes = wishes_of(entry, folder.record, folder.facts.gradebook)
        gradebook = gradebook_for(self.export, folder.assignment, wishes, where)
        newest = folder.facts.gradebook
        if newest and newest.is_column_of(gradebook) and newest.max_score != gradebook.max_score:
            raise UsageError(
                f"{self._term.gradebook} is out of date: {gradebook.title!r} has other points in"
                f" {newest.lms} now. Export the gradebook again"
            )
        for other in self.parts:
            if other.gradebook and other.gradebook.column == gradebook.column:
                name = other.entry.name
                raise UsageError(f"{where}: {name} fills {gradebook.title!r} too; give a `column`")
        return gradebook

    def _table(self) -> str:
        """Return gradebook.csv. A student has no total until each of their grades is settled."""
        header = ["student", "id", "login", "total", "max", "slip_days_used", "slip_days_left"]
        for part in self.parts:
            name = part.entry.name
            header += [name, f"{name} status", f"{name} days_late", f"{name} slip_days"]
        policy = Policy(Rules(self._path, term=self._term), Names(Directory(self.people), {}))
        lines = [header]
        for person in sorted(self.people, key=lambda each: (words(each.name), each.id)):
            line = list(map(as_text, [person.name, person.id, min(person.logins, default="")]))
            line += map(as_number, [*self._total(person), *self._slip_days(person, policy)])
            for part in self.parts:
                grade = part.grades.get(person)
                days = [grade.days_late, grade.slip_days.spent] if grade else [None, 0]
                line += [as_number(part.total(person)), part.status(person), *map(as_number, days)]
            lines.append(line)
        return to_csv(lines)

    def _total(self, person: Person) -> tuple[float | None, float]:
        """Return the student's points and the most that they could have."""
        counted = [part for part in self.parts if not part.exemption(person)]
        points = [part.total(person) for part in counted]
        total = (
            None if None in points or not self.parts else round_points(sum(filter(None, points)))
        )
        return total, round_points(sum(part.points for part in counted))

    def _slip_days(self, person: Person, policy: Policy) -> tuple[int | None, int | None]:
        """Return how many are used and left, after the student's latest assignment."""
        grades = [part.grades[person] for part in self.parts if person in part.grades]
        if not grades:
            return 0, policy.slip_days(person)
        _, left, balance = grades[-1].slip_days
        return (min(balance.used), left or 0) if len(balance.used) == 1 else (None, None)

    def _import_files(self) -> dict[str, str]:
        """One file has the students whose every grade is settled, and one for each column the rest.

        A cell for a grade that is not settled would clear what the LMS has, or undo a newer grade.
        """
        columns: dict[Column, dict[int, float]] = {}
        names = {}
        for part in self.parts:
            if part.gradebook and (numbers := self._to_import(part, part.gradebook)):
                columns[part.gradebook.column] = numbers
                names[part.gradebook.column] = re.sub(r"\W", "-", part.entry.name)
        if self.export is None:
            return {}
        counts = Counter(line for numbers in columns.values() for line in numbers)
        files = {}
        if len(columns) in counts.values():
            files[GRADEBOOK] = self.export.import_file(columns)
        for column, numbers in columns.items():
            if rest := {line: n for line, n in numbers.items() if counts[line] < len(columns)}:
                name = GRADEBOOK.replace(".csv", f"-{names[column]}.csv")
                files[name] = self.export.import_file({column: rest})
        return files

    def _to_import(self, part: Part, gradebook: Gradebook) -> dict[int, float]:
        numbers = {}
        for person, grade in part.grades.items():
            new, about = grade.entered(gradebook.factor), f"{part.entry.name}: {person}"
            if new is None or part.total(person) is None:
                continue
            if not person.line or not grade.is_imported:
                self.warnings.append(f"{about} is not in the export, so that is not imported.")
                self.left_out.update([person] if grade.is_imported else [])
                continue
            numbers[person.line] = new
            old = gradebook.cell(gradebook.export.rows[person.line]).grade
            if old is not None and old != new:
                change = f"{show_points(old)} by {show_points(new)}"
                self.warnings.append(f"{about}: importing replaces {change}.")
        return numbers


def _read_export(term: TermFile, reader: Reader) -> Export | None:
    """Where the term file names no export, the assignments that were fetched make one."""
    if not term.gradebook:
        fetches = list(filter(None, map(reader.fetch_in, term.assignments)))
        return export_of(fetches) if fetches else None
    export = reader.export(Path(term.gradebook))
    if export.lms == "Moodle":
        raise UsageError(
            f"{term.gradebook} is a Moodle worksheet, which holds one assignment; pass it to"
            " `batch`, and leave `gradebook` out of the term file"
        )
    return export
