"""Blackboard Learn: its download, which may hold several attempts each, and its Grade Center."""

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from autograder.staff.archives import Entry, Unreadable, reading
from autograder.staff.lms.export import Column, Export, Row, points_problem, require_new
from autograder.staff.lms.uploads import Contents, EntryName, Submitter, group_attempts
from autograder.staff.roster.people import identifier
from autograder.staff.roster.rosters import read_person
from autograder.staff.roster.tables import Table
from autograder.support.errors import UsageError
from autograder.support.files import as_text, decode_text, printable

MAX_RECEIPT_LINE = 1000

# Q-learning_aovale_attempt_2026-10-05-22-41-07_analysis.py. The receipt has .txt after the time.
# The word before the time is in the site's language.
_ATTEMPT = re.compile(
    r"(?P<owner>.+?_.+?)_[^\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT = re.compile(r"[^:\uff1a]*[:\uff1a]\s*(?P<name>.*?)\s*\((?P<login>[^()]+)\)")
_IDENTITY = ("Last Name", "First Name", "Username")
# Q-learning [Total Pts: 45 Score] |664617. A calculated column has "up to 45", and does not match.
_ASSIGNMENT = re.compile(
    r"(?P<title>.*?)\s*\[[^\[:]+:\s*(?P<points>[\d.,]+)\s*(?P<shown_as>[^\]]*)\]\s*\|(?P<id>\d+)",
    re.DOTALL,
)


def read_download(entries: list[Entry]) -> Contents | None:
    """Group the entries by student, if they have Blackboard's names. An id is a login."""
    matches = []
    receipts: dict[str, Submitter] = {}
    for entry in entries:
        match = _ATTEMPT.fullmatch(entry.name)
        if match:
            matches.append((entry, match))
            if not match["file"] and (who := _read_receipt(entry, match["owner"])):
                receipts[match["owner"]] = who
    title = _title({match["owner"] for _, match in matches}, receipts)
    attempts = {}
    for entry, match in matches:
        login = match["owner"].removeprefix(title)
        who = receipts.get(match["owner"]) or Submitter(login, login)
        # A receipt is no work of the student's, but it shows that they made an attempt.
        content = replace(entry, name=match["file"]) if match["file"] else Entry("", children=list)
        attempts[entry.name] = EntryName(who, content, _time(match["time"]))
    return group_attempts("Blackboard", entries, attempts)


def is_header(row: list[str], _below: list[str]) -> bool:
    """Tell whether a row holds the titles of a Blackboard export."""
    return any(re.search(r"\]\s*\|\d+$", title) for title in row)


def read_export(table: Table) -> Export:
    """Keep each heading exactly as it is: Blackboard would make a new column of any other."""
    identity = [at for title in _IDENTITY if (at := table.column(title)) is not None]
    if len(identity) < len(_IDENTITY):
        raise UsageError(f"{table.path}: Blackboard needs the columns {', '.join(_IDENTITY)}")
    found = {at: m for at, title in enumerate(table.header) if (m := _ASSIGNMENT.fullmatch(title))}
    rows = {}
    seen: set[str] = set()
    for line, row in table.rows.items():
        person = read_person(table, line)
        login = row[identity[-1]]
        if not login:
            raise table.error(line, "this row has no Username")
        require_new(identifier(login), seen, person, table, line)
        person = replace(person, id=person.id or login, line=line)
        cells = [*(as_text(row[at]) for at in identity), *(row[at] for at in found)]
        rows[line] = Row(person, cells)

    columns = []
    for place, match in enumerate(found.values(), start=len(identity)):
        problem = points_problem(match["points"])
        if match["shown_as"].strip().casefold() not in ("", "score"):
            problem = f"it shows a {match['shown_as']}; set its Primary Display to Score"
        columns.append(Column(place, match["title"], match["id"], match["points"], problem))
    return Export("Blackboard", [[*_IDENTITY, *(table.header[at] for at in found)]], rows, columns)


def _read_receipt(receipt: Entry, owner: str) -> Submitter | None:
    """Its first line is "Name: Ana Ovale (aovale)", with the label in the site's language."""
    if receipt.open is None:
        return None
    with suppress(Unreadable), reading(), receipt.stream() as stream:
        line = decode_text(stream.readline(MAX_RECEIPT_LINE)).partition("\n")[0]
        match = _RECEIPT.fullmatch(printable(line).strip())
        if match and owner.endswith(f"_{match['login']}"):
            return Submitter(match["name"] or match["login"], match["login"])
    return None


def _title(owners: set[str], receipts: dict[str, Submitter]) -> str:
    """Return what stands before each login. Both may hold underscores, so receipts decide."""
    titles = Counter(owner.removesuffix(who.id) for owner, who in receipts.items())
    if titles:
        return titles.most_common(1)[0][0]
    if len(owners) == 1:
        return min(owners).partition("_")[0] + "_"
    shared = os.path.commonprefix(list(owners))  # noqa: RUF071
    return shared[: shared.rfind("_") + 1]


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None
