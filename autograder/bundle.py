"""Collecting files, and saving them as a zip."""

import argparse
import io
import re
import stat
import time
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.files import write_atomically

# What editors, Python and operating systems leave behind. A backup may hold anything.
_LEFTOVER = re.compile(r"\..*|#.*#|.*(~|\.(pyc|orig|rej|bak|swp))|__pycache__|Thumbs\.db")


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
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(_mode(content))


def _mode(content: bytes) -> int:
    return 0o755 if content.startswith(b"#!") else 0o644


def read_script(path: Path) -> bytes:
    """Return a shell script with the line endings that a shell needs, even from Windows."""
    return path.read_text(encoding="utf-8").encode()
