"""A folder of outputs. They change together, and a file that someone edited is never lost.

New files are first written out of sight. `withdraw` then takes away each file for an LMS that is
out of date, and `finish` moves the new ones in, with those for an LMS last. So whenever a run is
killed, nothing can be imported but all of the old grades or all of the new ones.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Literal

import msgspec

from autograder.support.files import write_atomically

STATE = ".batch"
KEPT = "kept"
GRADEBOOK = "gradebook-import.csv"
REUPLOAD = "canvas-feedback.zip"


class _Written(msgspec.Struct, frozen=True):
    name: str
    sha256: str
    format: Literal[1] = 1


class OutFolder:
    """Writes one run's files. Each command that uses a folder has its own `list_name`.

    With `keep_all`, the last run's own files also go to kept/ when they are replaced or removed.
    """

    def __init__(self, root: Path, list_name: str = "written", *, keep_all: bool = False) -> None:
        self.root = root
        self.kept: list[Path] = []
        self._keep_all = keep_all
        self._list = root / STATE / f"{list_name}.jsonl"
        self._drafts = root / STATE / f"{list_name}.drafts"
        self._earlier: set[_Written] = set()
        self._current: dict[str, _Written] = {}
        self._waiting: dict[str, Path] = {}  # each draft, by the name that it will have
        self._numbers = count()
        for line in self._list.read_bytes().splitlines() if self._list.exists() else ():
            with suppress(msgspec.MsgspecError):  # cut short by an interruption
                self._earlier.add(msgspec.json.decode(line, type=_Written))

    @property
    def is_whole(self) -> bool:
        """Whether the last run finished, and nothing of it has been withdrawn."""
        for_lms = [self.root / each.name for each in self._earlier if _is_for_lms(each.name)]
        return not self._drafts.exists() and all(path.exists() for path in for_lms)

    def write(self, name: str, content: str | bytes) -> None:
        """Write the file `name`, which may be in a subfolder."""
        content = content.encode(errors="replace") if isinstance(content, str) else content
        path = self.root / name
        self._current[name] = _Written(name, hashlib.sha256(content).hexdigest())
        if not (path.is_file() and path.read_bytes() == content):
            self._draft(name).write_bytes(content)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Write a file that is too large to hold in memory."""
        draft, path = self._draft(name), self.root / name
        with draft.open("wb") as file:
            yield file
        self._current[name] = _Written(name, _sha256(draft))
        if path.is_file() and _sha256(path) == self._current[name].sha256:
            self._waiting.pop(name).unlink()

    def withdraw(self) -> None:
        """Take away each file for an LMS that this run has not written just as it is."""
        self._drafts.mkdir(parents=True, exist_ok=True)
        for name in filter(_is_for_lms, self._outdated()):
            self._clear(name)

    def finish(self) -> None:
        """Put the new files in place, and remove what earlier runs wrote and this one did not."""
        self.withdraw()
        for name in self._outdated():
            self._clear(name, is_replaced=name in self._waiting)
        encoder = msgspec.json.Encoder()
        with self._list.open("ab") as file:  # so that they are known as ours after a kill
            file.write(b"\n" + encoder.encode_lines(map(self._current.get, self._waiting)))
        for name in sorted(self._waiting, key=_is_for_lms):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            self._waiting[name].replace(self.root / name)
        write_atomically(self._list, encoder.encode_lines(self._current.values()))
        shutil.rmtree(self._drafts)

    def _draft(self, name: str) -> Path:
        self._drafts.mkdir(parents=True, exist_ok=True)
        self._waiting[name] = self._drafts / str(next(self._numbers))
        return self._waiting[name]

    def _outdated(self) -> list[str]:
        dropped = {each.name for each in self._earlier} - self._current.keys()
        return sorted(dropped | self._waiting.keys())

    def _clear(self, name: str, *, is_replaced: bool = False) -> None:
        """Make room for a new file, or remove one of ours that is no longer written."""
        path = self.root / name
        if not path.is_file():
            return
        is_ours = _Written(name, _sha256(path)) in self._earlier
        is_in_the_way = name in self._waiting or _is_for_lms(name)
        if self._keep_all if is_ours else is_in_the_way:
            self._keep(path)
        elif is_ours and not is_replaced:
            path.unlink()

    def _keep(self, path: Path) -> None:
        # All students' submissions have files of the same names, so those keep their folder's too.
        stem = "_".join([*path.relative_to(self.root).parts[1:-1], path.stem])
        places = (self.root / KEPT / f"{stem}.{n}{path.suffix}" for n in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(exist_ok=True)
        self.kept.append(path.rename(place))


def _is_for_lms(name: str) -> bool:
    return name == REUPLOAD or name.startswith(GRADEBOOK.removesuffix(".csv"))


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(2**16), b""):
            digest.update(block)
    return digest.hexdigest()
