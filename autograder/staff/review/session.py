"""A graded class while it is being reviewed. The files are the truth, and this follows them."""

import threading
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from autograder.model.assignment import edition_files
from autograder.model.course import MANIFEST, Course
from autograder.staff.decisions.files import FOLDER, OVERRIDES
from autograder.staff.decisions.kinds import Decision
from autograder.staff.decisions.typed import read_intended_works
from autograder.staff.folder.reading import NEWER_EXPORT, Folder, read_record
from autograder.staff.folder.record import RECORD, Copy
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.resettle import with_memory
from autograder.staff.grades.settle import Grades
from autograder.staff.outputs.class_files import file_stems
from autograder.staff.refresh import open_class
from autograder.staff.review.answers import Answers
from autograder.staff.review.updater import Updater
from autograder.staff.roster.people import Person
from autograder.support.errors import UsageError
from autograder.support.stamps import Stamp, stamp

Stamps = dict[Path, Stamp]


class Save(NamedTuple):
    """What one press of a button did."""

    made: list[Decision]
    replaced: list[Decision]  # those that were in force until then


class Session:
    """Hold `lock` to use it. `version` grows with each change, so a tab can say what it saw."""

    def __init__(self, course: Course, path: Path, reviewer: str) -> None:
        self.path, self.reviewer = path, reviewer
        self.lock = threading.Lock()
        self.updater = Updater(course, path)
        self.version = 0
        self.problem = ""  # in a file that someone has edited
        self.loaded_at = self.graded_at = 0
        self.saves: dict[int, Save] = {}  # by the version that each one made
        self.folder: Folder
        self.grades: Grades
        self._course = course
        self._arrived: dict[str, int] = {}  # the version, by each decision's id
        self._changed: dict[Person, int] = {}
        self._answers: dict[str, Answers] = {}  # for the grades as they are now
        self._record_stamp = _stamps([path / RECORD])
        self._load()
        self._stamps = self._look()

    def grade(self, key: str) -> Grade:
        if key not in self._people:
            raise UsageError("There is no such student any more.")
        return self.grades.by_person[self._people[key]]

    def answers(self, question: str) -> Answers:
        if question not in self._answers:
            self._answers[question] = Answers(self.grades, self.keys, question)
        return self._answers[question]

    def changed_since(self, version: int) -> list[Grade]:
        """Return the students whose grade or flags may differ from that version's."""
        if version < self.loaded_at:
            return list(self.grades)
        return [self.grades.by_person[who] for who, at in self._changed.items() if at > version]

    def was_seen(self, decision: Decision, version: int) -> bool:
        return self._arrived[decision.id] <= version

    def follow_files(self) -> None:
        """Take in what an editor, `batch` or another reviewer has changed."""
        stamps, record_stamp = self._look(), _stamps([self.path / RECORD])
        if (stamps, record_stamp) == (self._stamps, self._record_stamp):
            return
        try:
            if stamps != self._stamps or self.problem or not self._follow_memory():
                self._load()
                self.updater.request()
            self.problem = ""
        except (UsageError, OSError) as error:
            self.problem = str(error)
        self._stamps, self._record_stamp = stamps, record_stamp

    def save(self, save: Save, grades: Grades) -> None:
        """Write decisions to the disk. `grades` are the class's with those decisions."""
        self._stamps |= _stamps([self.folder.files.add(self.reviewer, save.made)])
        self._take(grades)
        self.saves[self.version] = save
        self.updater.request()

    def _load(self) -> None:
        graded = self.folder.record.class_file if self.version else None
        self.folder, grades = open_class(self._course, self.path)
        self.manifest = self.folder.assignment.manifest
        self._take(grades, is_whole=True)
        if graded not in (None, self.folder.record.class_file):
            self.graded_at = self.version

    def _follow_memory(self) -> bool:
        """Take in what the last update has remembered. Return False if more than that is new."""
        old, new = self.folder.record, read_record(self.path)
        lists = [[each.copies.get(name) for name in ("gradebook", "roster")] for each in (old, new)]
        times = [each.copies.get(NEWER_EXPORT, Copy("")).time for each in (old, new)]
        is_same = (old.class_file, old.inputs) == (new.class_file, new.inputs)
        if not is_same or lists[0] != lists[1] or times[0] != times[1]:
            return False
        intended_works = read_intended_works(self.folder.files.overrides)
        self._take(with_memory(self.grades, new.memory, intended_works))
        return True

    def _take(self, grades: Grades, *, is_whole: bool = False) -> None:
        if is_whole or grades.roll.matches is not self.grades.roll.matches:
            self.keys = {grade.person: stem for grade, stem in file_stems(grades).items()}
            self._people = {key: person for person, key in self.keys.items()}
            names = Counter(person.name for person in self.keys)
            self.namesakes = {person for person in self.keys if names[person.name] > 1}
            self.version = self.loaded_at = self.version + 1
            self._changed = {}
        else:
            old = self.grades.by_person
            changed = [who for who, grade in grades.by_person.items() if grade is not old[who]]
            self.version += bool(changed) or grades.roll.ledger is not self.grades.roll.ledger
            self._changed |= dict.fromkeys(changed, self.version)
        self.grades, self._answers = grades, {}
        for key in grades.roll.ledger.by_id.keys() - self._arrived.keys():
            self._arrived[key] = self.version

    def _look(self) -> Stamps:
        assignment, rules = self.folder.assignment, self.folder.facts.rules
        editions = edition_files(assignment.course, assignment.name)
        paths = [assignment.public / MANIFEST, *editions.values()]
        paths += [*self.folder.files.paths(), *filter(None, [self.folder.record.inputs.policy])]
        if rules.term and rules.term.gradebook:
            paths.append(Path(rules.term.gradebook))
        for entry in rules.term.assignments[: rules.place] if rules.term else ():
            earlier = Path(entry.folder)
            paths += [earlier / RECORD, earlier / OVERRIDES, *(earlier / FOLDER).glob("*.toml")]
        return _stamps(paths)


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: stamp(path) for path in paths}
