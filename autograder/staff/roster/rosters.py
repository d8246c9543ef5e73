"""The roster: any table with a name, id, login or e-mail column."""

import re
from collections import Counter
from pathlib import Path

from autograder.errors import UsageError
from autograder.staff.archives import printable
from autograder.staff.roster.people import Directory, Person, contradict, is_rounded, match_by_name
from autograder.staff.roster.tables import Table, plain, read_table

NAMES = ("name", "student", "full name", "student name")
GIVEN_NAMES = ("first name", "given name", "first")
FAMILY_NAMES = ("last name", "family name", "surname", "last")
IDS = ("canvas id", "canvas user id", "id", "user id", "student id", "sid", "student number")
OTHER_IDS = ("sis user id", "sis id", "id number", "org defined id")
LOGINS = ("login", "login id", "sis login id", "username", "netid")
EMAILS = ("email", "email address", "mail")
SECTIONS = ("section", "sections", "section name")
GROUPS = ("group", "group name", "team", "team name")
FOLDERS = (
    "folder", "repository", "repo", "repository name", "student repository name", "repository url",
    "git login", "github username", "github login", "gitlab username",
)  # fmt: skip
POINTS_ROW = "pointspossible"

_ALIASES = (*IDS, *OTHER_IDS, *LOGINS, *EMAILS)
_IDENTITIES = {plain(title) for title in (*NAMES, *FAMILY_NAMES, *_ALIASES)}


def read_roster(path: Path) -> list[Person]:
    """Read a roster. A student with several rows, as for two sections, becomes one person."""
    table = read_table(path, _is_header)
    if table is None:
        raise UsageError(f"{path} has no header row with a name, id, login or email column")
    people: dict[object, Person] = {}
    for line in table.rows:
        person = read_person(table, line)
        if plain(person.name) in ("", POINTS_ROW):
            continue
        known = people.setdefault(person.id or frozenset(person.aliases) or line, person)
        if known.name != person.name and _has_name(known) and _has_name(person):
            raise table.error(line, f"{person.name} has the same id as {known.name}")
        if known is not person:
            _absorb(known, person)
    if not people:
        raise UsageError(f"{path} lists no students")
    return list(people.values())


def read_person(table: Table, line: int) -> Person:
    """Read one row. Where it has no name, the login, address or id takes its place."""
    row = table.rows[line]

    def cell(*titles: str) -> str:
        column = table.column(*titles)
        if column is None or not plain(row[column]):  # empty, or only a dash
            return ""
        text = printable(row[column]).removeprefix("#")  # Brightspace marks ids and logins so
        return re.sub(r"^(\d+)\.0+$", r"\1", text)  # an id saved as a number

    name = cell(*NAMES) or ", ".join(filter(None, [cell(*FAMILY_NAMES), cell(*GIVEN_NAMES)]))
    aliases = {cell(title) for title in _ALIASES} - {""}
    for alias in filter(is_rounded, aliases):
        problem = f"a spreadsheet has rounded an id to {alias}" + (f", for {name}" if name else "")
        advice = "export the file again; if you must edit it, format that column as text first"
        raise table.error(line, f"{problem}; {advice}")
    logins = {cell(title) for title in LOGINS} - {""}
    return Person(
        name or min(logins or aliases, default=""),
        cell(*IDS),
        aliases=aliases,
        logins=logins,
        sections=list(filter(None, [cell(*SECTIONS)])),
        group=cell(*GROUPS),
        folder=cell(*FOLDERS).rstrip("/").rpartition("/")[2].removesuffix(".git"),
    )


def merge(gradebook: list[Person], roster: list[Person]) -> list[Person]:
    """Add what the roster knows to the gradebook's students, and return everyone in either."""
    same = same_students(Directory(gradebook), roster)
    for person, listed in same.items():
        _absorb(listed, person)
    return gradebook + [person for person in roster if person not in same]


def same_students(directory: Directory, people: list[Person]) -> dict[Person, Person]:
    """Find the people of another list in `directory`. Whoever is in doubt is left out."""
    possible = {person: _by_identifier(person, directory) for person in people}
    identified = set().union(*possible.values())
    by_name = {} if all(possible.values()) else match_by_name(people, directory)
    for person in people:
        possible[person] = possible[person] or by_name[person] - identified
        if len(possible[person]) > 1:
            possible[person] &= directory.with_full_name(person.name)
    wanted_by = Counter(other for others in possible.values() for other in others)
    same = {}
    for person, others in possible.items():
        other = others.pop() if len(others) == 1 else None
        if other and (other in identified or wanted_by[other] == 1):
            same[person] = other
    return same


def _by_identifier(person: Person, directory: Directory) -> set[Person]:
    found: set[Person] = set()
    for alias in person.aliases:
        found |= directory.with_alias(alias)
    if found:
        return found
    # A registrar's id can equal another student's Canvas id, so the rest must agree too.
    for other in directory.with_id(person.id):
        if _has_name(person):
            agrees = other in directory.with_name(person.name)
        else:
            agrees = other.lms == "Canvas" and not contradict(person, other)
        if agrees:
            found.add(other)
    return found


def _has_name(person: Person) -> bool:
    return person.name not in person.aliases


def _absorb(person: Person, other: Person) -> None:
    if not _has_name(person):
        person.name = other.name
    person.aliases |= other.aliases
    person.logins |= other.logins
    person.sections += other.sections
    person.group = other.group or person.group
    person.folder = other.folder or person.folder


def _is_header(row: list[str], below: list[str]) -> bool:
    # A lone cell above a wider row is a title.
    return any(plain(cell) in _IDENTITIES for cell in row) and (len(row) > 1 or len(below) < 2)
