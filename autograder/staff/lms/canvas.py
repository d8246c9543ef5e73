"""Canvas's gradebook export."""

import re

from autograder.files import as_text
from autograder.staff.lms.export import Column, Export, points_problem, require_new
from autograder.staff.roster.people import Person
from autograder.staff.roster.rosters import POINTS_ROW, read_person
from autograder.staff.roster.tables import Table, plain

_IDENTITY = ("SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)")


def is_header(row: list[str], _below: list[str]) -> bool:
    titles = set(map(plain, row))
    return "id" in titles and bool(titles & {"student", "lastname"})


def read_export(table: Table) -> Export:
    """Put the columns in the order that the importer insists on, whatever the export's is."""
    kept = {title: at for title in _IDENTITY if (at := table.column(title)) is not None}
    found = {at: m for at, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(title))}
    identity = ["Student", "ID", *kept, "Section"]
    heading = [[*identity, *(table.header[at] for at in found)]]
    rows: dict[Person, list[str]] = {}
    points, points_line, seen = [""] * len(found), 0, set[str]()
    for line, row in table.rows.items():
        person = read_person(table, line)
        grades = [row[at] for at in found]
        if plain(person.name) == POINTS_ROW:
            points, points_line = grades, line
            heading[1:] = [["    Points Possible", *[""] * (len(identity) - 1), *points]]
        elif person.name:
            if not person.id.isdecimal():
                raise table.error(line, f"the ID of {person.name} is {person.id!r}, not a number")
            require_new(person.id, seen, person, table, line)
            person.lms = "Canvas"
            person.aliases.discard(person.id)
            cells = [person.name, person.id, *(row[at] for at in kept.values())]
            rows[person] = [*map(as_text, [*cells, "".join(person.sections)]), *grades]

    columns = []
    for number, (match, maximum) in enumerate(zip(found.values(), points, strict=True)):
        problem = ""
        if maximum and points_problem(maximum):
            problem = f"line {points_line}: {points_problem(maximum)}"
        elif total := _TOTAL.search(match[1]):
            problem = f"Canvas imports no column with {total[0]!r} in its title"
        columns.append(Column(len(identity) + number, match[1], match[2], maximum, problem))
    return Export("Canvas", heading, rows, columns, table.delimiter)
