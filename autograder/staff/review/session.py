"""A graded class while it is being reviewed. The files are the truth, and this follows them."""

import threading
from collections.abc import Iterable
from pathlib import Path

from autograder.course import Course
from autograder.errors import UsageError
from autograder.manifest import EDITIONS
from autograder.staff.batch.run import open_class
from autograder.staff.decisions.kinds import Decision, MistakeRuling, Override, RubricChange
from autograder.staff.folder.store import Store
from autograder.staff.grades.grade import Row
from autograder.staff.outputs.class_files import file_stems
from autograder.staff.review.updater import Updater
from autograder.staff.roster.people import Person

Stamps = dict[Path, tuple[int, int]]


class Session:
    """Hold `lock` to use it. `version` grows with each change, so a tab can say what it saw."""

    def __init__(self, course: Course, folder: Path, reviewer: str) -> None:
        self.folder, self.reviewer, self.store = folder, reviewer, Store(folder)
        self.lock = threading.Lock()
        self.updater = Updater(course, folder)
        self.version = 0
        self.problem = ""  # in a file that someone has edited
        self.loaded_at = self.graded_at = 0
        self.saves: dict[int, list[Decision]] = {}  # by the version that each one made
        self._course = course
        self._arrived: dict[str, int] = {}  # the version, by each decision's id
        self._changed: dict[Person, int] = {}
        self._stamps: Stamps = {}
        self._load()
        self._stamps = self._look()

    @property
    def rows(self) -> Iterable[Row]:
        return self.grades.rows.values()

    def row(self, key: str) -> Row:
        if key not in self._people:
            raise UsageError("There is no such student any more.")
        return self.grades.rows[self._people[key]]

    def changed_since(self, version: int) -> list[Row]:
        """Return the students whose grade or flags may differ from that version's."""
        if version < self.loaded_at:
            return list(self.rows)
        return [self.grades.rows[who] for who, at in self._changed.items() if at > version]

    def was_seen(self, decision: Decision, version: int) -> bool:
        return self._arrived[decision.id] <= version

    def follow_files(self) -> None:
        """Take in what an editor, `batch` or another reviewer has changed."""
        stamps = self._look()
        if stamps == self._stamps:
            return
        try:
            self._load()
        except (UsageError, OSError) as error:
            self.problem = str(error)
        else:
            self.problem = ""
            self.updater.request()
        if stamps.get(self.store.class_file) != self._stamps.get(self.store.class_file):
            self.graded_at = self.version
        self._stamps = stamps

    def save(self, decisions: list[Decision]) -> None:
        """Write decisions to the disk, and settle the grades that they touch."""
        path = self.files.add(self.reviewer, decisions)
        known = self.grades.decisions.by_id
        replaced = [known[key] for new in decisions for key in new.replaces if key in known]
        if any(isinstance(each, Override) and each.upload for each in decisions + replaced):
            self.follow_files()  # the class itself has other rows now
        else:
            self._stamps |= _stamps([path])
            self.grades.add(decisions)
            self._advance(self.grades.settle(self._touched_by(decisions + replaced)))
        self.saves[self.version] = decisions
        self.updater.request()

    def _touched_by(self, decisions: list[Decision]) -> set[Person]:
        people = {self.grades.decisions.students.get(decision.id) for decision in decisions}
        for decision in decisions:
            if isinstance(decision, MistakeRuling):
                people.update(r.person for r in self.rows if decision.mistake in r.outcome.mistakes)
            elif isinstance(decision, RubricChange):
                people.update(self.grades.decisions.given_item(decision))
        return set(filter(None, people))

    def _load(self) -> None:
        self.history, self.saved, self.files, self.grades = open_class(self._course, self.folder)
        self.manifest = self.grades.assignment.manifest
        self.keys = {row.person: stem for row, stem in file_stems(self.rows).items()}
        self._people = {key: person for person, key in self.keys.items()}
        self._changed = {}
        self._advance([])
        self.loaded_at = self.version

    def _advance(self, changed: list[Row]) -> None:
        self.version += 1
        self._changed |= {row.person: self.version for row in changed}
        for key in self.grades.decisions.by_id.keys() - self._arrived.keys():
            self._arrived[key] = self.version

    def _look(self) -> Stamps:
        public = self.grades.assignment.public
        manifests = [public / "assignment.toml", *(public / EDITIONS).glob("*.toml")]
        inputs = [*filter(None, [self.history.inputs.policy]), *self.history.copies.glob("*")]
        return _stamps([*self.files.paths(), *manifests, *inputs, self.store.class_file])


def _stamps(paths: Iterable[Path]) -> Stamps:
    stamps = {}
    for path in paths:
        try:
            status = path.stat()
        except OSError:  # as while an editor saves it
            continue
        stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
