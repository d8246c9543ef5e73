"""A gradebook export from Canvas or Moodle, and the file that imports one assignment into it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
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
_MOODLE_EXTENSION = re.compile(r"Extension granted until:?\s*(.+?)(?: - |$)", re.IGNORECASE)
_MOODLE_UNSUBMITTED = re.compile(r"Draft \(not submitted\)|No submission|Reopened", re.IGNORECASE)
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
    locked: set[Person] = field(default_factory=set)  # Moodle would skip their grades
    unsubmitted: dict[Person, str] = field(default_factory=dict)  # with Moodle's word for it

    @property
    def max_score(self) -> float | None:
        return _number(self.points)

    @property
    def title(self) -> str:
        return self.heading[0][self.column]

    def current(self, person: Person) -> float | None:
        """Return the grade that the gradebook has now."""
        return _number(self.rows[person][self.column])

    def exemption(self, person: Person) -> str | None:
        """Return why the student needs no grade, if the gradebook says so."""
        return _LEFT_ALONE.get(plain(self.rows[person][self.column]))

    def filled(self, grades: Mapping[Person, float]) -> str:
        """Return the file to import. A blank would clear a grade, so such rows are left out."""
        lines = list(self.heading)
        decimal_mark = "," if re.search(r",\d*$", self.points) else "."
        for person, row in self.rows.items():
            if person in grades and not self.exemption(person):
                grade = f"{grades[person]:.2f}".replace(".", decimal_mark)
                # The last cell is a grade, a date, or the instructor's own comment.
                cells = [*map(as_text, row[:-1]), row[-1]]
                cells[self.column] = grade
                lines.append(cells)
        return to_csv(lines, self.delimiter)


def read_gradebook(path: Path, assignment: Assignment, column: str | None = None) -> Gradebook:
    """Read an export. `column` names the column to fill, where its title does not tell."""
    canvas = read_table(path, _is_canvas_header)
    table = canvas or read_table(path, _is_moodle_header)
    if table is None:
        raise UsageError(
            f"{path} is not a Canvas gradebook export (Student, ID, ...) or a Moodle grading"
            " worksheet (with Identifier first); a plain class list goes after --roster"
        )
    if canvas:
        gradebook = _read_canvas(table, _canvas_column(table, assignment, column))
    else:
        gradebook = _read_moodle(table, _moodle_column(table, column))
    if not gradebook.rows:
        raise UsageError(f"{path} lists no students")
    return gradebook


def _is_canvas_header(row: list[str], _: list[str]) -> bool:
    titles = set(map(plain, row))
    return "id" in titles and bool(titles & {"student", "lastname"})


def _read_canvas(table: Table, grade: int) -> Gradebook:
    """Keep only one assignment: the others' exported grades would replace newer ones."""
    kept = {}
    for title in _CANVAS_IDENTITY:
        column = table.column(title)
        if column is not None:
            kept[title] = column
    heading = [["Student", "ID", *kept, "Section", table.header[grade]]]
    rows: dict[Person, list[str]] = {}
    points, seen = "", set[str]()
    for line, row in table.rows.items():
        person = read_person(table, line)
        if plain(person.name) == POINTS_ROW:
            points = row[grade] and _points(row[grade], table, line)
            heading[1:] = [["    Points Possible", *[""] * (len(kept) + 2), points]]
        elif person.name:
            if not person.id.isdecimal():
                raise table.error(line, f"the ID of {person.name} is {person.id!r}, not a number")
            _require_new_id(person, seen, table, line)
            person.lms = "Canvas"
            person.aliases.discard(person.id)
            identity = [person.name, person.id, *(row[at] for at in kept.values())]
            rows[person] = [*identity, "".join(person.sections), row[grade]]
    return Gradebook("Canvas", heading, rows, len(heading[0]) - 1, points, table.delimiter)


