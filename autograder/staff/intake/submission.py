"""Who handed in what."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

Layout = Literal["Canvas", "Moodle", "Blackboard", "Brightspace", "Gradescope", "folders"]
Hold = Literal["refused", "ambiguous", "no files"]


@dataclass(frozen=True)
class Submitter:
    """A student as the download names them."""

    name: str  # in a Canvas download, a slug such as "ovaleana"
    id: str = ""
    email: str = ""

    def __str__(self) -> str:
        return self.name if self.id in ("", self.name) else f"{self.name} ({self.id})"


@dataclass
class Upload:
    """What the download's layout tells of one submission."""

    layout: Layout
    submitters: list[Submitter]  # several for a Gradescope team
    entries: list[str] = field(default_factory=list)  # its names at the top of the download
    marked_late: bool = False
    submitted_at: datetime | None = None  # with no zone, it is in the course's
    attempts: dict[str, datetime] = field(default_factory=dict)  # each entry's time, if known

    def time_of(self, path: str) -> datetime:
        """Return the time of the attempt that holds a file. Without times, all files are equal."""
        return self.attempts.get(path.partition("/")[0], datetime.min)

    @property
    def label(self) -> str:
        """A name that tells two students of one name apart."""
        return ", ".join(map(str, self.submitters))


@dataclass
class Submission:
    """The files of one upload that count, and what a person should know about the choice."""

    upload: Upload
    # The assignment's code and the student's own modules, by the paths that they are graded under.
    files: dict[str, bytes] = field(default_factory=dict)
    texts: dict[str, bytes] = field(default_factory=dict)  # the write-up and other attachments
    saved_as: dict[str, str] = field(default_factory=dict)  # a PDF, for one, keeps its own suffix
    paths: list[str] = field(default_factory=list)  # of the files that were taken, in the download
    partner_text: str = ""
    digest: str = ""  # of the contents of every file that may count
    missing: dict[str, str] = field(default_factory=dict)  # a sentence for each missing file
    ties: dict[str, list[str]] = field(default_factory=dict)  # for each such problem, the paths
    hold: Hold | None = None  # why there must be no grade until a person has looked
    problems: list[str] = field(default_factory=list)  # a person should read these
    notes: list[str] = field(default_factory=list)  # what was used under another name, or not used

    def write(self, folder: Path) -> None:
        """Save the code in `folder`, ready to be graded."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
