"""A class list: any CSV with a name, id, login or e-mail column."""

import re
from pathlib import Path

from autograder.errors import UsageError
from autograder.intake.entries import printable
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.tables import Table, plain, read_table

NAMES = ("name", "student", "full name", "student name")
GIVEN_NAMES = ("first name", "given name", "first")
FAMILY_NAMES = ("last name", "family name", "surname", "last")
IDS = ("canvas id", "canvas user id", "id", "user id", "student id", "sid", "student number")
ALIASES = (
    "sis user id", "sis id", "id number", "login", "login id", "sis login id", "username", "netid",
    "email", "email address", "mail",
)  # fmt: skip
SECTIONS = ("section", "sections", "section name")
POINTS_ROW = "pointspossible"

_IDENTITIES = {plain(title) for title in (*NAMES, *FAMILY_NAMES, *IDS, *ALIASES)}


def read_roster(path: Path) -> list[Person]:
    table = read_table(path, _is_header)
    if table is None:
        raise UsageError(f"{path} has no header row with a name, id, login or email column")
    people: dict[object, Person] = {}
    for line, row in table.rows.items():
        person = read_person(table, row)
        if plain(person.name) in ("", POINTS_ROW):
            continue
        # A student in two sections is often listed twice.
        known = people.setdefault(person.id or frozenset(person.aliases) or line, person)
        if known.name != person.name:
            raise table.error(line, f"{person.name} has the same id as {known.name}")
        if known is not person:
            _absorb(known, person)
    if not people:
        raise UsageError(f"{path} lists no students")
    return list(people.values())


def read_person(table: Table, row: list[str]) -> Person:
    def cell(*titles: str) -> str:
        column = table.column(*titles)
        text = "" if column is None else printable(row[column])
        return re.sub(r"^(\d+)\.0+$", r"\1", text)  # a spreadsheet took the id for a number

    aliases = {cell(title) for title in (*IDS, *ALIASES)} - {""}
    name = cell(*NAMES) or ", ".join(filter(None, [cell(*FAMILY_NAMES), cell(*GIVEN_NAMES)]))
    sections = list(filter(None, [cell(*SECTIONS)]))
    return Person(name or min(aliases, default=""), cell(*IDS), "", aliases, sections)


def merge(gradebook: list[Person], roster: list[Person]) -> list[Person]:
    """Add the roster's logins, addresses and sections to the gradebook's students."""
    directory, extra = Directory(gradebook), []
    for person in roster:
        namesakes = directory.with_name(person.name)
        same = {other for alias in person.aliases for other in directory.with_alias(alias)}
        same = same or namesakes & directory.with_id(person.id) or namesakes
        if len(same) == 1:
            _absorb(next(iter(same)), person)
        else:
            extra.append(person)
    return gradebook + extra


def _absorb(person: Person, other: Person) -> None:
    person.aliases |= other.aliases
    person.sections += other.sections


def _is_header(row: list[str], below: list[str]) -> bool:
    # A lone cell above a wider row is a title.
    return any(plain(cell) in _IDENTITIES for cell in row) and (len(row) > 1 or len(below) < 2)
