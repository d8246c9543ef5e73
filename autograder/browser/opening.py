"""Reading the files that a student opens: single files, or a zip such as `pack` makes."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from autograder.model.manifest import Manifest
from autograder.submission.fingerprints import without_run_button
from autograder.submission.own_modules import (
    TooManyModules,
    find_own_modules,
    match_file,
    with_own_suffix,
)
from autograder.support.errors import UsageError
from autograder.support.files import decode_text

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
        if name.lower().endswith(_TEXT) or name == manifest.partner_file:
            opened.texts[name] = _text_of(path, content)
        elif wanted:
            opened.others[name] = content
        else:
            raise UsageError(f"{path} is not a text file, and the assignment does not ask for it.")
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
                yield from _submission_in(archive, manifest).items()
        except (zipfile.BadZipFile, RuntimeError, NotImplementedError, zlib.error):
            raise UsageError(f"{name} is damaged, or needs a password.") from None
        except TooManyModules as refusal:
            raise UsageError(str(refusal)) from None


def _submission_in(archive: zipfile.ZipFile, manifest: Manifest) -> dict[str, bytes]:
    """Return the assignment's files, and the student's own modules that they import."""
    entries = {PurePosixPath(e.filename.replace("\\", "/")): e for e in archive.infolist()}
    wanted = {path: _handed_in_as(PurePosixPath(path.name), manifest) for path in entries}
    folders = {path.parent for path in entries if wanted[path] in manifest.files}
    if not folders:
        raise UsageError(f"The zip has none of {', '.join(manifest.files)}.")
    if len(folders) > 1:
        raise UsageError(f"The zip has the code in {len(folders)} folders. Open single files.")
    [folder] = folders

    def read(name: str) -> bytes | None:
        if folder / name not in entries:
            return None
        with archive.open(entries[folder / name]) as member:
            return member.read(_most_bytes(name, manifest) + 1)  # enough to be refused

    names = [path.name for path in entries if path.parent == folder and wanted[path]]
    if len(names) > len({wanted[folder / name] for name in names}):
        raise UsageError("The zip has several copies of a file. Open single files.")
    files = {name: read(name) or b"" for name in names}
    code = {name: files[name] for name in files if wanted[folder / name] in manifest.files}
    return files | find_own_modules(manifest, code, read)
