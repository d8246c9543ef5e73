"""The next term's file: the same text with other dates, and with nothing of this class."""

from collections.abc import Iterator, MutableMapping
from datetime import date, datetime, timedelta
from pathlib import Path, PureWindowsPath
from typing import Any

import tomlkit

from autograder.staff.course.start import folder_for
from autograder.staff.policy.files import TermFile
from autograder.support.errors import UsageError
from autograder.support.files import toml_text

_DATES = ("deadline", "show_hidden_after")  # of an assignment, beside those of its sections
# The next term has other students, in another course of the LMS.
_OF_THIS_CLASS = ("extensions", "extra_slip_days", "canvas_late_policy")

Keys = MutableMapping[str, Any]


def first_deadline(term: TermFile, path: Path) -> datetime | None:
    """Return the earliest deadline of the first assignment that has any."""
    for entry in term.assignments:
        dates = [entry.deadline] if entry.deadline else entry.sections.values()
        if dates:
            return min(term.time(each, f"{entry.name}.deadline", path) for each in dates)
    return None


def shift_to(day: str | None, term: TermFile, path: Path) -> timedelta:
    """Return how far the dates must move, so that the first deadline falls on `day`."""
    first = first_deadline(term, path)
    if first is None:
        if day:
            raise UsageError(f"{path} has no deadline, so leave out --first-deadline")
        return timedelta()
    if day is None:
        raise UsageError(
            "say when the next term's first assignment is due, as in --first-deadline"
            f" {first + timedelta(weeks=52):%Y-%m-%d}"
        )
    shift = term.time(day, "--first-deadline", path).date() - first.date()
    if shift.days <= 0:
        raise UsageError(f"--first-deadline must be after this term's, which is {first:%Y-%m-%d}")
    return shift


def next_text(term: TermFile, path: Path, shift: timedelta) -> str:
    """Return the next term's file, for a folder of its own. Comments and layout are kept."""
    document: Keys = tomlkit.parse(toml_text(path))
    for table in (document, *document["assignments"]):
        for key in set(_OF_THIS_CLASS).intersection(table):
            del table[key]
    for key in {"gradebook", "roster"}.intersection(document):
        document[key] = PureWindowsPath(document[key]).name  # it splits at either kind of slash
    for entry in document["assignments"]:
        entry["folder"] = folder_for(entry["name"])
        for table, key in _dates_in(entry):
            if shift:
                table[key] = _moved(table[key], term.time(table[key], key, path), shift)
            else:  # the deadlines come from the LMS, so nothing says where this date belongs
                del table[key]
    return tomlkit.dumps(document)


def _dates_in(entry: Keys) -> Iterator[tuple[Keys, str]]:
    yield from ((entry, key) for key in _DATES if key in entry)
    yield from ((entry["sections"], name) for name in list(entry.get("sections", ())))


def _moved(written: object, time: datetime, shift: timedelta) -> object:
    """Keep the time on the clock, even where summer time begins or ends in between."""
    moved = time.replace(tzinfo=None) + shift
    is_bare_date = isinstance(written, date) and not isinstance(written, datetime)
    return moved.date() if is_bare_date else tomlkit.value(str(moved))
