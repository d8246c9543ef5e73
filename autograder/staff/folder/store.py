"""What an output folder keeps of the download, so that grades can be settled again without it."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.errors import UsageError
from autograder.files import comparable, write_atomically
from autograder.manifest import Manifest
from autograder.results import Result, write_json
from autograder.staff.folder.writer import STATE
from autograder.staff.grades.mistakes import Costs
from autograder.staff.intake.submission import Layout, Submission


class SavedFile(Struct, frozen=True):
    name: str  # the right one, whatever the student called it
    sha256: str
    text_id: str  # the same for two copies that differ only in how they were saved


Files = dict[str, SavedFile]  # by the names that the manifest or the imports use


class Reading(Struct, frozen=True):
    """An upload's files, given the staff's picks where it has several copies of one."""

    picks: list[str]
    submission: Submission  # without the files' contents
    code: Files
    texts: Files


class Outcome(Struct, frozen=True):
    """What the checks made of some code. The full result stays on disk, under `key`."""

    key: str = ""
    scores: dict[str, float] | None = None
    concerns: list[str] = []
    mistakes: dict[str, Costs] = {}
    fault: str = ""


class SavedClass(Struct, frozen=True):
    layout: Layout
    uploads: list[list[Reading]]  # each one's first reading has no picks
    outcomes: dict[str, Outcome]  # by `code_id`
    points: dict[str, float]  # of the questions that have checks
    warnings: list[str]
    format: Literal[1] = 1


def code_id(code: Mapping[str, SavedFile]) -> str:
    """Return a name that changes with the name or the content of any of these files."""
    return _sha256(ascii([(name, code[name].sha256) for name in sorted(code)]).encode())


def checked_points(manifest: Manifest) -> dict[str, float]:
    return {question.name: question.best_score for question in manifest.checked_questions}


class Store:
    """Students' files, and results, each under a key that changes whenever its content could."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._files, self._results = out / STATE / "files", out / STATE / "results"
        self.class_file = out / STATE / "class.json"

    def save_reading(self, submission: Submission, picks: list[str]) -> Reading:
        """Save a submission's files, and return what is small enough to keep in memory."""
        code = {name: self._save_file(name, content) for name, content in submission.files.items()}
        texts = {}
        for name, content in submission.texts.items():
            texts[name] = self._save_file(submission.saved_as[name], content)
        return Reading(picks, replace(submission, files={}, texts={}), code, texts)

    def content(self, file: SavedFile) -> bytes:
        return (self._files / file.sha256).read_bytes()

    def load_result(self, key: str) -> Result | None:
        """Return a saved result. One that is missing or damaged must be graded again."""
        try:
            return msgspec.json.decode((self._results / f"{key}.json").read_bytes(), type=Result)
        except (OSError, msgspec.MsgspecError):
            return None

    def save_result(self, key: str, result: Result) -> None:
        write_json(self._results / f"{key}.json", result)

    def load_class(self, manifest: Manifest) -> SavedClass:
        """Return the class as `batch` last graded it, unless the points have changed since."""
        try:
            saved = msgspec.json.decode(self.class_file.read_bytes(), type=SavedClass)
        except (FileNotFoundError, msgspec.MsgspecError):
            raise UsageError(
                f"{self._out} is from an earlier version, or from a run that did not finish;"
                " run `batch` on it again, which keeps every decision"
            ) from None
        if saved.points != checked_points(manifest):
            raise UsageError(
                f"the questions or their points have changed since {self._out} was graded;"
                " run `batch` on it again"
            )
        return saved

    def save_class(self, saved: SavedClass) -> None:
        write_atomically(self.class_file, msgspec.json.encode(saved))

    def _save_file(self, name: str, content: bytes) -> SavedFile:
        text = comparable(content).encode(errors="replace")
        file = SavedFile(name, _sha256(content), _sha256(text)[:10])
        path = self._files / file.sha256
        if not path.is_file() or path.stat().st_size != len(content):
            write_atomically(path, content)
        return file


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
