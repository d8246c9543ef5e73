"""Folders, zips and tar files seen as one kind of tree. Nothing is unpacked under its own name."""

import gzip
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

MEGABYTE = 2**20
MAX_UNPACKED_MB = 500
MAX_ENTRIES = 50_000

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)
# What a damaged, encrypted or exotic archive raises.
UNREADABLE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error,
    EOFError, OSError, RuntimeError, ValueError,
)  # fmt: skip

_UTF8_NAME_FLAG = 0x800
_ZIP_ENTRY_MARK = b"PK\x01\x02"
_GZIP_MARK = b"\x1f\x8b"


class Refused(Exception):
    """A submission is unsafe or too large to read."""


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

    def stream(self) -> IO[bytes]:
        stream = self.open and self.open()
        assert stream is not None
        return stream


class Allowance:
    """What one submission's archives may hold between them."""

    def __init__(self) -> None:
        self._bytes = self._entries = 0

    def charge(self, size: int) -> None:
        self._bytes += size
        self._entries += 1
        self.expect()

    def expect(self, size: int = 0, entries: int = 0) -> None:
        """Refuse if there is no room for this much more."""
        if self._bytes + size > MAX_UNPACKED_MB * MEGABYTE:
            raise Refused(f"unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        if self._entries + entries > MAX_ENTRIES:
            raise Refused(f"holds more than the limit of {MAX_ENTRIES:,} files")


def list_folder(folder: Path, *, follow_links: bool = False) -> list[Entry]:
    return [_on_disk(path, follow_links) for path in sorted(folder.iterdir())]


def list_archive(file: IO[bytes], stack: ExitStack, allowance: Allowance | None) -> list[Entry]:
    """Return the top of an archive, which stays readable until `stack` closes."""
    is_zip = zipfile.is_zipfile(file)
    file.seek(0)
    members = []
    for member in (_in_zip if is_zip else _in_tar)(file, stack, allowance):
        if allowance:
            allowance.charge(member.size)
        members.append((_parts(member.name), member))
    return _as_tree(members)


def printable(text: str) -> str:
    """Return a name with its accents composed, and with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))


def _on_disk(path: Path, follow_links: bool) -> Entry:
    name = printable(path.name)
    status = path.stat() if follow_links and path.exists() else path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, children=partial(list_folder, path))
    if stat.S_ISREG(status.st_mode):
        return Entry(name, status.st_size, lambda: path.open("rb"))
    return Entry(name)


def _in_zip(file: IO[bytes], stack: ExitStack, allowance: Allowance | None) -> Iterable[Entry]:
    if allowance:  # zipfile loads the whole list of entries at once
        blocks = iter(partial(file.read, MEGABYTE), b"")
        allowance.expect(entries=sum(block.count(_ZIP_ENTRY_MARK) for block in blocks))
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
        raise zipfile.BadZipFile("zipfile puts no bound on what other methods unpack to")
    return archive.open(info)


def _in_tar(file: IO[bytes], stack: ExitStack, allowance: Allowance | None) -> Iterable[Entry]:
    if file.read(2) == _GZIP_MARK:  # unpacked here, since tarfile reads headers of any size
        file.seek(0)
        packed = stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb"))
        file = stack.enter_context(TemporaryFile())  # noqa: SIM115 (the stack closes it)
        while file.write(packed.read(MEGABYTE)):
            if allowance:
                allowance.expect(size=file.tell())
    file.seek(0)
    archive = stack.enter_context(tarfile.TarFile(fileobj=file))
    for info in archive:
        if info.isdir():
            yield Entry(info.name, children=list)
        elif info.isfile():
            yield Entry(info.name, info.size, partial(archive.extractfile, info))
        else:
            yield Entry(info.name)


def _parts(path: str) -> list[str]:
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
    entries += [Entry(name, children=partial(_as_tree, inside)) for name, inside in folders.items()]
    return sorted(entries, key=lambda entry: entry.name)
