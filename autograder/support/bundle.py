"""Collecting files, saving them as a zip, and the record by which a download is known."""

import argparse
import hashlib
import io
import re
import stat
import time
import zipfile
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from autograder.support.errors import UsageError
from autograder.support.files import decode_text, write_atomically

# What editors, Python and operating systems leave behind. A backup may hold anything.
_LEFTOVER = re.compile(r"\..*|#.*#|.*(~|\.(pyc|orig|rej|bak|swp))|__pycache__|Thumbs\.db")

RECORD_FILE = ".download.json"
ORIGIN_FILE = "packed-from.txt"  # in a submission, it names the download

# A path that stays inside the download on every system.
_InnerPath = Annotated[str, msgspec.Meta(pattern=r"^(?!/|(.*/)?\.\.(/|$))[^\\:\x00-\x1f]+$")]


class Download(msgspec.Struct, frozen=True, kw_only=True):
    """What a download held when it was built."""

    format: Literal[1] = 1
    id: str  # the same files give the same id
    built: Annotated[datetime, msgspec.Meta(tz=True)]
    assignments: dict[str, str]  # the folder of each one's code
    files: dict[_InnerPath, str]  # the digest of each

    @classmethod
    def of(cls, files: Mapping[str, bytes], assignments: dict[str, str]) -> "Download":
        digests = {name: digest(files[name]) for name in sorted(files)}
        return cls(
            id=digest(msgspec.json.encode(digests))[:8],
            built=datetime.now(timezone.utc).replace(microsecond=0),
            assignments=assignments,
            files=digests,
        )

    @classmethod
    def at(cls, root: Path) -> "Download | None":
        """Return the record of the download in `root`, or None if that is no download."""
        path = root / RECORD_FILE
        return read_record(path.read_bytes(), root) if path.is_file() else None

    def __str__(self) -> str:
        return f"download {self.id} of {self.built:%Y-%m-%d %H:%M} UTC"


def read_record(content: bytes, place: Path) -> Download:
    """Read a download's record. `place` names it in an error."""
    try:
        return msgspec.json.decode(decode_text(content), type=Download)
    except msgspec.DecodeError as error:
        raise UsageError(f"{RECORD_FILE} in {place} is damaged or too new: {error}") from None


def digest(content: bytes) -> str:
    """Return a short hash that stays the same when git or an editor changes the line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def files_under(path: Path) -> Iterator[Path]:
    """Yield `path` if it is a file, or else the files within it, less leftovers."""
    if _LEFTOVER.fullmatch(path.name):
        return
    if path.is_dir():
        for child in sorted(path.iterdir()):
            yield from files_under(child)
    elif path.is_file():
        yield path


def zip_path(text: str) -> Path:
    """Read an --out argument. A typing mistake must not overwrite a source file."""
    if not text.lower().endswith(".zip"):
        raise argparse.ArgumentTypeError(f"expected a name that ends in .zip, not {text!r}")
    return Path(text)


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """Save the files under their names. Those that begin with #! are made executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system = 3  # Unix, or else unzip ignores the mode
            entry.external_attr = (stat.S_IFREG | _mode(content)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_atomically(path, buffer.getvalue())


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Save the files as unpacking their zip would."""
    for name, content in files.items():
        path = folder / name
        write_atomically(path, content)
        path.chmod(_mode(content))


def _mode(content: bytes) -> int:
    return 0o755 if content.startswith(b"#!") else 0o644


def read_script(path: Path) -> bytes:
    """Return a shell script with the line endings that a shell needs, even from Windows."""
    return path.read_text(encoding="utf-8").encode()
