"""The table that `--times` names: any table with a student and a time in each row."""

import re
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from autograder.staff.roster.people import Person
from autograder.staff.roster.rosters import FOLDERS, GROUPS, IDENTITIES, read_student
from autograder.staff.roster.tables import Table, plain, read_table
from autograder.staff.roster.times import Span, order_of_days, read_span, read_zone
from autograder.support.errors import UsageError

MAX_ROWS = 50_000

_WHO = IDENTITIES | set(map(plain, (*FOLDERS, *GROUPS)))
# A title that tells of handing in is preferred to one that only says "time".
_TITLES = (
    re.compile(r"submi[ts]|hand(ed)?in|turn(ed)?in|push|upload|received"),
    re.compile(r"^(date|day|time|dateandtime|datetime|timestamp|when|createdat)$"),
)
_OTHER_TITLES = re.compile(r"due|deadline|graded|offset$|(id|number|url)$")
# Whatever may be meant as a zone. It is either understood or refused, and never passed over.
_ZONE_IN_TITLE = re.compile(
    r"""(?<=[(\[]) (?!(?i:yy|mm|dd|hh|iso|unix|local|24|last|latest)) [^)\]]+
    | (?i: (?<![a-z]) (utc|gmt) (?![a-z]) (\ ?[+-][\d:]+)? )
    | (?i: (?<![a-z]) (eastern|central|mountain|pacific|america|europe|asia|africa|australia) \S* )
    | (?<=[a-z][\ _]) (?!AT\b) [A-Z]{1,3}T\b""",
    re.VERBOSE,
)
_ZONE_COLUMN = re.compile(r"zone$|^tz|offset")
_YEARS = range(2000, 2200)
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d)?(\s*[ap]\.?m\.?)?(\s*(Z|[A-Z]{3,4}|[+-][\d:]+))?", re.I)
_LIKE_A_TIME = re.compile(r"\d[-/.:]\d+[-/.:]\d|\d:\d\d|\b20\d\d\b|^1\d{9}$")


class HandInTime(NamedTuple):
    """One row. A student may have several."""

    who: Person
    span: Span
    line: int


def read_hand_in_times(path: Path, zone: tzinfo) -> list[HandInTime]:
    """Return the rows that have a time. `zone` is the course's."""
    table = read_table(path, _is_header)
    if table is None:
        raise UsageError(
            f"{path} has no header row with a name, id, login, email, folder or group column"
            " beside a column of times"
        )
    if len(table.rows) > MAX_ROWS:
        raise UsageError(f"{path} has more than {MAX_ROWS:,} rows")
    _require_one_assignment(table)
    columns = _time_columns(table)
    texts, zones = _time_texts(table, columns), _stated_zones(table, columns)
    day_first, people, rows = order_of_days(texts.values()), dict[object, Person](), []
    for line, text in texts.items():
        try:
            span = _read_time(text, zones[line], zone, day_first)
        except ValueError as error:
            raise table.error(line, str(error)) from None
        who = read_student(table, line)
        if not (who.name or who.folder or who.group):
            raise table.error(line, "this row has a time, but no student")
        who = people.setdefault((who.name, who.aliases, who.folder, who.group), who)
        rows.append(HandInTime(who, span, line))
    return rows


def _is_header(row: list[str], _below: list[str]) -> bool:
    is_who = [plain(cell) in _WHO for cell in row]
    is_label = row[0].endswith(":")  # as in "Name:", above the table
    return len(row) > 1 and any(is_who) and not is_label


def _require_one_assignment(table: Table) -> None:
    column = table.column("assignment", "assignment name", "assignment title", "assignment id")
    names = set() if column is None else {plain(row[column]) for row in table.rows.values()}
    if len(names - {""}) > 1:
        raise UsageError(f"{table.path} has several assignments; keep only the rows of this one")


def _time_texts(table: Table, columns: list[int]) -> dict[int, str]:
    """Return each row's time by its line. A cell such as "not submitted" holds none."""
    texts = {line: " ".join(row[at] for at in columns).strip() for line, row in table.rows.items()}
    return {line: text for line, text in texts.items() if any(map(str.isdigit, text))}


def _read_time(text: str, stated_zone: str, own: tzinfo, day_first: bool | None) -> Span:
    """A zone in the text comes first, and then the one that the table states for it."""
    start, end = span = read_span(text, own, day_first)
    if start.year not in _YEARS:
        raise ValueError(f"{text!r} cannot be a time of handing in; correct it, or leave it empty")
    if start.tzinfo or not stated_zone:
        return span
    zone = read_zone(stated_zone, own)
    return Span(start.replace(tzinfo=zone), end.replace(tzinfo=zone))


def _stated_zones(table: Table, columns: list[int]) -> dict[int, str]:
    """Return each row's zone by its line: from a column of zones, or else from the times' title."""
    found = (_ZONE_IN_TITLE.search(table.header[at]) for at in columns)
    in_title = next((each[0] for each in found if each), "")
    places = [at for at, title in enumerate(table.header) if _ZONE_COLUMN.search(plain(title))]
    return {
        line: next((row[at] for at in places if row[at] and at not in columns), in_title)
        for line, row in table.rows.items()
    }


def _time_columns(table: Table) -> list[int]:
    """Return the column with the times, or the one with the dates and the one with the hours."""
    dates: list[int] = []
    clocks: list[int] = []
    for at, title in enumerate(table.header):
        cells = [row[at] for row in table.rows.values() if _LIKE_A_TIME.search(row[at])]
        if cells and plain(title) not in _WHO and not _OTHER_TITLES.search(plain(title)):
            (clocks if all(map(_CLOCK.fullmatch, cells)) else dates).append(at)
    dates, clocks = _best_titled(dates, table), _best_titled(clocks, table)
    if not dates:
        raise UsageError(
            f'{table.path} needs a column called "submitted", with times such as 2026-10-05 22:41;'
            " in a spreadsheet, format it as dates and not as numbers"
        )
    if len(dates) > 1 or len(clocks) > 1:
        titles = " or ".join(repr(table.header[at]) for at in dates + clocks)
        raise UsageError(f"{table.path}: the time could be in {titles}; keep only one of them")
    has_hours = any(":" in row[dates[0]] for row in table.rows.values())
    return dates if has_hours else dates + clocks


def _best_titled(columns: list[int], table: Table) -> list[int]:
    titles = {at: plain(_ZONE_IN_TITLE.sub("", table.header[at])) for at in columns}
    for pattern in _TITLES:
        if found := [at for at in columns if pattern.search(titles[at])]:
            return found
    return []
