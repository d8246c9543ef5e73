"""Brightspace's gradebook export."""

import re

from autograder.errors import UsageError
from autograder.staff.lms.export import Column, Export, points_problem, require_new
from autograder.staff.roster.people import Person, identifier
from autograder.staff.roster.rosters import read_person
from autograder.staff.roster.tables import Table, plain

_KEYS = ("OrgDefinedId", "Username")
_END = "End-of-Line Indicator"
# Q-learning Points Grade <Numeric MaxPoints:45 Weight:10>
_ASSIGNMENT = re.compile(
    r"(?P<title>.*?)\s+Points Grade\s*<Numeric MaxPoints:\s*(?P<points>[^\s>]*).*>",
    re.DOTALL | re.IGNORECASE,
)


def is_header(row: list[str], _below: list[str]) -> bool:
    return plain(_END) in map(plain, row) or any(map(_ASSIGNMENT.fullmatch, row))


def read_export(table: Table) -> Export:
    """Keep the keys with their "#", and end each row with the mark that the importer wants."""
    keys = {title: at for title in _KEYS if (at := table.column(title)) is not None}
    if not keys:
        raise UsageError(f"{table.path}: Brightspace needs the column {' or '.join(_KEYS)}")
    found = {at: m for at, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(title))}
    end = table.column(_END)
    rows: dict[Person, list[str]] = {}
    seen: set[str] = set()
    for line, row in table.rows.items():
        person = read_person(table, line)
        values = [row[at].removeprefix("#") for at in keys.values()]
        if not any(values):
            raise table.error(line, f"this row has no {' or '.join(keys)}")
        if end is not None and row[end] != "#":
            raise table.error(line, f"a student's row has # under {_END}, and this one has not")
        for title, value in zip(keys, values, strict=True):
            if value:
                require_new(f"{title} {identifier(value)}", seen, person, table, line)
        person.id = values[0] or values[-1]
        rows[person] = [
            *(value and f"#{value}" for value in values),
            *(row[at] for at in found),
            "#",
        ]

    columns = []
    for place, match in enumerate(found.values(), start=len(keys)):
        points = match["points"]
        columns.append(Column(place, match["title"], "", points, points_problem(points)))
    heading = [*keys, *(table.header[at] for at in found), _END]
    return Export("Brightspace", [heading], rows, columns)
