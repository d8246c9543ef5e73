"""What an output folder keeps of the download, so that grades can be settled again without it."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from autograder.model.manifest import Manifest
from autograder.model.results import Result, write_json
from autograder.staff.grades.facts import Outcome, Trial
from autograder.staff.grades.mistakes import Mistake
from autograder.staff.intake.submission import Submission
from autograder.staff.intake.works import Files, Reading, SavedFile
from autograder.staff.lms.fetched import Fetch
from autograder.staff.lms.uploads import Layout
from autograder.staff.writer import STATE
from autograder.support.files import comparable, write_atomically

_Saved = TypeVar("_Saved", Result, Trial)


class GradedClass(Struct, frozen=True):
    """One download, and what the checks made of it."""

    layout: Layout
    uploads: list[list[Reading]]  # each one's first reading has no picks
    outcomes: dict[str, Outcome]  # by `code_id`
    mistakes: dict[str, Mistake]  # by id, with those that earlier runs found
    points: dict[str, float]  # of the questions that have checks
    warnings: list[str]
    trials: dict[str, Trial] = {}  # by the `code_id` of the code and one set of copies
    format: Literal[1, 2] = 2  # 1 if it was migrated, so that its results are old too
    fetch: Fetch | None = None  # the class list, due dates and excuses that came with the uploads


def checked_points(manifest: Manifest) -> dict[str, float]:
    """Return the most that the checks can give for each question."""
    return {question.name: question.best_score for question in manifest.checked_questions}


class Store:
    """Students' files, and results, each under a key that changes whenever its content could."""

    def __init__(self, out: Path) -> None:
        self.folder = out / STATE
        self._files, self._results = out / STATE / "files", out / STATE / "results"
        self._trials = out / STATE / "trials"

    def save_reading(self, submission: Submission, picks: list[str]) -> Reading:
        """Save a submission's files, and return what is small enough to keep in memory."""
        code = {name: self._save_file(name, content) for name, content in submission.files.items()}
        texts = {}
        for name, content in submission.texts.items():
            texts[name] = self._save_file(submission.saved_as[name], content)
        others = self._save_unused(submission.others)
        copy_sets = [self._save_unused(copies) for copies in submission.copy_sets]
        small = replace(submission, files={}, texts={}, others={}, copy_sets=[])
        return Reading(picks, small, code, texts, others, copy_sets)

    def content(self, file: SavedFile) -> bytes:
        return (self._files / file.sha256).read_bytes()

    def contents(self, files: Files) -> dict[str, bytes]:
        return {path: self.content(file) for path, file in files.items()}

    def load_result(self, key: str) -> Result | None:
        """Return a saved result. One that is missing or damaged must be graded again."""
        return _load(self._results / f"{key}.json", Result)

    def save_result(self, key: str, result: Result) -> None:
        write_json(self._results / f"{key}.json", result)

    def load_trial(self, key: str) -> Trial | None:
        return _load(self._trials / f"{key}.json", Trial)

    def save_trial(self, key: str, trial: Trial) -> None:
        write_json(self._trials / f"{key}.json", trial)

    def save_class(self, graded_class: GradedClass) -> str:
        """Save a class beside the one that the folder has now, and return its file's name."""
        content = msgspec.json.encode(graded_class, order="deterministic")
        name = f"class-{_sha256(content)[:16]}.json"
        write_atomically(self.folder / name, content, sync=True)
        return name

    def drop_other_classes(self, name: str) -> None:
        for path in self.folder.glob("class*.json"):
            if path.name != name:
                path.unlink()

    def _save_unused(self, contents: dict[str, bytes]) -> Files:
        files = {}
        for path, content in contents.items():
            name = re.sub(r"[^\w.-]+", "_", path.rpartition("/")[2])[-60:]
            files[path] = self._save_file(name, content)
        return files

    def _save_file(self, name: str, content: bytes) -> SavedFile:
        text = comparable(content).encode(errors="replace")
        file = SavedFile(name, _sha256(content), _sha256(text)[:10])
        path = self._files / file.sha256
        if not path.is_file() or path.stat().st_size != len(content):
            write_atomically(path, content)
        return file


def _load(path: Path, kind: type[_Saved]) -> _Saved | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.MsgspecError):
        return None


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
