"""An upload as a folder keeps it: small records that name the saved files."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from msgspec import Struct

from autograder.staff.intake.submission import Submission
from autograder.staff.lms.uploads import Upload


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
    others: Files = {}  # by path
    copy_sets: list[Files] = []  # of library files


@dataclass(frozen=True, eq=False)
class Work:
    """One upload, and each way to read it. The first reading has no picks."""

    readings: list[Reading]

    @property
    def upload(self) -> Upload:
        return self.readings[0].submission.upload

    @property
    def digest(self) -> str:
        return self.readings[0].submission.digest

    def reading_with(self, paths: Collection[str]) -> Reading:
        """Return the reading with these picks, or else the one with none."""
        picks = picks_in(self.upload, paths) if paths else []
        return next((each for each in self.readings if each.picks == picks), self.readings[0])


def picks_in(upload: Upload, paths: Collection[str]) -> list[str]:
    """Return those of the paths that lie in an upload."""
    entries = tuple(f"{entry}/" for entry in upload.entries)
    return sorted(path for path in paths if f"{path}/".startswith(entries))


def joint_copy_sets(own: Reading, borrowed: Reading) -> list[Files]:
    """Return the sets of copies to try where a partner's code completes the student's own."""
    together = [b | a for a, b in zip(own.copy_sets, borrowed.copy_sets, strict=False)]
    return [*own.copy_sets, *borrowed.copy_sets, *together[:1]]


def code_id(code: Mapping[str, SavedFile]) -> str:
    """Return a name that changes with the name or the content of any of these files."""
    named = [(name, code[name].sha256) for name in sorted(code)]
    return hashlib.sha256(ascii(named).encode()).hexdigest()
