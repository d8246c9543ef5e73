"""The folder that `fetch` fills: one assignment as Canvas had it at one moment, and its files."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.staff.archives import MEGABYTE, Entry
from autograder.staff.lms.canvas import title_problem
from autograder.staff.lms.export import Column, Export, Row
from autograder.staff.lms.uploads import Bundle, Contents, Submitter, Upload
from autograder.staff.roster.people import Person
from autograder.support.errors import UsageError
from autograder.support.files import as_number, as_text, write_atomically

LISTING = "canvas-fetch.json"
FILES = "files"
MAX_UPLOAD_MB = 200  # of one student's files together

_IDENTITY = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


class File(Struct, frozen=True):
    """Canvas gives each upload a new id, so a file that is here never has to be fetched again."""

    id: int
    name: str
    size: int

    @property
    def stored_as(self) -> str:
        """A name that is safe on every system, whatever the student called the file."""
        return f"{self.id}_{re.sub(r'[^A-Za-z0-9.-]+', '_', self.name)[-80:]}".rstrip(".")


class Group(Struct, frozen=True):
    id: int
    name: str


class Student(Struct, frozen=True, omit_defaults=True):
    """One student of the class, with their latest attempt."""

    id: int
    name: str
    sis_id: str = ""
    login: str = ""
    email: str = ""
    sections: tuple[str, ...] = ()
    group: Group | None = None
    due: datetime | None = None  # their own, with any extension
    submitted_at: datetime | None = None
    files: tuple[File, ...] = ()
    is_late: bool = False
    set_by_hand: str = ""  # the status that the staff chose: none, extended, late or missing
    seconds_late: float = 0
    score: float | None = None
    is_excused: bool = False
    is_assigned: bool = True

    @property
    def has_too_much(self) -> bool:
        return sum(file.size for file in self.files) > MAX_UPLOAD_MB * MEGABYTE

    @property
    def contradicts_itself(self) -> bool:
        """Whether Canvas's word on lateness is more than a minute away from its times."""
        behind = (
            (self.submitted_at - self.due).total_seconds() if self.submitted_at and self.due else 0
        )
        if not self.is_late:
            return behind > 60
        return behind <= 0 or abs((self.seconds_late or behind) - behind) > 60


class Visit(Struct, frozen=True):
    """Where and when Canvas was read, and what holds there for the whole course."""

    address: str  # of the assignment's page
    time: datetime
    has_late_policy: bool | None  # None if Canvas would not tell


