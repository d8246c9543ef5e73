"""What the names at the top of a download tell: who handed in which entries, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

from autograder.staff.archives import ARCHIVE, Entry, is_clutter

Layout = Literal["Canvas", "Moodle", "Blackboard", "Brightspace", "Gradescope", "folders"]


@dataclass(frozen=True)
class Submitter:
    """A student as the download names them."""

    name: str  # in a Canvas download, a slug such as "ovaleana"
    id: str = ""
    email: str = ""

    def __str__(self) -> str:
        return self.name if self.id in ("", self.name) else f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Upload:
    """What the download's layout tells of one submission."""

    layout: Layout
    submitters: tuple[Submitter, ...]  # several for a Gradescope team, or a fetched group
    entries: tuple[str, ...] = ()  # its names at the top of the download
    marked_late: bool = False
    submitted_at: datetime | None = None  # with no zone, it is in the course's
    attempts: dict[str, datetime] = field(default_factory=dict)  # each entry's time, if known
    serial: int = 0  # Canvas numbers the files as they arrive
    problem: str = ""  # why not all of its files are here

    @property
    def is_fetched(self) -> bool:
        """Whether it comes from Canvas's API. Canvas's download has no times."""
        return self.layout == "Canvas" and self.submitted_at is not None

    def time_of(self, path: str) -> datetime:
        """Return the time of the attempt that holds a file. Without times, all files are equal."""
        return self.attempts.get(path.partition("/")[0], datetime.min)

    @property
    def label(self) -> str:
        """A name that tells two students of one name apart."""
        return ", ".join(map(str, self.submitters))


class EntryName(NamedTuple):
    """What the name of one entry tells."""

    who: Submitter
    entry: Entry  # under the name that the student gave it
    time: datetime | None = None  # on the site's clock, whose zone is not given
    is_late: bool = False
    serial: int = 0


class Bundle(NamedTuple):
    upload: Upload
    entries: list[Entry]  # as in `upload.entries`, under the names that the student gave them


class Contents(NamedTuple):
    """A download's entries, grouped by the student that they belong to."""

    layout: Layout
    bundles: list[Bundle]
    strays: list[str]  # entries that belong to no student

    def with_folders(self, entries: list[Entry]) -> "Contents":
        """Take each folder or archive that the staff added as the work of one more student."""
        added = group_folders(entries)
        return Contents(self.layout, self.bundles + added.bundles, self.strays + added.strays)


def group_folders(entries: list[Entry], prefix: str = "") -> Contents:
    """Take each folder or archive as one student's. Paths in messages start with `prefix`."""
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.is_container:
            name = entry.name if entry.children else ARCHIVE.sub("", entry.name)
            by_name.setdefault(name, []).append(entry)
    bundles = []
    for name, own in by_name.items():
        paths = tuple(prefix + entry.name for entry in own)
        bundles.append(Bundle(Upload("folders", (Submitter(name),), paths), own))
    strays = [prefix + entry.name for entry in entries if not entry.is_container]
    return Contents("folders", bundles, strays)


def group_named(
    layout: Layout, entries: list[Entry], names: Mapping[str, EntryName]
) -> tuple[Contents, list[Entry]]:
    """Group the entries whose names an LMS's module has read, and return the others too."""
    by_student: dict[Submitter, dict[str, EntryName]] = {}
    others = []
    for entry in entries:
        if entry.name in names and not is_clutter(entry.name):
            by_student.setdefault(names[entry.name].who, {})[entry.name] = names[entry.name]
        else:
            others.append(entry)
    bundles = [_bundle(layout, who, own) for who, own in by_student.items()]
    return Contents(layout, bundles, []), others


def group_attempts(
    layout: Layout, entries: list[Entry], names: Mapping[str, EntryName]
) -> Contents | None:
    """Group a download that names each attempt, if most entries have such a name."""
    first: dict[str, Submitter] = {}  # a student's name may change between two attempts
    names = {key: n._replace(who=first.setdefault(n.who.id, n.who)) for key, n in names.items()}
    contents, others = group_named(layout, entries, names)
    others = [entry for entry in others if entry.name != "index.html"]  # the students' comments
    # One such name proves nothing: a student may hand in a file under its name in another LMS.
    if 2 * (len(entries) - len(others)) < len(others) or not contents.bundles:
        return None
    return contents.with_folders(others)


def _bundle(layout: Layout, who: Submitter, names: dict[str, EntryName]) -> Bundle:
    is_late = any(name.is_late for name in names.values())
    serial = max(name.serial for name in names.values())
    upload = Upload(layout, (who,), tuple(names), is_late, serial=serial)
    times = {path: name.time for path, name in names.items() if name.time}
    if len(times) == len(names):  # or else their order is not known
        upload = replace(upload, attempts=times, submitted_at=max(times.values()))
    return Bundle(upload, [name.entry for name in names.values()])
