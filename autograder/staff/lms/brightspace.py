"""Brightspace: its download, which may hold several attempts each, and its gradebook export."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from dateutil.parser import parse

from autograder.staff.archives import Entry
from autograder.staff.lms.export import Column, Export, Row, points_problem, require_new
from autograder.staff.lms.uploads import Contents, EntryName, Submitter, group_attempts
from autograder.staff.roster.people import identifier
from autograder.staff.roster.rosters import read_person
from autograder.staff.roster.tables import Table, plain
from autograder.support.errors import UsageError

# 152711-351765 - Ana Ovale - Oct 5, 2026 930 PM. Older sites add " - analysis.py".
_ATTEMPT = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*20\d\d\S* \d(?:(?! - ).)*)"
    r"(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?P<date>.*[A-Za-z]{3}.*) (?P<hour>\d\d?)(?P<minute>\d\d(?: ?[AP]M)?)")
_KEYS = ("OrgDefinedId", "Username")
_END = "End-of-Line Indicator"
# Q-learning Points Grade <Numeric MaxPoints:45 Weight:10>
_ASSIGNMENT = re.compile(
    r"(?P<title>.*?)\s+Points Grade\s*<Numeric MaxPoints:\s*(?P<points>[^\s>]*).*>",
    re.DOTALL | re.IGNORECASE,
)


def read_download(entries: list[Entry]) -> Contents | None:
    """Group the entries by student, if they have Brightspace's names. No gradebook has the ids."""
    attempts = {}
    for entry in entries:
        if match := _ATTEMPT.fullmatch(entry.name):
            who = Submitter(match["name"], match["user"])
            content = replace(entry, name=match["file"] or entry.name)
            attempts[entry.name] = EntryName(who, content, _time(match["time"]))
    return group_attempts("Brightspace", entries, attempts)


def is_header(row: list[str], _below: list[str]) -> bool:
    """Tell whether a row holds the titles of a Brightspace export."""
    return plain(_END) in map(plain, row) or any(map(_ASSIGNMENT.fullmatch, row))


def read_export(table: Table) -> Export:
    """Keep the keys with their "#", and end each row with the mark that the importer wants."""
    keys = {title: at for title in _KEYS if (at := table.column(title)) is not None}
    if not keys:
        raise UsageError(f"{table.path}: Brightspace needs the column {' or '.join(_KEYS)}")
    found = {at: m for at, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(title))}
    end = table.column(_END)
    rows = {}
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
        person = replace(person, id=values[0] or values[-1], line=line)
        marked = [value and f"#{value}" for value in values]
        rows[line] = Row(person, [*marked, *(row[at] for at in found), "#"])

    columns = []
    for place, match in enumerate(found.values(), start=len(keys)):
        points = match["points"]
        columns.append(Column(place, match["title"], "", points, points_problem(points)))
    heading = [*keys, *(table.header[at] for at in found), _END]
    return Export("Brightspace", [heading], rows, columns)


def _time(text: str) -> datetime | None:
    """Read a time whose month is an English word. A date in figures could be read two ways."""
    if clock := _CLOCK.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return parse(f"{clock['date']} {clock['hour']}:{clock['minute']}")
    return None
