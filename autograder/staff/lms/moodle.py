"""Moodle's offline grading worksheet, which belongs to one assignment."""

import re

from autograder.errors import UsageError
from autograder.files import as_text
from autograder.staff.archives import printable
from autograder.staff.lms.export import (
    Column,
    Export,
    points_problem,
    read_number,
    require_new,
)
from autograder.staff.roster.people import Person
from autograder.staff.roster.rosters import read_person
from autograder.staff.roster.tables import Table, plain

_PARTICIPANT = re.compile(r"[^\d,;]+?(\d+)")
_EXTENSION = re.compile(r"Extension granted until:?\s*(.+?)(?: - |$)", re.IGNORECASE)
_UNSUBMITTED = re.compile(r"Draft \(not submitted\)|No submission|Reopened", re.IGNORECASE)


def is_header(row: list[str], below: list[str]) -> bool:
    """Headers are translated, so look for "Participant 731" in the row below."""
    return (
        len(row) >= 4
        and len(below) >= 2
        and not _PARTICIPANT.fullmatch(row[0])
        and _PARTICIPANT.fullmatch(below[0]) is not None
    )


def read_export(table: Table, column: str | None) -> Export:
    """Keep every column: Moodle itself skips a row that has changed since the export."""

    def cell(row: list[str], title: str) -> str:
        at = table.column(title)
        return "" if at is None else row[at].strip("-")

    grade = _grade_column(table, column)
    rows: dict[Person, list[str]] = {}
    locked, unsubmitted = set(), {}
    points, seen = "", set[str]()
    for line, row in table.rows.items():
        participant = _PARTICIPANT.fullmatch(row[0])
        if not participant:
            raise table.error(line, f"expected a cell such as 'Participant 731', not {row[0]!r}")
        points = row[grade + 1]
        if problem := points_problem(points):
            raise table.error(line, problem)
        person = read_person(table, line)
        # Blind marking hides the names.
        person.name = printable(row[0] if table.column("Status") == 1 else row[1])
        person.id, person.lms = participant[1], "Moodle"
        person.labels = set(map(printable, row[1:grade]))
        person.aliases |= {label for label in person.labels if "@" in label}
        person.submitted = cell(row, "Last modified (submission)")
        status = " ".join(cell(row, "Status").split())
        dates = [cell(row, "Due date"), cell(row, "Extension due date")]
        person.due_dates = list(filter(None, dates)) + _EXTENSION.findall(status)
        if plain(cell(row, "Grade can be changed")) == "no":
            locked.add(person)
        unfinished = _UNSUBMITTED.match(status)
        if unfinished:
            unsubmitted[person] = unfinished[0]
        require_new(person.id, seen, person, table, line)
        # The last cell is a date, or the instructor's own comment.
        rows[person] = [*map(as_text, row[:-1]), row[-1]]
    columns = [Column(grade, table.header[grade], "", points)]
    return Export("Moodle", [table.header], rows, columns, table.delimiter, locked, unsubmitted)


def _grade_column(table: Table, wanted: str | None) -> int:
    grade = table.column(wanted or "Grade")
    if grade is None and not wanted:  # in any language, it stands before the maximum
        for at in range(2, len(table.header)):
            cells = {row[at] for row in table.rows.values()}
            if len(cells) == 1 and read_number(cells.pop()) is not None:
                grade = at - 1
    if grade is None or grade + 1 == len(table.header):
        raise UsageError(
            f"{table.path}: name the grade's column, which stands before the maximum's,"
            f" with --column, from: {', '.join(map(repr, table.header))}"
        )
    return grade
