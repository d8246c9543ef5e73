"""Telling an untouched stub from real work, by the hashes in each assignment's stubs.json."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from autograder.errors import UsageError
from autograder.files import write_atomically

FILE_NAME = "stubs.json"
FORMAT = 1


def is_stub(public: Path, name: str, text: str) -> bool:
    """Tell whether `text` is the stub `name`, in any edition of the assignment in `public`."""
    fingerprint = _fingerprint(text)
    known = _read(public / FILE_NAME).items()
    return any(key.rpartition("/")[2] == name and found == fingerprint for key, found in known)


def write_fingerprints(public: Path, stubs: Mapping[str, str]) -> list[Path]:
    """Record the stubs, each as NAME or EDITION/NAME, and return the file if it has changed."""
    path = public / FILE_NAME
    fingerprints = {name: _fingerprint(text) for name, text in stubs.items()}
    if fingerprints == _read(path):
        return []
    text = json.dumps({"format": FORMAT, "stubs": fingerprints}, indent=2)
    write_atomically(path, f"{text}\n".encode())
    return [path]


def _read(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] == FORMAT:
            return dict(saved["stubs"])
    except (ValueError, LookupError, TypeError):
        pass
    raise UsageError(f"{path} is damaged or from a newer version; restore it or delete it")


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
