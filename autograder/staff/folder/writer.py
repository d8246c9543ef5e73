"""The --out folder. A file in it that the grader did not write, or that was edited, is kept."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Literal

import msgspec

from autograder.files import write_atomically

STATE = ".batch"
KEPT = "kept"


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
        self._list.parent.mkdir(parents=True, exist_ok=True)
        self._list.touch()
        self._earlier: set[_Written] = set()
        self._current: dict[str, _Written] = {}
        for line in self._list.read_bytes().splitlines():
            with suppress(msgspec.MsgspecError):  # cut short by an interruption
                self._earlier.add(msgspec.json.decode(line, type=_Written))

    def write(self, name: str, content: str | bytes) -> None:
        """Write the file `name`, which may be in a subfolder."""
        content = content.encode(errors="replace") if isinstance(content, str) else content
        path = self.root / name
        written = _Written(name, hashlib.sha256(content).hexdigest())
        if written in self._earlier and path.is_file() and path.read_bytes() == content:
            self._current[name] = written
            return
        with self.open(name) as file:
            file.write(content)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Write a file, which appears whole or not at all."""
        draft = self.root / STATE / f"draft.{os.getpid()}.{Path(name).name}"
        try:
            with draft.open("wb") as file:
                yield file
            self._publish(draft, name)
        finally:
            draft.unlink(missing_ok=True)

    def finish(self) -> None:
        """Remove what earlier runs wrote and this one did not, since it is out of date."""
        for written in self._earlier:
            path = self.root / written.name
            stale = written.name not in self._current
            if stale and path.is_file() and _sha256(path) == written.sha256:
                if self._keep_all:
                    self._keep(path)
                else:
                    path.unlink()
        write_atomically(self._list, msgspec.json.Encoder().encode_lines(self._current.values()))

    def _publish(self, draft: Path, name: str) -> None:
        path = self.root / name
        written = self._current[name] = _Written(name, _sha256(draft))
        if path.is_file():
            present = _Written(name, _sha256(path))
            if present == written:
                return
            if self._keep_all or present not in self._earlier:
                self._keep(path)
        with self._list.open("ab") as file:
            file.write(b"\n" + msgspec.json.encode(written))
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)

    def _keep(self, path: Path) -> None:
        # All students' submissions have files of the same names, so those keep their folder's too.
        stem = "_".join([*path.relative_to(self.root).parts[1:-1], path.stem])
        places = (self.root / KEPT / f"{stem}.{n}{path.suffix}" for n in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(exist_ok=True)
        self.kept.append(path.rename(place))


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(2**16), b""):
            digest.update(block)
    return digest.hexdigest()
