"""The names in downloads from Blackboard and Brightspace, which may hold several attempts each."""

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from dateutil.parser import parse

from autograder.files import decode_text
from autograder.staff.archives import Entry, Unreadable, printable, reading
from autograder.staff.intake.submission import Submitter

MAX_RECEIPT_LINE = 1000

# Q-learning_aovale_attempt_2026-10-05-22-41-07_analysis.py. The receipt has .txt after the time.
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT = re.compile(r"[^:\uff1a]*[:\uff1a]\s*(?P<name>.*?)\s*\((?P<login>[^()]+)\)")
# 152711-351765 - Ana Ovale - Oct 5, 2026 930 PM. Older sites add " - analysis.py".
_BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*20\d\d\S* \d(?:(?! - ).)*)"
    r"(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?P<date>.*[A-Za-z]{3}.*) (?P<hour>\d\d?)(?P<minute>\d\d(?: ?[AP]M)?)")


class Attempt(NamedTuple):
    """What the name of one entry tells."""

    who: Submitter
    time: datetime | None  # on the site's clock, whose zone is not given
    entry: Entry  # under the name that the student gave it


def blackboard_attempts(entries: list[Entry]) -> dict[str, Attempt]:
    """Read the entries that have Blackboard's names. A submitter's id is their login."""
    matches = []
    receipts: dict[str, Submitter] = {}
    for entry in entries:
        match = _BLACKBOARD.fullmatch(entry.name)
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
        attempts[entry.name] = Attempt(who, _blackboard_time(match["time"]), content)
    return attempts


def brightspace_attempts(entries: list[Entry]) -> dict[str, Attempt]:
    """Read the entries that have Brightspace's names. No gradebook has a submitter's id."""
    attempts = {}
    for entry in entries:
        match = _BRIGHTSPACE.fullmatch(entry.name)
        if match:
            who = Submitter(match["name"], match["user"])
            content = replace(entry, name=match["file"] or entry.name)
            attempts[entry.name] = Attempt(who, _brightspace_time(match["time"]), content)
    return attempts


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


def _blackboard_time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None


def _brightspace_time(text: str) -> datetime | None:
    """Read a time whose month is an English word. A date in figures could be read two ways."""
    if clock := _CLOCK.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return parse(f"{clock['date']} {clock['hour']}:{clock['minute']}")
    return None
