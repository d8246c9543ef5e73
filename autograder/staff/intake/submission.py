"""The files that count in one upload."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.staff.flags import Flag
from autograder.staff.lms.uploads import Upload

Hold = Literal["refused", "ambiguous", "no files"]
# Copies of library files, and the own modules that only they import, by the paths of the imports.
CopySet = dict[str, bytes]


@dataclass(frozen=True)
class Submission:
    """The files of one upload that count, and what a person should know about the choice."""

    upload: Upload
    # The assignment's code and the student's own modules, by the paths that they are graded under.
    files: dict[str, bytes] = field(default_factory=dict)
    copy_sets: list[CopySet] = field(default_factory=list)  # these are tried, but never graded
    untried_copies: list[str] = field(default_factory=list)  # why there may be more, in sentences
    texts: dict[str, bytes] = field(default_factory=dict)  # the write-up and other attachments
    others: dict[str, bytes] = field(default_factory=dict)  # by path: not used, but may be work
    saved_as: dict[str, str] = field(default_factory=dict)  # a PDF, for one, keeps its own suffix
    paths: list[str] = field(default_factory=list)  # of the files that were taken, in the download
    partner_text: str = ""
    digest: str = ""  # of the contents of every file that may count
    missing: dict[str, str] = field(default_factory=dict)  # a sentence, by the file's name
    ties: dict[str, list[str]] = field(default_factory=dict)  # paths, by the file's name
    hold: Hold | None = None  # why there must be no grade until a person has looked
    flags: list[Flag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was used under another name, or not used

    @property
    def problems(self) -> list[str]:
        return [flag.text for flag in self.flags]


def write_code(files: Mapping[str, bytes], folder: Path) -> None:
    """Save a submission's code in `folder`, ready to be graded."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
