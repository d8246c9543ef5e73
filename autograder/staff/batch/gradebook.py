"""A gradebook export from Canvas or Moodle, and the file that imports one assignment into it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.files import as_text, to_csv
from autograder.intake.entries import printable
from autograder.staff.batch.people import Person
from autograder.staff.batch.roster import POINTS_ROW, read_person
from autograder.staff.batch.tables import Table, plain, read_table

_CANVAS_IDENTITY = ("SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
_CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
_MOODLE_PARTICIPANT = re.compile(r"[^\d,;]+?(\d+)")
_LEFT_ALONE = {"ex": "excused", "na": "not assigned"}


@dataclass(frozen=True)
class Gradebook:
    """Only those rows and columns of the export that are safe to import."""

    lms: str
    heading: list[list[str]]
    rows: dict[Person, list[str]]
    column: int  # where the grade goes
    points: str  # the assignment's, as the export spells them
    delimiter: str

    @property
    def max_score(self) -> float | None:
        return _number(self.points)

    @property
    def title(self) -> str:
        return self.heading[0][self.column]

    def current(self, person: Person) -> float | None:
        return _number(self.rows[person][self.column])

    def exemption(self, person: Person) -> str | None:
        return _LEFT_ALONE.get(plain(self.rows[person][self.column]))

    def filled(self, grades: Mapping[Person, float]) -> str:
        """Return the file to import. A blank would clear a grade, so such rows are left out."""
        lines = list(self.heading)
        for person, row in self.rows.items():
            if person in grades and not self.exemption(person):
                grade = f"{grades[person]:.2f}".replace(".", "," if "," in self.points else ".")
                # The last cell is a grade, a date, or the instructor's own comment.
                cells = [*map(as_text, row[:-1]), row[-1]]
                cells[self.column] = grade
                lines.append(cells)
        return to_csv(lines, self.delimiter)


def read_gradebook(path: Path, assignment: Assignment, column: str | None = None) -> Gradebook:
    if table := read_table(path, _is_canvas_header):
        gradebook = _read_canvas(table, _canvas_column(table, assignment, column))
    elif table := read_table(path, _is_moodle_header):
        gradebook = _read_moodle(table, _moodle_column(table, column))
    else:
        raise UsageError(
            f"{path} is not a Canvas gradebook export (Student, ID, ...) or a Moodle grading"
            " worksheet (Identifier, Full name, ...); a plain class list goes after --roster"
        )
    if not gradebook.rows:
        raise UsageError(f"{path} lists no students")
    return gradebook


def _is_canvas_header(row: list[str], _: list[str]) -> bool:
    titles = set(map(plain, row))
    return "id" in titles and bool(titles & {"student", "lastname"})


def _read_canvas(table: Table, grade: int) -> Gradebook:
    """Keep who is who and one assignment: stale grades for the others would replace newer ones."""
    kept = {title: at for title in _CANVAS_IDENTITY if (at := table.column(title)) is not None}
    heading = [["Student", "ID", *kept, "Section", table.header[grade]]]
    rows: dict[Person, list[str]] = {}
    points, seen = "", set[str]()
    for line, row in table.rows.items():
        person = read_person(table, row)
        if plain(person.name) == POINTS_ROW:
            points = row[grade] and _points(row[grade], table, line)
            heading[1:] = [["    Points Possible", *[""] * (len(kept) + 2), points]]
        elif person.name:
            if not person.id.isdecimal():
                raise table.error(line, f"the ID of {person.name} is {person.id!r}, not a number")
            _note_id(person, seen, table, line)
            person.lms = "Canvas"
            person.aliases.remove(person.id)
            identity = [person.name, person.id, *(row[at] for at in kept.values())]
            rows[person] = [*identity, "".join(person.sections), row[grade]]
    return Gradebook("Canvas", heading, rows, len(heading[0]) - 1, points, table.delimiter)


def _canvas_column(table: Table, assignment: Assignment, wanted: str | None) -> int:
    matches = {at: _CANVAS_ASSIGNMENT.fullmatch(title) for at, title in enumerate(table.header)}
    columns = {at: match for at, match in matches.items() if match}
    if not columns:
        raise UsageError(f"{table.path} has no assignment's column, such as 'Project 3 (5512)'")
    names = set(map(plain, [wanted] if wanted else [assignment.manifest.title, assignment.name]))
    found = [at for at, m in columns.items() if names & set(map(plain, [m[0], m[1], m[2]]))]
    found = found or [at for at, m in columns.items() if names & _phrases(m[1])]
    if not found and not wanted and len(columns) == 1:
        who = table.column("ID") or 0
        found = [at for at in columns if not any(r[who] and r[at] for r in table.rows.values())]
    if len(found) != 1:
        choices = ", ".join(repr(table.header[at]) for at in found or columns)
        raise UsageError(f"{table.path}: name the column to fill with --column, from: {choices}")
    return found[0]


def _phrases(title: str) -> set[str]:
    """Return each run of whole words, so that "Lab 1" is not found in "Lab 12"."""
    parts = re.findall(r"[^\W_]+", title.casefold())
    return {"".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)}


def _is_moodle_header(row: list[str], below: list[str]) -> bool:
    """Headers are translated, so this goes by the "Participant 731" beneath."""
    return (
        len(row) >= 4
        and len(below) >= 2
        and not _MOODLE_PARTICIPANT.fullmatch(row[0])
        and _MOODLE_PARTICIPANT.fullmatch(below[0]) is not None
    )


def _read_moodle(table: Table, grade: int) -> Gradebook:
    """Keep every column: Moodle itself skips a row that has changed since the export."""
    time = table.column("Last modified (submission)")
    rows: dict[Person, list[str]] = {}
    points, seen = "", set[str]()
    for line, row in table.rows.items():
        if not (participant := _MOODLE_PARTICIPANT.fullmatch(row[0])):
            raise table.error(line, f"expected a cell such as 'Participant 731', not {row[0]!r}")
        points = _points(row[grade + 1], table, line)
        labels = set(map(printable, row[1:grade]))
        aliases = read_person(table, row).aliases | {cell for cell in labels if "@" in cell}
        name = row[0] if table.column("Status") == 1 else row[1]  # blind marking hides names
        person = Person(printable(name), participant[1], "Moodle", aliases, [], labels)
        person.submitted = "" if time is None else row[time].strip("-")
        _note_id(person, seen, table, line)
        rows[person] = row
    return Gradebook("Moodle", [table.header], rows, grade, points, table.delimiter)


def _moodle_column(table: Table, wanted: str | None) -> int:
    grade = table.column(wanted or "Grade")
    if grade is None and not wanted:  # in any language, it stands before the maximum
        for at in range(2, len(table.header)):
            cells = {row[at] for row in table.rows.values()}
            if len(cells) == 1 and _number(cells.pop()) is not None:
                grade = at - 1
    if grade is None or grade + 1 == len(table.header):
        raise UsageError(
            f"{table.path}: name the grade's column, which stands before the maximum's,"
            f" with --column, from: {', '.join(map(repr, table.header))}"
        )
    return grade


def _note_id(person: Person, seen: set[str], table: Table, line: int) -> None:
    if person.id in seen:
        raise table.error(line, f"{person} is listed twice")
    seen.add(person.id)


def _points(cell: str, table: Table, line: int) -> str:
    if _number(cell) is None:
        raise table.error(line, f"the assignment's points are {cell!r}, not a number like 45.00")
    return cell


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d*)?", cell) else None
