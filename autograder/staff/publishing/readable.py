"""Reading the text in any file that students may get, so that it can be searched."""

import bz2
import codecs
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

MAX_DEPTH = 5  # of archives within archives
MAX_UNPACKED_MB = 100  # from one file

_COMPRESSIONS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",  # it begins like the mark of UTF-16
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NUMBERS = re.compile(rb"\x93NUMPY.{4,6}\{'descr': '[<>|][biufc]\d+'", re.DOTALL)
_NOT_IN_TEXT = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_ENCODED_DOCUMENTS = ("%PDF-", "%!PS", "{\\rtf")  # these may look like text, but hide their own
_BREAK = re.compile(r"</?(?:\w+:)?(?:p|br|div|li|tr|td|si|tab|s|line-break)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")


class Text(NamedTuple):
    name: str  # of the file, or of a member, as in old.zip/answer.py
    text: str
    is_whole: bool = True  # if not, the file may hold more than this


def texts_in(files: Mapping[str, bytes]) -> Iterator[Text]:
    """Yield each reading of each file, and of all that is packed in it."""
    for name, content in files.items():
        yield from _Reader().read(name, content, depth=0)


class _Reader:
    """Reads one file, and gives up where it unpacks to too much."""

    def __init__(self) -> None:
        self._room = MAX_UNPACKED_MB * 2**20

    def read(self, name: str, content: bytes, depth: int) -> Iterator[Text]:
        text = _decode(content)
        try:
            members = self._unpack(name, content) if depth < MAX_DEPTH else None
        except Exception:  # a damaged or locked archive raises errors of many kinds
            yield Text(name, text, is_whole=False)
            return
        if members is None:
            is_text = not _NOT_IN_TEXT.search(text) and not text.startswith(_ENCODED_DOCUMENTS)
            yield Text(name, text, is_text or bool(_NUMBERS.match(content)))
            # A shell may have added to a file in another encoding than its own.
            for other in {_without_zeros(content), *_within_markup(text)} - {text}:
                yield Text(name, other)
            return
        for member, packed in members:
            yield from self.read(member, packed, depth + 1)
        yield Text(name, text)  # it has the archive's comments

    def _unpack(self, name: str, content: bytes) -> list[tuple[str, bytes]] | None:
        """Return an archive's members, or None for any other file."""
        file = io.BytesIO(content)
        for start, open_compressed in _COMPRESSIONS.items():
            if content.startswith(start):
                return [(name, self._take(open_compressed(file)))]  # type: ignore[operator]
        if content.startswith((b"PK\3\4", b"PK\5\6")):
            with zipfile.ZipFile(file) as zipped:
                entries = zipped.infolist()
                return [(f"{name}/{e.filename}", self._take(zipped.open(e))) for e in entries]
        if content[257:262] == b"ustar":
            with tarfile.open(fileobj=file, mode="r:", ignore_zeros=True) as tar:
                opened = ((e.name, tar.extractfile(e)) for e in tar if e.isfile())
                return [(f"{name}/{path}", self._take(member)) for path, member in opened if member]
        return None

    def _take(self, member: IO[bytes]) -> bytes:
        content = member.read(self._room + 1)
        self._room -= len(content)
        if self._room < 0:
            raise OverflowError
        return content


def _decode(content: bytes) -> str:
    for mark, encoding in _WIDE_ENCODINGS.items():
        if content.startswith(mark):
            return content.decode(encoding, errors="replace")
    return _without_zeros(content)


def _without_zeros(content: bytes) -> str:
    """Decode well enough to find code, which is ASCII. Without its zeros, so is UTF-16."""
    return content.replace(b"\0", b"").decode("utf-8-sig", errors="replace")


def _within_markup(text: str) -> Iterator[str]:
    """Yield the text of a page or a document, or the strings of a notebook."""
    start = text.lstrip()[:1]
    if start == "<":
        yield html.unescape(_TAG.sub("", _BREAK.sub("\n", text)))
    elif start in ("{", "["):
        try:
            yield "".join(_strings(json.loads(text)))
        except (ValueError, RecursionError):
            return


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value if value.endswith("\n") else f"{value}\n"
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
