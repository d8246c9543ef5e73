"""What the exports of all systems have in common, and the import file that is made from one."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.files import to_csv
from autograder.staff.roster.people import Person
from autograder.staff.roster.tables import Table, plain

_LEFT_ALONE = {"ex": "excused", "na": "not assigned"}


class Column(NamedTuple):
    """One assignment's column of grades."""

    place: int  # in the export's rows
    title: str  # the assignment's alone
    id: str
    points: str  # as the export spells them
    problem: str = ""  # why it cannot be filled


@dataclass(frozen=True)
class Export:
    """The columns that the LMS needs to know a student, and every column of grades."""

    lms: str
    heading: list[list[str]]
    rows: dict[Person, list[str]]
    columns: list[Column]
    delimiter: str = ","
    locked: set[Person] = field(default_factory=set)  # Moodle would skip their grades
    unsubmitted: dict[Person, str] = field(default_factory=dict)  # with Moodle's word for it

    def exemption(self, person: Person, column: Column) -> str | None:
        """Return why the student needs no grade, if the gradebook says so."""
        return _LEFT_ALONE.get(plain(self.rows[person][column.place]))

    def import_file(self, grades: Mapping[Column, Mapping[Person, float]]) -> str:
        """Return the file that enters these grades.

        A blank would clear a grade, and an exported one may be out of date. So other columns are
        left out, and so is each student with no new grade. Any other cell repeats the export.
        """
        left_out = {column.place for column in self.columns if column not in grades}
        lines = list(self.heading)
        for person, row in self.rows.items():
            new = {}
            for column, by_person in grades.items():
                if person in by_person and not self.exemption(person, column):
                    new[column.place] = _spell(by_person[person], like=column.points)
            if new:
                lines.append([new.get(place, cell) for place, cell in enumerate(row)])
        kept = [place for place in range(len(lines[0])) if place not in left_out]
        return to_csv(([line[place] for place in kept] for line in lines), self.delimiter)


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
