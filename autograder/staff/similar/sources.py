"""Gathering what is compared: the class, earlier classes and the solutions."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.model.assignment import Assignment
from autograder.staff.archives import is_clutter
from autograder.staff.grades.settle import Grades
from autograder.staff.intake.choice import read_folder
from autograder.staff.intake.download import open_download
from autograder.staff.intake.matching import match_uploads, squeeze
from autograder.staff.intake.partner_files import read_partner_file
from autograder.staff.intake.submission import Submission
from autograder.staff.intake.works import Reading, Work, picks_in
from autograder.staff.roster.people import Directory, Person
from autograder.staff.similar.skeleton import Function, Skeleton, features_of
from autograder.submission.own_modules import match_name
from autograder.submission.source import decode_source
from autograder.support.files import decode_text

Origin = Literal["class", "earlier", "solutions"]

WHOLE = ""  # in place of a question's name: all of the code


class Features(NamedTuple):
    structure: NDArray[np.int64]
    wording: NDArray[np.int64]

    @classmethod
    def of(cls, functions: list[Function]) -> "Features":
        return cls(*(np.fromiter(each, np.int64, len(each)) for each in features_of(functions)))


@dataclass(eq=False)
class Source:
    """One submission or solution that is compared."""

    label: str  # as the download has it
    origin: Origin
    files: dict[str, str]
    features: dict[str, Features]  # by question
    students: list[Person] = field(default_factory=list)
    partners: set["Source"] = field(default_factory=set)  # by its partner file, or its group

    @property
    def name(self) -> str:
        """Its students, as the class list has them."""
        return " & ".join(map(str, self.students)) or self.label


class Remark(NamedTuple):
    """Why a file was not compared, or not all of it."""

    who: Source | str
    file: str
    reason: str

    @property
    def name(self) -> str:
        return self.who if isinstance(self.who, str) else self.who.name


class Sources:
    """Collects the sources to compare, and what went wrong in reading them."""

    def __init__(self, assignment: Assignment, skeleton: Skeleton) -> None:
        self.compared: list[Source] = []
        self.omitted: list[Remark] = []
        self.repaired: list[Remark] = []
        self.lacks_names = False  # Canvas's download has only slugs, such as "ovaleana"
        self._assignment, self._skeleton = assignment, skeleton

    def add_class(self, path: Path, people: list[Person], reviewed: Grades | None = None) -> None:
        """Add the class's submissions, with their students and whom each may work with.

        `reviewed` tells which copies the staff have picked, and whom they have paired.
        """
        sources: dict[Work, Source] = {}
        picks = reviewed.roll.picks(reviewed.by_person) if reviewed else set()
        for submission in self._submissions(path, "", picks):
            known = Submission(submission.upload, partner_text=submission.partner_text)
            work = Work([Reading([], known, {}, {})])
            sources[work] = self._add(submission.upload.label, "class", submission)
            self.lacks_names |= submission.upload.layout == "Canvas" and not people
        matches = match_uploads(list(sources), people)
        directory = Directory(match.person for match in matches)
        works = {match.person: match.work for match in matches if match.work}
        groups: dict[str, list[Source]] = {}
        for person, work in works.items():
            sources[work].students.append(person)
            text = work.readings[0].submission.partner_text
            partner = read_partner_file(text, person, directory).partner
            if partner in works:
                sources[work].partners.add(sources[works[partner]])
            if group := squeeze(person.group):
                groups.setdefault(group, []).append(sources[work])
        by_entries = {work.upload.entries: source for work, source in sources.items()}
        teams = list(groups.values())
        for grade in reviewed or ():
            entries = [part.work.upload.entries for part in grade.hand_in.parts]
            teams.append([by_entries[each] for each in entries if each in by_entries])
        for members in teams:
            for one, other in permutations(set(members), 2):
                one.partners.add(other)

    def add_earlier(self, path: Path) -> None:
        """Add an earlier class's download, or one solution in a folder of its own."""
        wanted = self._assignment.manifest.files
        if path.is_dir() and any(_is_one_of(child, wanted) for child in path.iterdir()):
            self._add(str(path), "earlier", read_folder(path, self._assignment))
            return
        for submission in self._submissions(path, f"{path}/"):
            self._add(f"{path}/{submission.upload.label}", "earlier", submission)

    def add_solutions(self, files: dict[str, str]) -> None:
        """Add the assignment's solution."""
        self._add_files("solutions/", "solutions", files)

    def _submissions(
        self, path: Path, prefix: str, picks: Collection[str] = ()
    ) -> Iterator[Submission]:
        with open_download(path, self._assignment) as download:
            for name in download.strays:
                if not is_clutter(name.rpartition("/")[2]):
                    self.omitted.append(Remark("", prefix + name, "It belongs to no student."))
            for number, upload in enumerate(download.uploads):
                yield download.read(number, picks_in(upload, picks), for_trials=False)

    def _add(self, label: str, origin: Origin, submission: Submission) -> Source:
        files = {file: _decode(content) for file, content in submission.files.items()}
        source = self._add_files(label, origin, files)
        for file in self._assignment.manifest.files:
            if file not in files:
                about_it = [problem for problem in submission.problems if file in problem]
                self.omitted.append(Remark(source, file, " ".join(about_it or submission.problems)))
        return source

    def _add_files(self, label: str, origin: Origin, files: dict[str, str]) -> Source:
        functions, mistakes = self._skeleton.read(files)
        features = features_by_question(functions)
        source = Source(label, origin, files, features)
        self.repaired += [Remark(source, file, mistake) for file, mistake in mistakes.items()]
        if mistakes or len(features[WHOLE].structure):
            self.compared.append(source)
        elif files:
            self.omitted.append(
                Remark(source, ", ".join(files), "It adds too little to the stubs.")
            )
        return source


def features_by_question(functions: list[Function]) -> dict[str, Features]:
    """Return the features of each question's functions, and under WHOLE those of all of them."""
    grouped: dict[str, list[Function]] = {}
    for function in functions:
        grouped.setdefault(function.question, []).append(function)
    grouped[WHOLE] = functions
    return {question: Features.of(each) for question, each in grouped.items()}


def _decode(content: bytes) -> str:
    """Read a file even if it is saved as UTF-16, which Python cannot run."""
    text = decode_text(content) if b"\0" in content else decode_source(content)
    return text.replace("\0", "")


def _is_one_of(path: Path, wanted: list[str]) -> bool:
    match = match_name(path.name, wanted)
    return path.is_file() and match is not None and match.certain