def _canvas_column(table: Table, assignment: Assignment, wanted: str | None) -> int:
    names = set(map(plain, [wanted] if wanted else [assignment.manifest.title, assignment.name]))
    columns, exact, partial = [], [], []
    for at, title in enumerate(table.header):
        match = _CANVAS_ASSIGNMENT.fullmatch(title)
        if match:
            columns.append(at)
            if names & {plain(title), plain(match[1]), match[2]}:
                exact.append(at)
            if names & _phrases(match[1]):
                partial.append(at)
    if not columns:
        raise UsageError(f"{table.path} has no assignment's column, such as 'Project 3 (5512)'")
    found = exact or partial
    if not found and not wanted and len(columns) == 1:
        ids = table.column("ID") or 0
        if not any(row[ids] and row[columns[0]] for row in table.rows.values()):
            found = columns  # the only assignment, and it has no grades yet
    if len(found) != 1:
        choices = ", ".join(repr(table.header[at]) for at in found or columns)
        raise UsageError(f"{table.path}: name the column to fill with --column, from: {choices}")
    return found[0]


def _phrases(title: str) -> set[str]:
    """Return each run of whole words, so that "Lab 1" is not found in "Lab 12"."""
    parts = re.findall(r"[^\W_]+", title.casefold())
    return {"".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)}


def _is_moodle_header(row: list[str], below: list[str]) -> bool:
    """Headers are translated, so look for "Participant 731" in the row below."""
    return (
        len(row) >= 4
        and len(below) >= 2
        and not _MOODLE_PARTICIPANT.fullmatch(row[0])
        and _MOODLE_PARTICIPANT.fullmatch(below[0]) is not None
    )


def _read_moodle(table: Table, grade: int) -> Gradebook:
    """Keep every column: Moodle itself skips a row that has changed since the export."""

    def cell(row: list[str], title: str) -> str:
        column = table.column(title)
        return "" if column is None else row[column].strip("-")

    rows: dict[Person, list[str]] = {}
    locked, unsubmitted = set(), {}
    points, seen = "", set[str]()
    for line, row in table.rows.items():
        participant = _MOODLE_PARTICIPANT.fullmatch(row[0])
        if not participant:
            raise table.error(line, f"expected a cell such as 'Participant 731', not {row[0]!r}")
        points = _points(row[grade + 1], table, line)
        person = read_person(table, line)
        # Blind marking hides the names.
        person.name = printable(row[0] if table.column("Status") == 1 else row[1])
        person.id, person.lms = participant[1], "Moodle"
        person.labels = set(map(printable, row[1:grade]))
        person.aliases |= {label for label in person.labels if "@" in label}
        person.submitted = cell(row, "Last modified (submission)")
        status = " ".join(cell(row, "Status").split())
        dates = [cell(row, "Due date"), cell(row, "Extension due date")]
        person.due_dates = list(filter(None, dates)) + _MOODLE_EXTENSION.findall(status)
        if plain(cell(row, "Grade can be changed")) == "no":
            locked.add(person)
        unfinished = _MOODLE_UNSUBMITTED.match(status)
        if unfinished:
            unsubmitted[person] = unfinished[0]
        _require_new_id(person, seen, table, line)
        rows[person] = row
    heading = [table.header]
    return Gradebook("Moodle", heading, rows, grade, points, table.delimiter, locked, unsubmitted)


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


def _require_new_id(person: Person, seen: set[str], table: Table, line: int) -> None:
    if person.id in seen:
        raise table.error(line, f"{person} is listed twice")
    seen.add(person.id)


def _points(cell: str, table: Table, line: int) -> str:
    if _number(cell) is None or re.fullmatch(r"[1-9]\d{0,2}[.,]000", cell):  # 1 or 1000?
        raise table.error(line, f"the assignment's points are {cell!r}, not a number like 45.00")
    return cell


def _number(cell: str) -> float | None:
    """Read 45, 12,5, 1,000.00 or 1.000,00. As in Canvas, the last mark is the decimal one."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,'\s]\d{3})+?)(?:[.,](\d*))?", cell)
    if not match:
        return None
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or ""))
