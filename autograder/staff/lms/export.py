"""What the exports of all systems have in common, and the import file that is made from one."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from autograder.staff.roster.people import Person
from autograder.staff.roster.tables import Table
from autograder.support.files import to_csv


class Column(NamedTuple):
    """One assignment's column of grades."""

    place: int  # in the export's rows
    title: str  # the assignment's alone
    id: str
    points: str  # as the export spells them
    problem: str = ""  # why it cannot be filled


class Row(NamedTuple):
    """One student in an export. Only a Moodle worksheet has more than the first two fields."""

    person: Person
    cells: list[str]
    labels: frozenset[str] = frozenset()  # one of them may be the name of their group
    submitted: str = ""  # the time
    due_dates: tuple[str, ...] = ()  # their own
    has_unread_dates: bool = False
    unsubmitted: str = ""  # Moodle's words, unless they are known to mean "submitted"
    is_locked: bool | None = False  # None is not known


Entries = Mapping[Column, Mapping[int, float]]  # grades to enter, by the line of the export


@dataclass(frozen=True)
class Export:
    """The columns that the LMS needs to know a student, and every column of grades."""

    lms: str
    heading: list[list[str]]
    rows: dict[int, Row]  # by line
    columns: list[Column]
    delimiter: str = ","

    @property
    def people(self) -> list[Person]:
        return [row.person for row in self.rows.values()]

    def import_file(self, entries: Entries) -> str:
        """Return the file that enters these grades, for the students who have all of them.

        A blank would clear a grade, and an exported one may be out of date. So the file has no
        other column of grades, and no other student.
        """
        left_out = {column.place for column in self.columns if column not in entries}
        lines = list(self.heading)
        for line, row in self.rows.items():
            if all(line in grades for grades in entries.values()):
                cells = list(row.cells)
                for column, grades in entries.items():
                    cells[column.place] = _spell(grades[line], like=column.points)
                lines.append(cells)
        kept = [place for place in range(len(lines[0])) if place not in left_out]
        return to_csv(([line[place] for place in kept] for line in lines), self.delimiter)


@lru_cache(maxsize=2**12)  # every grade asks for its cell and for the maximum
def read_number(cell: str) -> float | None:
    """Read 45, 12,5, 1,000.00 or 1.000,00. As in Canvas, the last mark is the decimal one."""
    cell = unicodedata.normalize("NFKC", cell)  # East Asian keyboards type full-width figures
    if re.fullmatch(r"\d([.,]\d+)?[Ee][+-]\d\d", cell):  # a spreadsheet's Scientific format
        return float(cell.replace(",", "."))
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,'\s]\d{3})+?)(?:[.,](\d*))?", cell)
    if not match:
        return None
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or ""))


def points_problem(cell: str) -> str:
    """Say what is wrong with an assignment's points, if anything is."""
    if read_number(cell) is None or re.fullmatch(r"[1-9]\d{0,2}[.,]000", cell):  # 1 or 1000?
        return f"the assignment's points are {cell!r}, not a number like 45.00"
    return ""


def require_new(key: str, seen: set[str], person: Person, table: Table, line: int) -> None:
    """Refuse a student who has the same key, such as an id, as one in an earlier row."""
    if key in seen:
        raise table.error(line, f"{person} is listed twice")
    seen.add(key)


def _spell(grade: float, like: str) -> str:
    """Write a grade with the decimal mark of another number."""
    has_comma = re.search(r",\d*([Ee].*)?$", unicodedata.normalize("NFKC", like))
    return f"{grade:.2f}".replace(".", "," if has_comma else ".")
