"""Folders, zips and tar files, read as one kind of tree. Nothing is unpacked under its own name."""

import gzip
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from autograder.sandbox.machine import MachineTrouble, is_machine_trouble
from autograder.support.files import printable

MEGABYTE = 2**20
MAX_UNPACKED_MB = 500
MAX_ENTRIES = 50_000

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)

# What a damaged, encrypted or unusual archive raises.
_READ_ERRORS = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error,
    EOFError, OSError, RuntimeError, ValueError,
)  # fmt: skip
_UTF8_NAME_FLAG = 0x800
_ZIP_ENTRY_MARK = b"PK\x01\x02"
_GZIP_MARK = b"\x1f\x8b"
_CLUTTER = re.compile(
    r"\..+|__MACOSX|__pycache__|site-packages|venv|node_modules|Thumbs\.db|desktop\.ini"
)


class Refused(Exception):
    """A submission is unsafe or too large to read."""


class Unreadable(Exception):
    """A file or an archive is damaged, locked, or of an unknown kind."""


@dataclass(frozen=True)
class Entry:
    """A file has `open`, a folder has `children`, and a link or a device has neither."""

    name: str
    size: int = 0
    open: Callable[[], IO[bytes] | None] | None = None
    children: Callable[[], list["Entry"]] | None = None

    @property
    def is_archive(self) -> bool:
        return self.open is not None and ARCHIVE.search(self.name) is not None

    @property
    def points_outside(self) -> bool:
        return re.fullmatch(r"\.\.|/|[A-Za-z]:", self.name) is not None

    @property
    def is_container(self) -> bool:
        """Whether it is a folder or an archive that may hold a student's work."""
        if self.points_outside or is_clutter(self.name):
            return False
        return self.children is not None or self.is_archive

    def stream(self) -> IO[bytes]:
        """Open a file for reading."""
        stream = self.open and self.open()
        assert stream is not None
        return stream


class SizeLimit:
    """Counts the bytes and the files in all the archives of one submission."""

    def __init__(self) -> None:
        self._bytes = self._entries = 0

    def add_file(self, size: int) -> None:
        """Count one more file. Raises Refused."""
        self._bytes += size
        self._entries += 1
        self.check()

    def check(self, size: int = 0, entries: int = 0) -> None:
        """Raise Refused if there is no room for this much more."""
        if self._bytes + size > MAX_UNPACKED_MB * MEGABYTE:
            raise Refused(f"unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        if self._entries + entries > MAX_ENTRIES:
            raise Refused(f"holds more than the limit of {MAX_ENTRIES:,} files")


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder is of a kind that tools leave behind."""
    return name != ".." and _CLUTTER.fullmatch(name) is not None


@contextmanager
def reading() -> Iterator[None]:
    """Turn errors into Unreadable if the file is to blame, and MachineTrouble if it is not."""
    try:
        yield
    except _READ_ERRORS as error:
        if is_machine_trouble(error):
            raise MachineTrouble(f"This machine could not read a submission: {error}") from None
        raise Unreadable from None


def list_folder(folder: Path, *, follow_links: bool = False) -> list[Entry]:
    """Return the entries of a folder on disk, in order of name."""
    return [_on_disk(path, follow_links) for path in sorted(folder.iterdir())]


def list_archive(file: IO[bytes], stack: ExitStack, limit: SizeLimit | None) -> list[Entry]:
    """Return the top entries of an archive. They can be read until `stack` closes."""
    list_members = _zip_members if zipfile.is_zipfile(file) else _tar_members
    file.seek(0)
    members = []
    for member in list_members(file, stack, limit):
        if limit:
            limit.add_file(member.size)
        members.append((_split_path(member.name), member))
    return _as_tree(members)


def temporary_copy(
    stream: IO[bytes] | gzip.GzipFile, stack: ExitStack, limit: SizeLimit | None = None
) -> IO[bytes]:
    """Copy a stream to a file that lasts until `stack` closes. Seeking in an archive is slow."""
    with _writing():
        # With a buffer, a full disk would show itself later, in the middle of reading.
        copy = stack.enter_context(TemporaryFile(buffering=0))  # noqa: SIM115
    while block := stream.read(MEGABYTE):
        with _writing():
            while block:
                block = block[copy.write(block) :]
        if limit:
            limit.check(size=copy.tell())
    copy.seek(0)
    return copy


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineTrouble(f"A temporary file could not be written: {error}") from None


def _on_disk(path: Path, follow_links: bool) -> Entry:
    name = printable(path.name)
    status = path.stat() if follow_links and path.exists() else path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, children=partial(list_folder, path))
    if stat.S_ISREG(status.st_mode):
        return Entry(name, status.st_size, lambda: path.open("rb"))
    return Entry(name)


def _zip_members(file: IO[bytes], stack: ExitStack, limit: SizeLimit | None) -> Iterator[Entry]:
    if limit:  # zipfile loads the whole list of entries at once
        blocks = iter(partial(file.read, MEGABYTE), b"")
        limit.check(entries=sum(block.count(_ZIP_ENTRY_MARK) for block in blocks))
    archive = stack.enter_context(zipfile.ZipFile(file))
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & _UTF8_NAME_FLAG:  # macOS and Ruby write UTF-8 and do not say so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if name.endswith(("/", "\\")):
            yield Entry(name, children=list)
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield Entry(name)
        else:
            yield Entry(name, info.file_size, partial(_open_zipped, archive, info))


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("zipfile puts no limit on what other methods unpack to")
    return archive.open(info)


def _tar_members(file: IO[bytes], stack: ExitStack, limit: SizeLimit | None) -> Iterator[Entry]:
    is_compressed = file.read(2) == _GZIP_MARK
    file.seek(0)
    if is_compressed:  # unpacked here, since tarfile reads headers of any size
        with gzip.GzipFile(fileobj=file, mode="rb") as unpacked:
            file = temporary_copy(unpacked, stack, limit)
    archive = stack.enter_context(tarfile.TarFile(fileobj=file))
    for info in archive:
        if info.isdir():
            yield Entry(info.name, children=list)
        elif info.isfile():
            yield Entry(info.name, info.size, partial(archive.extractfile, info))
        else:
            yield Entry(info.name)


def _split_path(path: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", printable(path)) if part not in ("", ".")]
    return ["/", *parts] if path.startswith(("/", "\\")) else parts


def _as_tree(members: list[tuple[list[str], Entry]]) -> list[Entry]:
    entries = []
    folders: dict[str, list[tuple[list[str], Entry]]] = {}
    for parts, member in members:
        if len(parts) == 1 and member.children is None:
            entries.append(replace(member, name=parts[0]))
        elif parts:
            folders.setdefault(parts[0], []).append((parts[1:], member))
    for name, inside in folders.items():
        entries.append(Entry(name, children=partial(_as_tree, inside)))
    return sorted(entries, key=lambda entry: entry.name)
