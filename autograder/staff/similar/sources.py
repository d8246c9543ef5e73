"""Gathering what is compared: the class, earlier classes and the solutions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.assignment import Assignment
from autograder.intake import Submission, open_download, read_folder
from autograder.intake.search import is_clutter, match_name
from autograder.staff.batch.matching import make_rows
from autograder.staff.batch.partners import read_partner_file
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.rows import Work
from autograder.staff.similar.features import Skeleton, features_of

Origin = Literal["class", "earlier", "solutions"]


@dataclass(eq=False)
class Source:
    name: str
    origin: Origin
    files: dict[str, str]
    features: NDArray[np.int64]
    partners: set["Source"] = field(default_factory=set)  # those whom its partner file names


class Omission(NamedTuple):
    who: str
    file: str
    reason: str


class Sources:
    def __init__(self, assignment: Assignment, skeleton: Skeleton) -> None:
        self.compared: list[Source] = []
        self.omitted: list[Omission] = []
        self._assignment, self._skeleton = assignment, skeleton

    def add_class(self, path: Path, roster: list[Person]) -> None:
        claims: dict[Work, tuple[Source | None, str]] = {}
        for submission in self._submissions(path, ""):
            source = self._add(submission.upload.label, "class", submission)
            claims[Work(submission.upload)] = source, submission.partner_text
        rows = make_rows(list(claims), roster)
        directory = Directory(row.person for row in rows)
        sources = {row.person: claims[row.work][0] for row in rows if row.work}
        for row in rows:
            source, text = claims[row.work] if row.work else (None, "")
            partner = read_partner_file(text, row.person, directory).partner
            if source and partner and (theirs := sources.get(partner)):
                source.partners.add(theirs)

    def add_earlier(self, path: Path) -> None:
        """Add an earlier class's download, or one solution in a folder of its own."""
        wanted = self._assignment.manifest.files
        if path.is_dir() and any(_is_one_of(child, wanted) for child in path.iterdir()):
            self._add(str(path), "earlier", read_folder(path, self._assignment))
            return
        for submission in self._submissions(path, f"{path}/"):
            self._add(f"{path}/{submission.upload.label}", "earlier", submission)

    def add_solutions(self) -> None:
        if (folder := self._assignment.course.solutions).is_dir():
            self._add("solutions/", "solutions", read_folder(folder, self._assignment))

    def _submissions(self, path: Path, prefix: str) -> Iterator[Submission]:
        with open_download(path, self._assignment) as download:
            strays = (name for name in download.strays if not is_clutter(name))
            self.omitted += (Omission("", prefix + name, "It is nobody's.") for name in strays)
            yield from download

    def _add(self, name: str, origin: Origin, submission: Submission) -> Source | None:
        files = {file: _text(content) for file, content in submission.files.items()}
        functions, reasons = self._skeleton.read(files)
        for file in self._assignment.manifest.files:
            if file not in files:
                about_it = [problem for problem in submission.problems if file in problem]
                reasons[file] = " ".join(about_it or submission.problems)
        self.omitted += (Omission(name, file, reason) for file, reason in reasons.items())
        features = features_of(functions) - self._skeleton.features
        if not features:
            if read := ", ".join(file for file in files if file not in reasons):
                self.omitted.append(Omission(name, read, "It has too little besides the skeleton."))
            return None
        source = Source(name, origin, files, np.fromiter(features, np.int64, len(features)))
        self.compared.append(source)
        return source


def _is_one_of(path: Path, wanted: list[str]) -> bool:
    match = match_name(path.name, wanted)
    return path.is_file() and match is not None and match.certain


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
