"""Blackboard Learn's Grade Center download."""

import re

from autograder.errors import UsageError
from autograder.files import as_text
from autograder.staff.lms.export import Column, Export, points_problem, require_new
from autograder.staff.roster.people import Person, identifier
from autograder.staff.roster.rosters import read_person
from autograder.staff.roster.tables import Table

_IDENTITY = ("Last Name", "First Name", "Username")
# Q-learning [Total Pts: 45 Score] |664617. A calculated column has "up to 45", and does not match.
_ASSIGNMENT = re.compile(
    r"(?P<title>.*?)\s*\[[^\[:]+:\s*(?P<points>[\d.,]+)\s*(?P<shown_as>[^\]]*)\]\s*\|(?P<id>\d+)",
    re.DOTALL,
)


def is_header(row: list[str], _below: list[str]) -> bool:
    return any(re.search(r"\]\s*\|\d+$", title) for title in row)


def read_export(table: Table) -> Export:
    """Keep each heading exactly as it is: Blackboard would make a new column of any other."""
    identity = [at for title in _IDENTITY if (at := table.column(title)) is not None]
    if len(identity) < len(_IDENTITY):
        raise UsageError(f"{table.path}: Blackboard needs the columns {', '.join(_IDENTITY)}")
    found = {at: m for at, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(title))}
    rows: dict[Person, list[str]] = {}
    seen: set[str] = set()
    for line, row in table.rows.items():
        person = read_person(table, line)
        login = row[identity[-1]]
        if not login:
            raise table.error(line, "this row has no Username")
        require_new(identifier(login), seen, person, table, line)
        person.id = person.id or login
        rows[person] = [*(as_text(row[at]) for at in identity), *(row[at] for at in found)]

    columns = []
    for place, match in enumerate(found.values(), start=len(identity)):
        problem = points_problem(match["points"])
        if match["shown_as"].strip().casefold() not in ("", "score"):
            problem = f"it shows a {match['shown_as']}; set its Primary Display to Score"
        columns.append(Column(place, match["title"], match["id"], match["points"], problem))
    return Export("Blackboard", [[*_IDENTITY, *(table.header[at] for at in found)]], rows, columns)
