"""The earlier versions of a student's files, which the grader keeps whenever it grades a change."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.points import show_points
from autograder.model.results import Result, write_json
from autograder.submission.fingerprints import is_stub, is_untouched
from autograder.submission.reading import find_file, read_submission
from autograder.submission.source import decode_source
from autograder.support.arguments import command_line
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically

FOLDER = ".history"
VERSION_FILE = "version.json"
MAX_VERSIONS = 50
MAX_BYTES = 20 * 2**20


class Version(msgspec.Struct, frozen=True, kw_only=True):
    """What version.json says of the copies beside it."""

    format: Literal[1] = 1
    number: int
    saved: datetime
    sizes: dict[str, int]  # in bytes, of each file that held work
    score: float | None = None  # known only if the whole assignment was graded

    def __str__(self) -> str:
        score = "" if self.score is None else f", {show_points(self.score)} points"
        return f"version {self.number} ({self.saved.astimezone():%d %b %H:%M}{score})"


class History:
    """The versions of one assignment's files, each in a plain folder: .history/NAME/NUMBER/."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._folder = assignment.course.root / FOLDER / assignment.name

    def versions(self) -> list[Version]:
        """Return them, the oldest first. One that is damaged is passed over, and left alone."""
        found = []
        for path in self._folder.glob(f"*/{VERSION_FILE}"):
            with suppress(OSError, msgspec.DecodeError):
                version = msgspec.json.decode(path.read_bytes(), type=Version)
                if all((self._place(version) / name).is_file() for name in version.sizes):
                    found.append(version)
        return sorted(found, key=lambda version: version.number)

    def files(self, version: Version) -> dict[str, bytes]:
        return {name: (self._place(version) / name).read_bytes() for name in version.sizes}

    def save(self) -> Version | None:
        """Keep the student's present work, unless there is none. Return its version."""
        return self._keep(self._present_work())

    def _keep(self, work: Mapping[str, bytes]) -> Version | None:
        if not work:
            return None
        versions = self.versions()
        if versions and self.files(versions[-1]) == work:
            return versions[-1]
        used = [int(path.name) for path in self._folder.glob("*") if path.name.isdecimal()]
        version = Version(
            number=max(used, default=0) + 1,
            saved=datetime.now().astimezone().replace(microsecond=0),
            sizes={name: len(content) for name, content in work.items()},
        )
        for name, content in work.items():
            write_atomically(self._place(version) / name, content)
        write_json(self._place(version) / VERSION_FILE, version)
        (self._folder.parent / ".gitignore").write_text("*\n")
        self._forget_old([*versions, version])
        return version

    def note_score(self, version: Version, result: Result) -> None:
        """Record the score, if it is the whole assignment's and the files are still the same."""
        if not result.partial and self.files(version) == self._present_work():
            write_json(self._place(version) / VERSION_FILE, replace(version, score=result.score))

    def lost(self) -> dict[str, Version]:
        """Return the newest version of each file that once held work, and holds none now."""
        newest = self._last_copies(self.versions())
        work = self._present_work() if newest else {}
        return {n: v for n, v in newest.items() if n not in work and not self._is_too_large(n)}

    def lost_with_others(self) -> dict[str, Version]:
        """Return the lost files, and whatever else has gone from their versions or the newest.

        A student's own module or partner file may be deleted on purpose, so it gets no warning.
        """
        files = self.lost()
        versions = [*files.values(), *self.versions()[-1:]]
        for version in sorted(versions, key=lambda version: version.number, reverse=True):
            for name in version.sizes:
                if not self._path_of(name).exists():
                    files.setdefault(name, version)
        return files

    def warnings(self) -> Iterator[str]:
        """Say which files were lost, and how to get them back."""
        lost, assignment = self.lost(), self._assignment
        for name, version in lost.items():
            yield f"Warning: {name} {self._what_became_of(name)}. Your work is safe in {version}."
        if lost:
            yield f"To get it back, run: {restore_command(assignment)}"

    def restore(self, files: Mapping[str, Version]) -> Version | None:
        """Put these files back. Return the version that has what they replaced, if anything."""
        contents = {name: self.files(version)[name] for name, version in files.items()}
        for name in filter(self._is_too_large, contents):
            raise UsageError(f"{name} is too large to keep a copy of; move it away first")
        # These may be no part of the present work, as when nothing imports a module now.
        replaced = {}
        for name, content in contents.items():
            if (present := self._unless_stub(name)) and present != content:
                replaced[name] = present
        version = self._keep(self._present_work() | replaced)
        for name, content in contents.items():
            write_atomically(self._path_of(name), content)
        return version if replaced else None

    def best_other(self) -> Version | None:
        """Return the best version, or the newest of several, that differs from the present work."""
        work = self._present_work()
        others = [version for version in self.versions() if self.files(version) != work]
        return max(others, key=_rank, default=None)

    def _what_became_of(self, name: str) -> str:
        if not (path := self._path_of(name)).is_file():
            return "is missing"
        return "has turned back into the stub" if path.read_bytes().strip() else "is empty"

    def _holds_work(self, name: str, content: bytes) -> bool:
        """A module of the student's own may be empty on purpose, as an __init__.py is."""
        is_emptied = name in self._assignment.manifest.files and not content.strip()
        return not (is_emptied or is_untouched(self._assignment.public, name, content))

    def _place(self, version: Version) -> Path:
        return self._folder / str(version.number)

    def _path_of(self, name: str) -> Path:
        found = find_file(self._assignment.student, name, float("inf"))
        return found if isinstance(found, Path) else self._assignment.student / name

    def _unless_stub(self, name: str) -> bytes | None:
        """Return what a file holds now. A write-up that looks blank may still have a change."""
        if not (path := self._path_of(name)).is_file():
            return None
        content = path.read_bytes()
        return None if is_stub(self._assignment.public, name, decode_source(content)) else content

    def _is_too_large(self, name: str) -> bool:
        path, limits = self._path_of(name), self._assignment.manifest.limits
        return path.is_file() and path.stat().st_size > limits.file_kb * 1024

    def _present_work(self) -> dict[str, bytes]:
        files = students_files(self._assignment, self._assignment.student).items()
        return {name: content for name, content in files if self._holds_work(name, content)}

    def _last_copies(self, versions: list[Version]) -> dict[str, Version]:
        """Return the newest version with work in it of each file that the assignment asks for."""
        manifest = self._assignment.manifest
        wanted = {*manifest.files, *manifest.text_files} - {manifest.partner_file}
        found: dict[str, Version] = {}
        for version in reversed(versions):
            for name in version.sizes:
                is_due = name in wanted and name not in found
                path = self._place(version) / name
                if is_due and self._holds_work(name, path.read_bytes()):
                    found[name] = version
        return found

    def _forget_old(self, versions: list[Version]) -> None:
        """Stay within the limits, but keep the best version and the last copy of each file."""
        kept = [max(versions, key=_rank), *self._last_copies(versions).values()]
        size = 0
        for count, version in enumerate(reversed(versions), start=1):
            size += sum(version.sizes.values())
            if count > 1 and (count > MAX_VERSIONS or size > MAX_BYTES) and version not in kept:
                shutil.rmtree(self._place(version), ignore_errors=True)


def _rank(version: Version) -> tuple[float, int]:
    return version.score or 0, version.number


def students_files(assignment: Assignment, folder: Path) -> dict[str, bytes]:
    """Return the code in `folder`, the student's modules that it imports, and the write-up."""
    manifest = assignment.manifest
    files = read_submission(assignment, folder).files
    for name in manifest.text_files:
        if isinstance(path := find_file(folder, name, manifest.limits.file_kb), Path):
            files[name] = path.read_bytes()
    return files


def restore_command(assignment: Assignment) -> str:
    is_default = len(assignment.course.assignment_names()) == 1
    return command_line("restore") + ("" if is_default else f" -A {assignment.label}")
