"""run.json: the one file that says what a folder holds. To replace it is to finish a run.

Every other file that a grade depends on is named by its content, and is written first. So a run
that is killed leaves the folder's facts as they were.
"""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from autograder.staff.folder.changes import Change
from autograder.staff.folder.numbering import Traits
from autograder.staff.grades.memory import Memory
from autograder.staff.lms.fetched import Visit
from autograder.staff.roster.people import Person
from autograder.staff.writer import STATE
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically

RECORD = f"{STATE}/run.json"
COPIES = f"{STATE}/inputs"
REMEMBERED = ("gradebook", "roster", "times", "policy", "overrides", "column", "scale", "reveal")


class Inputs(Struct, frozen=True):
    """The options that decide grades."""

    input: Path = Path()
    gradebook: Path | None = None
    roster: Path | None = None
    policy: Path | None = None
    overrides: Path | None = None
    column: str | None = None
    scale: bool | None = None
    times: Path | None = None
    reveal: bool | None = None

    def completed_from(self, last: "Inputs", forget: Collection[str]) -> "Inputs":
        """Take each option that was left out from the last run, unless it is in `forget`."""
        if "gradebook" in forget:
            forget = {*forget, "column", "scale"}
        values = asdict(self)
        for name in REMEMBERED:
            earlier = getattr(last, name)
            if values[name] is None and name not in forget:
                if isinstance(earlier, Path) and not earlier.exists():
                    raise UsageError(
                        f"the last run used --{name} {earlier}, which is no longer there;"
                        f" pass --{name} with its new place, or --forget {name}"
                    )
                values[name] = earlier
        return Inputs(**values)


class Copy(Struct, frozen=True):
    """An input file as the folder keeps it, so that the folder can travel."""

    name: str
    time: float = 0  # when the original was last changed

    @classmethod
    def of(cls, path: Path) -> "Copy":
        """Refer to the original, until `kept_in` copies it."""
        return cls(str(path.absolute()), path.stat().st_mtime)

    def path(self, folder: Path) -> Path:
        return folder / COPIES / self.name

    def kept_in(self, folder: Path) -> "Copy":
        if not Path(self.name).is_absolute():
            return self
        content = Path(self.name).read_bytes()
        kept = Copy(self._name_for(content), self.time)
        if not kept.path(folder).exists():
            write_atomically(kept.path(folder), content, sync=True)
        return kept

    def dated_as(self, kept: "Copy | None") -> "Copy":
        """A file that was only copied or touched is no newer than it was."""
        is_same = kept and kept.name == self._name_for(Path(self.name).read_bytes())
        return Copy(self.name, kept.time) if kept and is_same else self

    def _name_for(self, content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()[:16] + Path(self.name).suffix


class Record(Struct, frozen=True, kw_only=True):
    """A new folder has an empty one."""

    format: Literal[2] = 2
    assignment: str = ""
    edition: str = ""
    questions: Traits = {}  # as the decisions mean them; empty if that was not recorded
    place: str = ""  # where the folder was, so that paths can follow when it is moved
    inputs: Inputs = Inputs()
    term_out: Path | None = None  # where `term` writes
    copies: dict[str, Copy] = {}  # of the tables, the policy and the term's export
    class_file: str = ""  # in the folder's store
    visit: Visit | None = None  # to Canvas, if that class was fetched
    memory: Memory = Memory()
    factor: float | None = None  # that converted the totals to the gradebook's points
    changes: tuple[Change, ...] = ()  # of all runs so far
    earlier_changes: int = 0  # how many of them came before the latest `batch`
    # These two last until `batch` first runs on a folder of release 0.2.0.
    is_migrated: bool = False
    excused: tuple[Person, ...] = ()  # by the term's export

    @property
    def label(self) -> str:
        return f"{self.assignment}:{self.edition}"


def decode_record(content: bytes, folder: Path) -> Record:
    """Read run.json. If the folder has moved together with its input files, find those too."""
    record = msgspec.json.decode(content, type=Record, dec_hook=lambda _, text: folder / text)
    if record.place in ("", str(folder.resolve())):
        return record

    def moved(path: Path | None) -> Path | None:
        if path is None or path.is_relative_to(folder) or path.anchor != Path(record.place).anchor:
            return path
        beside = Path(os.path.normpath(folder.resolve() / os.path.relpath(path, record.place)))
        return beside if beside.exists() else path

    paths = {k: moved(v) for k, v in asdict(record.inputs).items() if isinstance(v, Path)}
    return replace(record, inputs=replace(record.inputs, **paths), term_out=moved(record.term_out))


def save_record(record: Record, folder: Path) -> None:
    """Keep a copy of each input file, and then replace run.json."""
    home = folder.resolve()

    def spell(path: Path) -> str:
        """A file inside the folder moves with it."""
        path = path.parent.resolve() / path.name
        return str(path.relative_to(home) if path.is_relative_to(home) else path)

    copies = {name: copy.kept_in(folder) for name, copy in record.copies.items()}
    record = replace(record, place=str(home), copies=copies)
    content = msgspec.json.encode(record, enc_hook=spell, order="deterministic")
    if not (folder / RECORD).exists() or (folder / RECORD).read_bytes() != content:
        write_atomically(folder / RECORD, content, sync=True)
    for path in (folder / COPIES).glob("*"):
        if all(path.name != copy.name for copy in copies.values()):
            path.unlink()
