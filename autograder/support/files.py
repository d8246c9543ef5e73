"""Reading the text and the TOML that people save, and writing files safely."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from autograder.support.errors import UsageError

# What Notepad, PowerShell and Excel write. Latin-1 fits any bytes, so there is always a reading.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]

MAX_TOML_MB = 10

T = TypeVar("T")


def decode_text(content: bytes) -> str:
    """Return a file's text, with no byte order mark and with Unix line endings."""
    text = content.decode() if content.isascii() else str(_best_reading(content))
    return io.StringIO(text, newline=None).read()


def is_unicode(content: bytes) -> bool:
    """Tell whether `decode_text` knows the encoding. If not, it assumes a Western one."""
    return content.isascii() or _best_reading(content).encoding.startswith("utf")


def _best_reading(content: bytes) -> Any:
    import charset_normalizer  # layouts are ASCII, and the demos start faster without it

    # With no sample to judge, the first encoding that fits wins. Statistics misread short texts.
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    )
    return readings.best()


def one_line(text: str) -> str:
    """Return text with single spaces between its words, however it was wrapped or pasted."""
    return " ".join(text.split())


def printable(text: str) -> str:
    """Return a name with its accents composed, and with no control characters."""
    return "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))


def is_pdf(content: bytes) -> bool:
    return content.startswith(b"%PDF-")


def comparable(content: bytes) -> str:
    """Return what two copies of a document have in common, however each was saved."""
    return content.decode("latin_1") if is_pdf(content) else decode_text(content).rstrip()


def write_atomically(path: Path, content: bytes, *, sync: bool = False) -> None:
    """Write so that an interruption leaves the earlier file whole. Missing folders are made.

    `sync` waits for the disk, for content that cannot be made again after a power cut.
    """
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        path.write_bytes(content)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        if sync:
            with draft.open("ab") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def to_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Return the rows as CSV. Pass users' own text through `as_text` first."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_number(number: float | None) -> str:
    """Return a number's cell. No number gives a blank, never a zero."""
    return "" if number is None else f"{number:.10g}"


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. A lone dash is none."""
    return f"'{cell}" if re.match(r"\s*[=+@-].|[\t\r]", cell, re.DOTALL) else cell


def toml_text(path: Path) -> str:
    """Return the text of a TOML file, however it was saved."""
    if path.stat().st_size > MAX_TOML_MB * 2**20:
        raise UsageError(f"{path} is larger than the limit of {MAX_TOML_MB} MB")
    # Text that is pasted from a web page or an e-mail often has no-break spaces.
    text = decode_text(path.read_bytes()).replace("\N{NO-BREAK SPACE}", " ")
    if "\n<<<<<<< " in f"\n{text}":
        raise UsageError(f"{path} holds the marks of an unfinished merge, such as <<<<<<<")
    return text


def read_toml(path: Path, shape: type[T]) -> T:
    """Read a TOML file into `shape`, naming the key or line of any mistake."""
    import msgspec  # the demos read no TOML, and start faster without it

    text = toml_text(path)
    try:
        return msgspec.toml.decode(text, type=shape, strict=False)  # so "10" will do for 10
    except msgspec.MsgspecError as error:
        raise UsageError(f"{path}: {describe_mistake(error)}") from None
    except RecursionError:
        raise UsageError(f"{path}: its lists or tables are nested too deeply") from None


def describe_mistake(error: Exception) -> str:
    """Return msgspec's message with each key spelt as the file spells it."""
    return str(error).replace("`$.", "`")
