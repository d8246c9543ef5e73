"""Canvas: its Download Submissions, and its gradebook export."""

import re
import statistics
from collections import Counter
from dataclasses import replace

from autograder.staff.archives import Entry
from autograder.staff.lms.export import Column, Export, Row, points_problem, require_new
from autograder.staff.lms.uploads import Contents, EntryName, Submitter, group_folders, group_named
from autograder.staff.roster.rosters import POINTS_ROW, read_person
from autograder.staff.roster.tables import Table, plain
from autograder.support.files import as_text

_FILE = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_{_FILE}")
_NAMED = re.compile(rf"(?P<name>[^ .]*?)(?P<late>_LATE)?_(?P<id>\d+)_{_FILE}")
# The name ends with the first of a row of numbers, as in group_1_4021_90017_sums.py.
_NUMBERED = re.compile(rf"(?P<name>(?:(?!_\d+_\d+_|_LATE_)[^ .])*_\d+)_(?P<id>\d+)_{_FILE}")
_IDENTITY = ("SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
_TOTAL = re.compile(r"(Current|Final) (Score|Points|Grade)")


def read_download(entries: list[Entry]) -> Contents | None:
    """Group the entries by student, if they have Canvas's names."""
    matches, names = _split_names([entry.name for entry in entries]), {}
    for entry in entries:
        if match := matches[entry.name]:
            names[entry.name] = EntryName(
                Submitter(match["name"], match["id"]),
                replace(entry, name=match["file"] or entry.name),
                is_late=bool(match.groupdict().get("late")),
                serial=int(match["attachment"] or 0),
            )
    contents, others = group_named("Canvas", entries, names)
    # Folders such as ana_2026_10_final only look like Canvas's names: they share one "id".
    ids = {bundle.upload.submitters[0].id for bundle in contents.bundles}
    if 2 * len(ids) <= len(contents.bundles) or len(ids) < len(group_folders(others).bundles):
        return None
    return contents.with_folders(others)


def split_name(name: str, user_id: str = "") -> re.Match[str] | None:
    """Split a Canvas entry's name. Where there are two ways, `user_id` decides between them."""
    numbered = _NUMBERED.fullmatch(name)
    if numbered and numbered["id"] == user_id:
        return numbered
    return _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)


def is_header(row: list[str], _below: list[str]) -> bool:
    """Tell whether a row holds the titles of a Canvas export."""
    titles = set(map(plain, row))
    return "id" in titles and bool(titles & {"student", "lastname"})


def read_export(table: Table) -> Export:
    """Put the columns in the order that the importer insists on, whatever the export's is."""
    kept = {title: at for title in _IDENTITY if (at := table.column(title)) is not None}
    found = {at: m for at, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(title))}
    identity = ["Student", "ID", *kept, "Section"]
    heading = [[*identity, *(table.header[at] for at in found)]]
    rows = {}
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
            person = replace(person, lms="Canvas", aliases=person.aliases - {person.id}, line=line)
            cells = [person.name, person.id, *(row[at] for at in kept.values())]
            rows[line] = Row(person, [*map(as_text, [*cells, "".join(person.sections)]), *grades])

    columns = []
    for number, (match, maximum) in enumerate(zip(found.values(), points, strict=True)):
        problem = title_problem(match[1])
        if maximum and points_problem(maximum):
            problem = f"line {points_line}: {points_problem(maximum)}"
        columns.append(Column(len(identity) + number, match[1], match[2], maximum, problem))
    return Export("Canvas", heading, rows, columns, table.delimiter)


def title_problem(title: str) -> str:
    """Say why an assignment with this title cannot be imported, if that is so."""
    total = _TOTAL.search(title)
    return f"Canvas imports no column with {total[0]!r} in its title" if total else ""


def _split_names(names: list[str]) -> dict[str, re.Match[str] | None]:
    """Split each name. Three numbers in a row have two readings, so the other names decide.

    In group_1_4021_90017_sums.py, the first number is part of the group's name.
    In ovaleana_4021_90017_2026_sums.py, the last one is part of the file's name.
    """
    matches = {name: split_name(name) for name in names}
    unclear, attachments, users = [], [], set()
    for name, usual in matches.items():
        numbered = _NUMBERED.fullmatch(name)
        if usual and numbered:
            unclear.append((usual, numbered))
            users.add((usual["name"], usual["id"]))
        elif usual and usual["attachment"]:
            attachments.append(int(usual["attachment"]))
    # Canvas numbers files as they arrive, so the ids in one download are close together.
    typical = statistics.median_low(attachments) if attachments else None
    namesakes = Counter(slug for slug, _ in users)
    for usual, numbered in unclear:
        if numbered["attachment"] is None:  # a text entry or a link
            is_numbered = True
        elif typical:
            second, third = int(usual["attachment"]), int(numbered["attachment"])
            is_numbered = abs(third - typical) < abs(second - typical)
        else:  # groups are numbered from 1, or share the rest of their name
            is_numbered = len(usual["id"]) <= 2 or namesakes[usual["name"]] > 1
            is_numbered &= int(numbered["attachment"]) > int(numbered["id"])
        if is_numbered:
            matches[usual.string] = numbered
    return matches
