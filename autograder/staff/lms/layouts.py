"""Reading who handed in what from the names at the top of a download."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.staff.archives import ARCHIVE, Entry
from autograder.staff.intake.search import is_clutter
from autograder.staff.intake.submission import Layout, Submitter, Upload
from autograder.staff.lms import gradescope
from autograder.staff.lms.attempts import Attempt, blackboard_attempts, brightspace_attempts

_CANVAS_FILE = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_{_CANVAS_FILE}")
_CANVAS = re.compile(rf"(?P<name>[^ .]*?)(?P<late>_LATE)?_(?P<id>\d+)_{_CANVAS_FILE}")
# The name ends with the first of a row of numbers, as in group_1_4021_90017_sums.py.
_CANVAS_NUMBERED = re.compile(
    rf"(?P<name>(?:(?!_\d+_\d+_|_LATE_)[^ .])*_\d+)_(?P<id>\d+)_{_CANVAS_FILE}"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.+)?"
)


class Bundle(NamedTuple):
    upload: Upload
    entries: list[Entry]  # as in `upload.entries`, under the names that the student gave them


@dataclass
class Contents:
    """A download's entries, grouped by the student that they belong to."""

    layout: Layout
    bundles: dict[object, Bundle] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)  # entries that belong to no student

    def add(self, key: object, upload: Upload, entry: Entry, path: str) -> None:
        """Add an entry to the student's bundle. `path` is its name in the download."""
        bundle = self.bundles.setdefault(key, Bundle(upload, []))
        bundle.upload.entries.append(path)
        bundle.upload.marked_late |= upload.marked_late
        bundle.entries.append(entry)

    def add_folders(self, entries: list[Entry], prefix: str = "") -> None:
        """Take each folder or archive as the work of the student whose name it has."""
        for entry in entries:
            path = prefix + entry.name
            if is_container(entry):
                name = entry.name if entry.children else ARCHIVE.sub("", entry.name)
                self.add(prefix + name, Upload("folders", [Submitter(name)]), entry, path)
            else:
                self.strays.append(path)


def is_container(entry: Entry) -> bool:
    """Tell whether an entry is a folder or an archive that may hold a student's work."""
    if entry.points_outside or is_clutter(entry.name):
        return False
    return entry.children is not None or entry.is_archive


def group_entries(entries: list[Entry], prefix: str = "") -> Contents:
    """Group entries by an LMS's layout if they have one, and otherwise by folder."""
    return (
        _group_gradescope(entries)
        or _group_moodle(entries)
        or _group_attempts("Brightspace", entries, brightspace_attempts(entries))
        or _group_attempts("Blackboard", entries, blackboard_attempts(entries))
        or _group_canvas(entries)
        or group_folders(entries, prefix)
    )


def group_folders(entries: list[Entry], prefix: str = "") -> Contents:
    """Take each folder or archive as one student's. Paths in messages start with `prefix`."""
    contents = Contents("folders")
    contents.add_folders(entries, prefix)
    return contents


def match_canvas(name: str, user_id: str = "") -> re.Match[str] | None:
    """Split a Canvas entry's name. Where there are two ways, `user_id` decides between them."""
    numbered = _CANVAS_NUMBERED.fullmatch(name)
    if numbered and numbered["id"] == user_id:
        return numbered
    return _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)


def _group_gradescope(entries: list[Entry]) -> Contents | None:
    by_name = {entry.name: entry for entry in entries}
    metadata = by_name.pop(gradescope.METADATA, None)
    if metadata is None or metadata.open is None:
        return None
    contents = Contents("Gradescope")
    for name, upload in gradescope.read_uploads(metadata).items():
        contents.add(name, upload, by_name.pop(name, Entry(name, children=list)), name)
    contents.add_folders(list(by_name.values()))
    return contents


def _group_moodle(entries: list[Entry]) -> Contents | None:
    matches = {entry.name: _MOODLE.fullmatch(entry.name) for entry in entries}
    contents, others = _group_matches("Moodle", entries, matches)
    if not contents.bundles:
        return None
    contents.add_folders(others)
    return contents


def _group_attempts(
    layout: Layout, entries: list[Entry], attempts: dict[str, Attempt]
) -> Contents | None:
    contents, others = Contents(layout), []
    for entry in entries:
        if entry.name in attempts and not is_clutter(entry.name):
            who, _, content = attempts[entry.name]
            contents.add(who.id, Upload(layout, [who]), content, entry.name)
        elif entry.name != "index.html":  # Brightspace's list of the students' comments
            others.append(entry)
    # One such name proves nothing: a student may hand in a file under its name in another LMS.
    if 2 * (len(entries) - len(others)) < len(others) or not contents.bundles:
        return None
    for upload, _ in contents.bundles.values():
        times = {name: time for name in upload.entries if (time := attempts[name].time)}
        if len(times) == len(upload.entries):  # or else their order is not known
            upload.attempts, upload.submitted_at = times, max(times.values())
    contents.add_folders(others)
    return contents


def _group_canvas(entries: list[Entry]) -> Contents | None:
    matches = _split_canvas_names([entry.name for entry in entries])
    contents, others = _group_matches("Canvas", entries, matches)
    # Folders such as ana_2026_10_final only look like Canvas's names: they share one "id".
    ids = {bundle.upload.submitters[0].id for bundle in contents.bundles.values()}
    if 2 * len(ids) <= len(contents.bundles) or len(ids) < len(group_folders(others).bundles):
        return None
    contents.add_folders(others)
    return contents


def _group_matches(
    layout: Layout, entries: list[Entry], matches: dict[str, re.Match[str] | None]
) -> tuple[Contents, list[Entry]]:
    """Group the entries whose names match, and return the others too."""
    contents, others = Contents(layout), []
    for entry in entries:
        match = matches[entry.name]
        if match is None or is_clutter(entry.name):
            others.append(entry)
            continue
        who = Submitter(match["name"], match["id"] or "")
        upload = Upload(layout, [who], marked_late=bool(match.groupdict().get("late")))
        contents.add(who, upload, replace(entry, name=match["file"] or entry.name), entry.name)
    return contents, others


def _split_canvas_names(names: list[str]) -> dict[str, re.Match[str] | None]:
    """Split each name. Three numbers in a row have two readings, so the other names decide.

    In group_1_4021_90017_sums.py, the first number is part of the group's name.
    In ovaleana_4021_90017_2026_sums.py, the last one is part of the file's name.
    """
    matches = {name: match_canvas(name) for name in names}
    unclear, attachments, users = [], [], set()
    for name, plain in matches.items():
        numbered = _CANVAS_NUMBERED.fullmatch(name)
        if plain and numbered:
            unclear.append((plain, numbered))
            users.add((plain["name"], plain["id"]))
        elif plain and plain["attachment"]:
            attachments.append(int(plain["attachment"]))
    # Canvas numbers files as they arrive, so the ids in one download are close together.
    typical = statistics.median_low(attachments) if attachments else None
    namesakes = Counter(slug for slug, _ in users)
    for plain, numbered in unclear:
        if numbered["attachment"] is None:  # a text entry or a link
            is_numbered = True
        elif typical:
            second, third = int(plain["attachment"]), int(numbered["attachment"])
            is_numbered = abs(third - typical) < abs(second - typical)
        else:  # groups are numbered from 1, or share the rest of their name
            is_numbered = len(plain["id"]) <= 2 or namesakes[plain["name"]] > 1
            is_numbered &= int(numbered["attachment"]) > int(numbered["id"])
        if is_numbered:
            matches[plain.string] = numbered
    return matches
