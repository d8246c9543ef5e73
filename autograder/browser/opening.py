"""Reading the files that a student opens: single files, or a zip such as `pack` makes."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from autograder.bundle import ORIGIN_FILE
from autograder.errors import UsageError
from autograder.files import decode_text
from autograder.fingerprints import without_run_button
from autograder.manifest import Manifest
from autograder.own_modules import match_file, with_own_suffix

MAX_FILES = 100
MAX_UNPACKED_MB = 50
_TEXT = (".py", ".txt", ".md", ".csv", ".json", ".toml", ".lay", ".grid", ".floor")


class Opened(Struct):
    texts: dict[str, str] = {}
    others: dict[str, bytes] = {}


def read_opened(manifest: Manifest, files: Mapping[str, bytes]) -> Opened:
    """Return the files under the names that they are handed in by, or refuse them all."""
    opened, origins = Opened(), dict[str, str]()
    for path, content in _unpacked(manifest, files):
        wanted = _handed_in_as(PurePosixPath(path), manifest)
        name = wanted or path
        if name in origins:
            raise UsageError(f"{origins[name]} and {path} are both {name}. Open only one of them.")
        origins[name] = path
        if len(content) > (limit := _most_bytes(name, manifest)):
            raise UsageError(f"{path} is larger than the limit of {limit / 1024:,.0f} kB.")
        if name.lower().endswith(_TEXT):
            opened.texts[name] = _text_of(path, content)
        elif wanted:
            opened.others[name] = content
        else:
            raise UsageError(f"{path} is not a text file, and the assignment does not ask for it.")
    if not origins:
        raise UsageError(f"The zip has none of {', '.join(manifest.files)}.")
    return opened


def _handed_in_as(path: PurePosixPath, manifest: Manifest) -> str | None:
    """Return sums.py for "Sums (1).py", and None for a file that the manifest does not name."""
    match = match_file(path.name, manifest)
    if not match or not match.certain or len(path.parts) > 1:
        return None
    return with_own_suffix(match.wanted, path.name, manifest)


def _most_bytes(name: str, manifest: Manifest) -> int:
    limits = manifest.limits
    return int(limits.file_kb * 2**10 if name.endswith(".py") else limits.answer_mb * 2**20)


def _text_of(path: str, content: bytes) -> str:
    text = decode_text(content)
    if "\0" in text:
        raise UsageError(f"{path} is not plain text. Save it as text, and open it again.")
    return without_run_button(text)  # it would start a process, and this page has its own buttons


def _unpacked(manifest: Manifest, files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    for name, content in files.items():
        if not name.lower().endswith(".zip"):
            yield name, content
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from _students_files(manifest, archive)
        except (zipfile.BadZipFile, RuntimeError, NotImplementedError, zlib.error):
            raise UsageError(f"{name} is damaged, or needs a password.") from None


def _students_files(manifest: Manifest, archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    """Yield what lies in the folder that has the assignment's code, less the system's leftovers."""
    entries = {}
    for entry in archive.infolist():
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if not entry.is_dir() and not any(part.startswith((".", "/")) for part in path.parts):
            entries[path] = entry
    folders = {
        path.parent
        for path in entries
        if _handed_in_as(PurePosixPath(path.name), manifest) in manifest.files
    }
    if len(folders) > 1:
        raise UsageError(f"The zip has the code in {len(folders)} folders. Open single files.")
    for folder in folders:
        own = [path.relative_to(folder) for path in entries if path.is_relative_to(folder)]
        own = [path for path in own if path.suffix in _TEXT or _handed_in_as(path, manifest)]
        if len(own) > MAX_FILES:
            raise UsageError(f"The zip has more than {MAX_FILES} files. Open single files.")
        if sum(entries[folder / path].file_size for path in own) > MAX_UNPACKED_MB * 2**20:
            raise UsageError(f"The zip holds more than {MAX_UNPACKED_MB} MB. Open single files.")
        for path in own:
            if path.name != ORIGIN_FILE:
                yield str(path), archive.read(entries[folder / path])
