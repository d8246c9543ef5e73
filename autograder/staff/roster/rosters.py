"""The roster: any table with a name, id, login or e-mail column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.staff.roster.people import Directory, Person, contradict, is_rounded, match_by_name
from autograder.staff.roster.tables import Table, plain, read_table
from autograder.support.errors import UsageError
from autograder.support.files import printable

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
IDENTIFIER = "identifier"  # the staff's own name, login or address for the student
POINTS_ROW = "pointspossible"

_ALIASES = (*IDS, *OTHER_IDS, *LOGINS, *EMAILS)
IDENTITIES = {plain(title) for title in (*NAMES, *FAMILY_NAMES, *_ALIASES, IDENTIFIER)}


def read_roster(path: Path) -> list[Person]:
    """Read a roster. A student with several rows, as for two sections, becomes one person."""
    table = read_table(path, _is_header)
    if table is None:
        raise UsageError(f"{path} has no header row with a name, id, login or email column")
    people: dict[object, Person] = {}
    for line in table.rows:
        person = read_student(table, line)
        if plain(person.name) in ("", POINTS_ROW):
            continue
        key = person.id or person.aliases or line
        if known := people.get(key):
            if known.name != person.name and known.has_name and person.has_name:
                raise table.error(line, f"{person.name} has the same id as {known.name}")
            person = _joined(known, person)
        people[key] = person
    if not people:
        raise UsageError(f"{path} lists no students")
    return list(people.values())


def read_student(table: Table, line: int) -> Person:
    """Read one row of a table that the staff made, and that no LMS exported."""
    return _with_identifier(read_person(table, line), table, line)


def read_person(table: Table, line: int) -> Person:
    """Read one row. Where it has no name, the login, address or id takes its place."""
    cell = partial(_cell, table, line)
    name = cell(*NAMES) or ", ".join(filter(None, [cell(*FAMILY_NAMES), cell(*GIVEN_NAMES)]))
    aliases = frozenset(map(cell, _ALIASES)) - {""}
    for alias in filter(is_rounded, aliases):
        problem = f"a spreadsheet has rounded an id to {alias}" + (f", for {name}" if name else "")
        advice = "export the file again; if you must edit it, format that column as text first"
        raise table.error(line, f"{problem}; {advice}")
    logins = frozenset(map(cell, LOGINS)) - {""}
    return Person(
        name or min(logins or aliases, default=""),
        cell(*IDS),
        aliases=aliases,
        logins=logins,
        sections=tuple(filter(None, [cell(*SECTIONS)])),
        group=cell(*GROUPS),
        folder=cell(*FOLDERS).rstrip("/").rpartition("/")[2].removesuffix(".git"),
    )


def merge(gradebook: Sequence[Person], roster: Sequence[Person]) -> list[Person]:
    """Add what the roster knows to the gradebook's students, and return everyone in either."""
    same = same_students(Directory(gradebook), roster) if roster else {}
    merged = {person: person for person in gradebook}
    for person, listed in same.items():
        merged[listed] = _joined(merged[listed], person)
    return [*merged.values(), *(person for person in roster if person not in same)]


def same_students(directory: Directory, people: Sequence[Person]) -> dict[Person, Person]:
    """Find the people of another list in `directory`. Whoever is in doubt is left out."""
    possible = {person: _by_identifier(person, directory) for person in people}
    identified = set().union(*possible.values())
    by_name = {} if all(possible.values()) else match_by_name(list(people), directory)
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


def recognise(strangers: Sequence[Person], people: Sequence[Person]) -> dict[Person, Person]:
    """Like `same_students`, but quick for two versions of one list, which mostly agree."""

    def unique(group: Sequence[Person]) -> dict[tuple[str, str], Person]:
        counts = Counter((person.name, person.id) for person in group)
        return {(p.name, p.id): p for p in group if counts[p.name, p.id] == 1}

    ours, same = unique(people), {}
    for key, stranger in unique(strangers).items():
        if key in ours and (stranger.id or not contradict(stranger, ours[key])):
            same[stranger] = ours[key]
    taken = set(same.values())
    rest = [stranger for stranger in strangers if stranger not in same]
    return same | same_students(Directory(p for p in people if rest and p not in taken), rest)


def _cell(table: Table, line: int, *titles: str) -> str:
    column = table.column(*titles)
    if column is None or not plain(table.rows[line][column]):  # empty, or only a dash
        return ""
    text = printable(table.rows[line][column]).removeprefix("#")  # as Brightspace marks its ids
    return re.sub(r"^(\d+)\.0+$", r"\1", text)  # an id saved as a number


def _with_identifier(person: Person, table: Table, line: int) -> Person:
    """Beside a git account, `name` is a profile name, which can be blank or a classmate's."""
    if table.column(IDENTIFIER) is None:
        return person
    identifier = _cell(table, line, IDENTIFIER)
    if table.column(*FOLDERS) is not None or not person.name:
        person = replace(person, name=identifier or min(person.aliases, default=""))
    if re.fullmatch(r"[^\s,]+", identifier):
        number = identifier if identifier.isdecimal() else ""
        person = replace(person, id=person.id or number, aliases=person.aliases | {identifier})
    return person


def _by_identifier(person: Person, directory: Directory) -> set[Person]:
    found: set[Person] = set()
    for alias in person.aliases:
        found |= directory.with_alias(alias)
    if not found and not person.has_name:  # there is no name to go by, so an address must do
        found = set().union(*map(directory.with_address, person.emails))
    if found:
        return found
    # A registrar's id can equal another student's Canvas id, so the rest must agree too.
    for other in directory.with_id(person.id):
        if person.has_name:
            agrees = other in directory.with_name(person.name)
        else:
            agrees = other.lms == "Canvas" and not contradict(person, other)
        if agrees:
            found.add(other)
    return found


def _joined(person: Person, other: Person) -> Person:
    return replace(
        person,
        name=person.name if person.has_name else other.name,
        aliases=person.aliases | other.aliases,
        logins=person.logins | other.logins,
        sections=person.sections + other.sections,
        group=other.group or person.group,
        folder=other.folder or person.folder,
    )


def _is_header(row: list[str], below: list[str]) -> bool:
    # A lone cell above a wider row is a title.
    return any(plain(cell) in IDENTITIES for cell in row) and (len(row) > 1 or len(below) < 2)
