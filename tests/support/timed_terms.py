"""Messy terms whose times come from a table, or from Canvas's API."""

from contextlib import ExitStack
from datetime import timedelta
from importlib.util import find_spec
from typing import NamedTuple

from msgspec.structs import replace

from autograder.staff.folder.record import Inputs
from support.canvas_site import TOKEN, Site, serving
from support.classes import NO_CANVAS_POLICY
from support.messy_term import DEADLINES, GROUPS, NAMES, MessyTerm
from support.systems import Blackboard, Canvas, Moodle


class Clones(Blackboard):
    """A folder for each student or team, and Blackboard's gradebook."""

    def upload(self, student, title, file, time):
        return f"{student.login}/{file}"


class CanvasApi(Canvas):
    """Canvas, as `fetch` reads it."""


class TableTerm(MessyTerm):
    """The staff make the table of times when they export the gradebook."""

    def download(self, name, *, with_export=True):
        super().download(name, with_export=with_export)
        rows = [f"{each.owners[0]},{each.time}" for each in self.uploads[name].values()]
        if with_export:
            self._write(f"{name}-times", "\n".join(["login,submitted", *rows]))

    def _inputs(self, name):
        return replace(super()._inputs(name), times=self.folder / f"{name}-times")


class CanvasTableTerm(TableTerm):
    settings = (NO_CANVAS_POLICY,)

    def _path(self, lms, name, key, upload):
        student = self.students[upload.owners[0]]
        slug = key if key in GROUPS else student.last + student.first
        mark = "_LATE" * (upload.time > DEADLINES[name])
        return f"{slug.lower()}{mark}_{student.number}_{_serial(name, upload)}_"


class Fetched(NamedTuple):
    """What Canvas had for one assignment at the last fetch, by login."""

    due_later: set
    excused: set
    groups: dict


class FetchedTerm(MessyTerm):
    has_export = False

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.due_later, self.fetched, self._stack = set(), {}, ExitStack()
        self._site = self._stack.enter_context(serving(Site([])))
        self._tasks = {name: self._site.add(name, DEADLINES[name]) for name in NAMES}
        self._tasks["more"].points = 15

    def close(self):
        self._stack.close()

    def deadline(self, name, login):
        in_canvas = DEADLINES[name] + timedelta(days=2 * (login in self.fetched[name].due_later))
        return max(super().deadline(name, login), in_canvas)

    def download(self, name, *, with_export=True):
        from autograder.staff.lms import canvas_api, fetching

        site, task = self._site, self._tasks[name]
        site.students, site.dropped = list(self.students.values()), self.dropped
        due_later, excused = (
            {who for n, who in s if n == name} for s in (self.due_later, self.excused)
        )
        task.own_due = dict.fromkeys(due_later, DEADLINES[name] + timedelta(days=2))
        task.set_by_hand = {login: {"excused": True} for login in excused}
        task.groups, task.attempts = dict(self.groups) if name == "sums" else {}, {}
        if name == "sums":
            task.fields["group_category_id"] = task.id
        for upload in self.uploads[name].values():
            files = dict(enumerate(upload.files(name).items(), start=_serial(name, upload)))
            site.files |= {key: (file, text.encode()) for key, (file, text) in files.items()}
            task.attempts |= dict.fromkeys(upload.owners, (upload.time, list(files)))
        api, address = canvas_api.CanvasApi(site.url, TOKEN), site.address(task)
        fetching.fetch_assignment(api, canvas_api.read_address(address), self.folder / f"{name}-in")
        groups = {who: group for who, group in task.groups.items() if who not in self.dropped}
        self.fetched[name] = Fetched(due_later, excused, groups)

    def _inputs(self, name):
        return Inputs(self.folder / f"{name}-in", policy=self.folder / "term.toml", scale=True)


def _serial(name, upload):
    """Canvas numbers files as they arrive. No two owners get the same number."""
    minutes = (upload.time - DEADLINES[name]) // timedelta(minutes=1)
    return (
        10**7 + 1000 * minutes + 10 * (ord(upload.owners[0][0]) - ord("a")) + 2 * NAMES.index(name)
    )


TERMS = {Moodle: MessyTerm, Blackboard: MessyTerm, Clones: TableTerm, Canvas: CanvasTableTerm}
if find_spec("canvasapi"):
    TERMS[CanvasApi] = FetchedTerm
