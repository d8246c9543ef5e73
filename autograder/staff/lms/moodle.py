"""Moodle: its download, and its offline grading worksheet, which belongs to one assignment."""

import re
from collections.abc import Callable
from dataclasses import replace

from autograder.staff.archives import Entry
from autograder.staff.lms.export import (
    Column,
    Export,
    Row,
    points_problem,
    read_number,
    require_new,
)
from autograder.staff.lms.uploads import Contents, EntryName, Submitter, group_named
from autograder.staff.roster.rosters import read_person
from autograder.staff.roster.tables import Table, plain
from autograder.staff.roster.times import translate_times
from autograder.support.errors import UsageError
from autograder.support.files import as_text, one_line, printable

_FOLDER = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.+)?"
)
_PARTICIPANT = re.compile(r"[^\d,;]+?(\d+)")
_EXTENSION = re.compile(r"Extension granted until:?\s*(.+?)(?: - |$)", re.IGNORECASE)
_UNSUBMITTED = re.compile(r"Draft \(not submitted\)|No submission|Reopened", re.IGNORECASE)
_CLOCK = re.compile(r"\d:\d\d")

# In another language, a word that is not here holds the grade until the staff have read it.
_SUBMITTED = re.compile(
    "(Zur Bewertung )?abgegeben|Remis pour évaluation|Enviado para calificar|Enviado para avaliação"
    "|Consegnato per la valutazione|Ingestuurd om te beoordelen|Submitted for grading",
    re.IGNORECASE,
)
_YES = {"yes", "ja", "oui", "sí", "sì", "si", "sim", "tak", "да", "はい", "是"}
_NO = {"no", "nein", "nee", "nej", "nei", "non", "não", "nie", "нет", "いいえ", "否"}


def read_download(entries: list[Entry]) -> Contents | None:
    """Group the entries by student or group, if they have Moodle's names."""
    names = {}
    for entry in entries:
        if match := _FOLDER.fullmatch(entry.name):
            who = Submitter(match["name"], match["id"] or "")
            names[entry.name] = EntryName(who, replace(entry, name=match["file"] or entry.name))
    contents, others = group_named("Moodle", entries, names)
    return contents.with_folders(others) if contents.bundles else None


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
    grade = _grade_column(table, column)
    rows, points, seen = {}, "", set[str]()
    for line, cells in table.rows.items():
        points = cells[grade + 1]
        if problem := points_problem(points):
            raise table.error(line, problem)
        rows[line] = _read_student(table, line, grade)
        require_new(rows[line].person.id, seen, rows[line].person, table, line)
    if table.column("Identifier") is not None:
        rows = {line: _with_english_details(row, table) for line, row in rows.items()}
    else:
        rows = _with_translated_details(rows, table, grade)
    columns = [Column(grade, table.header[grade], "", points)]
    return Export("Moodle", [table.header], rows, columns, table.delimiter)


def _read_student(table: Table, line: int, grade: int) -> Row:
    cells = table.rows[line]
    participant = _PARTICIPANT.fullmatch(cells[0])
    if not participant:
        raise table.error(line, f"expected a cell such as 'Participant 731', not {cells[0]!r}")
    person, labels = read_person(table, line), frozenset(map(printable, cells[1:grade]))
    name = cells[0] if table.column("Status") == 1 else cells[1]  # blind marking hides the names
    aliases = person.aliases | {label for label in labels if "@" in label}
    person = replace(person, name=printable(name), id=participant[1], aliases=aliases)
    # The last cell is a date, or the instructor's own comment.
    safe_cells = [*map(as_text, cells[:-1]), cells[-1]]
    return Row(replace(person, lms="Moodle", line=line), safe_cells, labels)


def _with_english_details(row: Row, table: Table) -> Row:
    def cell(title: str) -> str:
        at = table.column(title)
        return "" if at is None else table.rows[row.person.line][at].strip("-")

    status = one_line(cell("Status"))
    dates = [cell("Due date"), cell("Extension due date"), *_EXTENSION.findall(status)]
    unfinished = _UNSUBMITTED.match(status)
    return row._replace(
        submitted=cell("Last modified (submission)"),
        due_dates=tuple(filter(None, dates)),
        unsubmitted=unfinished[0] if unfinished else "",
        is_locked=plain(cell("Grade can be changed")) == "no",
    )


def _with_translated_details(rows: dict[int, Row], table: Table, grade: int) -> dict[int, Row]:
    """The headings are translated, but the columns always come in the same order."""

    def columns(places: range, fits: Callable[[str], object]) -> list[int]:
        return [at for at in places if all(fits(cells[at]) for cells in table.rows.values())]

    before, after = range(1, grade), range(grade + 2, len(table.header))
    status = _status_column(table, before)
    due_dates = columns(before[status:], _is_time)
    times = columns(after, _is_time)  # of the submission, and then of the grade
    submitted = times[0] if len(times) > 1 else None
    answers = columns(after, lambda cell: cell.casefold() in _YES | _NO)
    texts = {cells[submitted] for cells in table.rows.values()} if submitted else set()
    readable = translate_times(sorted(texts))

    detailed = {}
    for line, cells in table.rows.items():
        state, *remarks = one_line(cells[status]).split(" - ")
        time = cells[submitted].strip("-") if submitted else ""
        dates = [*remarks, *(cells[at] for at in due_dates)]
        is_locked = None if after else False
        detailed[line] = rows[line]._replace(
            submitted=readable.get(time, time),
            has_unread_dates=any(map(_CLOCK.search, dates)),
            unsubmitted="" if _SUBMITTED.match(state) else state,
            is_locked=cells[answers[0]].casefold() in _NO if answers else is_locked,
        )
    return detailed


def _status_column(table: Table, places: range) -> int:
    """It has a known phrase, or else it is the first after the names and addresses."""
    for at in places:
        if any(_SUBMITTED.match(cells[at]) for cells in table.rows.values()):
            return at
    addresses = [at for at in places if any("@" in cells[at] for cells in table.rows.values())]
    return table.column("Status") or min(max(addresses, default=1) + 1, places.stop - 1)


def _is_time(cell: str) -> bool:
    return cell == "-" or _CLOCK.search(cell) is not None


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
