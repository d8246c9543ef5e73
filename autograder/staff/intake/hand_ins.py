"""What counts as one student's hand-in: their own upload, their partner's, or parts of both."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.staff.flags import Flag, short_code
from autograder.staff.intake.matching import Match
from autograder.staff.intake.submission import Submission
from autograder.staff.intake.works import Files, Reading, SavedFile, Work, joint_copy_sets
from autograder.staff.roster.people import Person

NO_WORK = "none"


class Part(NamedTuple):
    """One student's upload, read with the staff's picks."""

    person: Person
    work: Work
    reading: Reading

    @property
    def submission(self) -> Submission:
        return self.reading.submission

    @property
    def has_code(self) -> bool:
        return self.submission.hold != "no files"

    def completes(self, other: "Part", code_files: list[str]) -> bool:
        """Tell whether this has a file of code that the other lacks."""
        mine, theirs = self.submission, other.submission
        lacking = (theirs.missing.keys() - mine.missing.keys()) & set(code_files)
        return bool(lacking) and not mine.hold and not theirs.hold


class Answer(NamedTuple):
    """What was handed in for a question that is marked by hand."""

    author: Person
    file: SavedFile | None = None
    possible_files: tuple[SavedFile, ...] = ()  # where no one file is surely the answer

    @property
    def files(self) -> tuple[SavedFile, ...]:
        return (self.file,) if self.file else self.possible_files

    @property
    def id(self) -> str:
        if self.file:
            return self.file.text_id
        return short_code(sorted(each.text_id for each in self.files)) if self.files else NO_WORK


@dataclass(frozen=True)
class HandIn:
    match: Match
    own: Part | None = None  # their own upload, or their team's
    teammates: tuple[Person, ...] = ()  # the others with the same upload
    partner: Person | None = None
    partners_part: Part | None = None
    uses_partner_code: bool = False
    is_completed: bool = False  # by files of code that only the partner handed in
    possible_partners: tuple[Person, ...] = ()
    possible_work: tuple[Work, ...] = ()  # uploads in which they may have a share
    flags: tuple[Flag, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def person(self) -> Person:
        return self.match.person

    @property
    def companions(self) -> list[Person]:
        """Their partner and their teammates."""
        return [*filter(None, [self.partner]), *self.teammates]

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.own, self.partners_part) if part]

    @property
    def graded(self) -> Part | None:
        """The upload whose code is graded."""
        return self.partners_part if self.uses_partner_code else self.own

    @property
    def code(self) -> Files:
        """The files that are graded."""
        borrowed = self.partners_part.reading.code if self.partners_part else {}
        own = self.graded.reading.code if self.graded else {}
        return borrowed | own if self.is_completed else own

    @property
    def copy_sets(self) -> list[Files]:
        """The sets of copies of library files that came with `code`."""
        if self.graded and self.partners_part and self.is_completed:
            return joint_copy_sets(self.graded.reading, self.partners_part.reading)
        return self.graded.reading.copy_sets if self.graded else []

    @cached_property
    def id(self) -> str:
        """A short code that changes with the content of the student's or their partner's files.

        Decisions store it, so keep it stable.
        """
        digests = {work.digest for work in self.possible_work}
        for part in self.parts:
            digests.update(reading.submission.digest for reading in part.work.readings)
        if not digests:
            return NO_WORK
        return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()[:10]

    def answer(self, name: str) -> Answer:
        """Return the file that the student is marked on: their own, or else their partner's."""
        return _answer(name, self.parts) or Answer(self.person)

    def authors(self, answer_files: list[str]) -> list[Part]:
        """Return the uploads that are needed for the code and the answers that count."""
        if self.graded is None:
            return []
        for name in answer_files:
            answer, with_code = self.answer(name), _answer(name, [self.graded])
            if answer.files and with_code and answer.id != with_code.id:
                return self.parts
        return self.parts if self.is_completed else [self.graded]

    def files(self) -> Files:
        """Return the code that is graded, and the other files that count for this student."""
        texts: Files = {}
        for part in reversed(self.parts):
            texts |= part.reading.texts
        return self.code | texts

    def other_files(self) -> Files:
        """Return the files that are not used, but that the staff may want to read."""
        return {path: file for part in self.parts for path, file in part.reading.others.items()}

    def missing_files(self) -> dict[str, str]:
        """Return a sentence for each file that neither the student nor their partner handed in."""
        missing = dict(self.graded.submission.missing) if self.graded else {}
        for part in self.parts:
            if part is not self.graded and part.submission.hold in (None, "no files"):
                for name in missing.keys() - part.submission.missing.keys():
                    del missing[name]
        return missing


def _answer(name: str, parts: list[Part]) -> Answer | None:
    for person, _, reading in parts:
        if name not in reading.submission.missing:  # though it may be one of two, or refused
            tied = reading.submission.ties.get(name, [])
            copies = tuple(reading.others[path] for path in tied if path in reading.others)
            return Answer(person, (reading.code | reading.texts).get(name), copies)
    for person, _, reading in parts:
        if reading.others:
            return Answer(person, None, tuple(reading.others.values()))
    return Answer(parts[0].person) if parts else None
