"""Gathering what is compared: the class, earlier classes and the solutions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.assignment import Assignment
from autograder.intake.choice import read_folder
from autograder.intake.download import open_download
from autograder.intake.search import is_clutter, match_name
from autograder.intake.submission import Submission
from autograder.source import decode_source
from autograder.staff.batch.matching import make_rows
from autograder.staff.batch.partners import read_partner_file
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.rows import Work
from autograder.staff.similar.functions import Skeleton, features_of

Origin = Literal["class", "earlier", "solutions"]


@dataclass(eq=False)
class Source:
    """One submission or solution that is compared."""

    name: str
    origin: Origin
    files: dict[str, str]
    features: NDArray[np.int64]
    partners: set["Source"] = field(default_factory=set)  # those whom its partner file names


class Omission(NamedTuple):
    """A file that was not compared."""

    who: str
    file: str
    reason: str


class Sources:
    """Collects the sources to compare, and the files that could not be compared."""

    def __init__(self, assignment: Assignment, skeleton: Skeleton) -> None:
        self.compared: list[Source] = []
        self.omitted: list[Omission] = []
        self._assignment, self._skeleton = assignment, skeleton

    def add_class(self, path: Path, roster: list[Person]) -> None:
        """Add the class's submissions, and note whom each partner file names."""
        sources: dict[Work, Source | None] = {}
        partner_texts: dict[Work, str] = {}
        for submission in self._submissions(path, ""):
            work = Work(submission.upload)
            label = submission.upload.label
            sources[work] = self._add(label, "class", submission.files, submission.problems)
            partner_texts[work] = submission.partner_text
        rows = make_rows(list(sources), roster)
        directory = Directory(row.person for row in rows)
        works = {row.person: row.work for row in rows if row.work}
        for person, work in works.items():
            partner = read_partner_file(partner_texts[work], person, directory).partner
            if partner in works:
                source, partners_source = sources[work], sources[works[partner]]
                if source and partners_source:
                    source.partners.add(partners_source)

    def add_earlier(self, path: Path) -> None:
        """Add an earlier class's download, or one solution in a folder of its own."""
        wanted = self._assignment.manifest.files
        if path.is_dir() and any(_is_one_of(child, wanted) for child in path.iterdir()):
            submission = read_folder(path, self._assignment)
            self._add(str(path), "earlier", submission.files, submission.problems)
            return
        for submission in self._submissions(path, f"{path}/"):
            name = f"{path}/{submission.upload.label}"
            self._add(name, "earlier", submission.files, submission.problems)

    def add_solutions(self) -> None:
        """Add the assignment's solution, if the course has it."""
        paths = [self._assignment.solutions / name for name in self._assignment.manifest.files]
        if all(path.is_file() for path in paths):
            files = {path.name: path.read_bytes() for path in paths}
            self._add("solutions/", "solutions", files, [])

    def _submissions(self, path: Path, prefix: str) -> Iterator[Submission]:
        with open_download(path, self._assignment) as download:
            for name in download.strays:
                if not is_clutter(name.rpartition("/")[2]):
                    self.omitted.append(Omission("", prefix + name, "It belongs to no student."))
            yield from download

    def _add(
        self, name: str, origin: Origin, contents: dict[str, bytes], problems: list[str]
    ) -> Source | None:
        files = {file: decode_source(content) for file, content in contents.items()}
        functions, reasons = self._skeleton.read(files)
        for file in self._assignment.manifest.files:
            if file not in files:
                about_it = [problem for problem in problems if file in problem]
                reasons[file] = " ".join(about_it or problems)
        for file, reason in reasons.items():
            self.omitted.append(Omission(name, file, reason))
        features = features_of(functions) - self._skeleton.features
        if not features:
            if read := ", ".join(file for file in files if file not in reasons):
                self.omitted.append(Omission(name, read, "It adds too little to the stubs."))
            return None
        source = Source(name, origin, files, np.fromiter(features, np.int64, len(features)))
        self.compared.append(source)
        return source


def _is_one_of(path: Path, wanted: list[str]) -> bool:
    match = match_name(path.name, wanted)
    return path.is_file() and match is not None and match.certain