class Fetch(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    is_finished: bool = False  # every file has been asked for
    visit: Visit
    id: int  # of the assignment
    title: str
    points: float | None = None
    due: datetime | None = None  # for the class
    grades_groups: bool = False  # Canvas gives one member's grade to the whole group
    students: tuple[Student, ...] = ()
    outsiders: tuple[str, ...] = ()  # they handed in work, but are not students of the course now

    def student(self, person: Person) -> Student | None:
        """Find someone of the class list that `export_of` made."""
        return self.students[person.line - 1] if person.line else None


def is_fetched(folder: Path) -> bool:
    return (folder / LISTING).is_file()


def save_fetch(fetch: Fetch, folder: Path) -> None:
    write_atomically(folder / LISTING, msgspec.json.format(msgspec.json.encode(fetch)), sync=True)


def decode_fetch(content: bytes, folder: Path) -> Fetch:
    """`folder` names the listing in a message."""
    try:
        return msgspec.json.decode(content, type=Fetch)
    except msgspec.MsgspecError as error:
        raise UsageError(
            f"{folder / LISTING} is damaged, or is from a newer version ({error});"
            " run `fetch` again with a new --out"
        ) from None


def read_fetch(entries: list[Entry], folder: Path) -> Fetch | None:
    """Return the listing, if these are the entries of a fetched folder."""
    listing = next((each for each in entries if each.name == LISTING and each.open), None)
    if listing is None:
        return None
    with listing.stream() as stream:
        fetch = decode_fetch(stream.read(), folder)
    if not fetch.is_finished:
        raise UsageError(f"the last `fetch` into {folder} did not finish; run it again")
    return fetch


def read_download(fetch: Fetch, entries: list[Entry]) -> Contents:
    """Return an upload for each student, or for each group that Canvas grades as one."""
    stored: dict[str, Entry] = {}
    for entry in entries:
        if entry.name == FILES and entry.children:
            stored = {file.name: file for file in entry.children()}
    senders: dict[object, list[Student]] = defaultdict(list)
    for student in fetch.students:
        if student.submitted_at:
            is_shared = fetch.grades_groups and student.files
            senders[(student.files, student.submitted_at) if is_shared else student.id] += [student]
    bundles = [_bundle(each, stored) for each in senders.values()]
    others = [entry for entry in entries if entry.name not in (LISTING, FILES)]
    return Contents("Canvas", bundles, []).with_folders(others)


def export_of(fetches: Sequence[Fetch]) -> Export:
    """Return a gradebook with the newest class list, and with a column for each assignment.

    It has no row of points, because to import that would change the assignment.
    """
    newest = max(fetches, key=lambda fetch: fetch.visit.time)
    cells = [{student.id: _cell(student) for student in fetch.students} for fetch in fetches]
    rows = {}
    for line, student in enumerate(newest.students, start=1):
        who = student.name, str(student.id), student.sis_id, student.login
        identity = map(as_text, [*who, " and ".join(student.sections)])
        grades = (column.get(student.id, "") for column in cells)
        rows[line] = Row(_person(student, line, newest), [*identity, *grades])
    columns = [
        Column(place, each.title, str(each.id), as_number(each.points), title_problem(each.title))
        for place, each in enumerate(fetches, start=len(_IDENTITY))
    ]
    titles = [as_text(f"{column.title} ({column.id})") for column in columns]
    return Export("Canvas", [[*_IDENTITY, *titles]], rows, columns)


def _bundle(senders: list[Student], stored: Mapping[str, Entry]) -> Bundle:
    """Name the entries as Canvas's own download does, since its re-upload needs those names."""
    first = senders[0]
    name = first.group.name if first.group and len(senders) > 1 else first.name
    prefix = f"{''.join(filter(str.isalpha, name.lower()))}_{first.id}"
    entries, absent = {}, []
    for file in first.files:
        entry = stored.get(file.stored_as, Entry(""))
        if not entry.open or entry.size != file.size:
            absent.append(file.name)
        entries[f"{prefix}_{file.id}_{file.name}"] = replace(entry, name=file.name)
    if not entries:  # they handed in a text or a link
        entries[f"{prefix}_text.html"] = Entry("text.html", children=list)
    problem = ""
    if first.has_too_much:
        problem = f"The files were not fetched: they are over the limit of {MAX_UPLOAD_MB} MB."
    elif absent:
        problem = f"The staff must fetch {', '.join(absent)} from Canvas again."
    upload = Upload(
        "Canvas",
        tuple(Submitter(each.name, str(each.id)) for each in senders),
        tuple(entries),
        marked_late=any(each.is_late for each in senders),
        submitted_at=first.submitted_at,
        serial=max((file.id for file in first.files), default=0),
        problem=problem,
    )
    return Bundle(upload, list(entries.values()))


def _person(student: Student, line: int, fetch: Fetch) -> Person:
    group = student.group
    return Person(
        student.name,
        str(student.id),
        "Canvas",
        aliases=frozenset([student.sis_id, student.login, student.email]) - {""},
        logins=frozenset([student.login]) - {""},
        sections=student.sections,
        group=group.name if group else "",
        canvas_group=str(group.id) if group and fetch.grades_groups else "",
        line=line,
    )


def _cell(student: Student) -> str:
    if student.is_excused:
        return "EX"
    if not student.is_assigned:
        return "N/A"
    return "" if student.score is None else f"{student.score:.2f}"
