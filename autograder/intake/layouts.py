"""Reading who handed in what from the names at the top of a download."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.intake import gradescope
from autograder.intake.entries import ARCHIVE, Entry
from autograder.intake.names import is_clutter
from autograder.intake.submission import Layout, Submitter, Upload

_CANVAS_FILE = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_{_CANVAS_FILE}")
_CANVAS = re.compile(rf"(?P<name>[^ .]*?)(?P<late>_LATE)?_(?P<id>\d+)_{_CANVAS_FILE}")
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.+)?"
)


class Bundle(NamedTuple):
    upload: Upload
    entries: list[Entry]  # as in `upload.entries`, under the names that the student gave them


@dataclass
class Sorting:
    """A download's entries, sorted by whose they are."""

    layout: Layout
    bundles: dict[object, Bundle] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)

    def add(self, key: object, upload: Upload, entry: Entry, own_name: str = "") -> None:
        bundle = self.bundles.setdefault(key, Bundle(upload, []))
        bundle.upload.entries.append(entry.name)
        bundle.upload.marked_late |= upload.marked_late
        bundle.entries.append(replace(entry, name=own_name or entry.name))

    def add_plain(self, entries: list[Entry]) -> None:
        """Take each folder or archive as the work of the student whose name it has."""
        for entry in entries:
            if entry.points_outside or is_clutter(entry.name):
                self.strays.append(entry.name)
            elif entry.children or entry.is_archive:
                name = entry.name if entry.children else ARCHIVE.sub("", entry.name)
                self.add(name, Upload("folders", [Submitter(name)]), entry)
            else:
                self.strays.append(entry.name)


def match_canvas(name: str) -> re.Match[str] | None:
    return _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)


def sort_plain(entries: list[Entry]) -> Sorting:
    sorting = Sorting("folders")
    sorting.add_plain(entries)
    return sorting


def sort_lms(entries: list[Entry]) -> Sorting | None:
    """Sort the entries as an LMS lays them out, if one did."""
    return (
        _sort_gradescope(entries)
        or _sort_by_name("Moodle", _MOODLE.fullmatch, entries)
        or _sort_by_name("Canvas", match_canvas, entries)
    )


def _sort_by_name(
    layout: Layout, parse: Callable[[str], re.Match[str] | None], entries: list[Entry]
) -> Sorting | None:
    sorting, rest = Sorting(layout), []
    for entry in entries:
        if not is_clutter(entry.name) and (match := parse(entry.name)):
            who = Submitter(match["name"], match["id"] or "")
            upload = Upload(layout, [who], marked_late=bool(match.groupdict().get("late")))
            sorting.add(who, upload, entry, match["file"])
        else:
            rest.append(entry)
    # Folders such as ana_2026_10_final only look like Canvas's names: they share one "id".
    ids = {bundle.upload.submitters[0].id for bundle in sorting.bundles.values()}
    shared_ids = 2 * len(ids) <= len(sorting.bundles)
    if not ids or (layout == "Canvas" and (shared_ids or len(ids) < len(sort_plain(rest).bundles))):
        return None
    sorting.add_plain(rest)
    return sorting


def _sort_gradescope(entries: list[Entry]) -> Sorting | None:
    metadata = next((e for e in entries if e.name == gradescope.METADATA and e.open), None)
    if metadata is None:
        return None
    uploads, sorting = gradescope.read_uploads(metadata), Sorting("Gradescope")
    folders = {entry.name: entry for entry in entries if entry is not metadata}
    for name, upload in uploads.items():
        sorting.add(name, upload, folders.pop(name, Entry(name, children=list)))
    sorting.add_plain(list(folders.values()))
    return sorting
