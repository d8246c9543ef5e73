"""Telling what students start from apart from real work.

A stub is known by its hash in the assignment's stubs.json, and a write-up's template by its form.
"""

import ast
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from autograder.submission.source import decode_source
from autograder.support.errors import UsageError
from autograder.support.files import decode_text, write_atomically

FILE_NAME = "stubs.json"
FORMAT = 1
QUOTE = ">"  # every line of a write-up's template starts with this

_RUN_BUTTON = """
if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[DEPTH] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))
"""


def with_run_button(stub: str, depth: int) -> str:
    """Let a stub that lies `depth` folders below grader.py be run, before any import can fail."""
    end = 0
    for node in ast.parse(stub).body:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_docstring or (isinstance(node, ast.ImportFrom) and node.module == "__future__")):
            break
        end = node.end_lineno or 0
    lines = stub.splitlines(keepends=True)
    return "".join([*lines[:end], _RUN_BUTTON.replace("DEPTH", str(depth)), *lines[end:]])


def without_run_button(text: str) -> str:
    """Remove the block with which a stub answers an editor's Run button."""
    return re.sub(re.escape(_RUN_BUTTON).replace("DEPTH", r"\d+"), "", text)


def is_untouched(public: Path, name: str, content: bytes) -> bool:
    """Tell whether a file is a stub, or a text with no line of the student's own."""
    if name.endswith(".py"):
        return is_stub(public, name, decode_source(content))
    return is_blank(content)


def is_blank(write_up: bytes) -> bool:
    """Tell whether a write-up is empty, or still the template."""
    return all(line.startswith(QUOTE) for line in decode_text(write_up).split("\n") if line.strip())


def is_stub(public: Path, name: str, text: str) -> bool:
    """Tell whether `text` is the stub `name`, in any edition of the assignment in `public`."""
    return _knows(_read(public / FILE_NAME), name, _fingerprint(text))


def write_fingerprints(public: Path, stubs: Mapping[str, str]) -> list[Path]:
    """Record the stubs, each as NAME or EDITION/NAME, and return the file if it has changed.

    The earlier ones stay, because students may still have them.
    """
    path, content = public / FILE_NAME, with_fingerprints([public], stubs)
    if content == _encode(_read(path)):
        return []
    write_atomically(path, content)
    return [path]


def with_fingerprints(folders: Iterable[Path], stubs: Mapping[str, str]) -> bytes:
    """Return a stubs.json that knows all that these folders know, and these stubs too."""
    found = [entry for each in folders for entry in _read(each / FILE_NAME).items()]
    known: dict[str, str] = {}
    for key, fingerprint in (*found, *((key, _fingerprint(stubs[key])) for key in stubs)):
        if not _knows(known, key.rpartition("/")[2], fingerprint):
            known[f"{fingerprint[:8]}/{key}" if key in known else key] = fingerprint
    return _encode(known)


def _knows(known: Mapping[str, str], name: str, fingerprint: str) -> bool:
    return any(key.rpartition("/")[2] == name and known[key] == fingerprint for key in known)


def _encode(fingerprints: Mapping[str, str]) -> bytes:
    text = json.dumps({"format": FORMAT, "stubs": fingerprints}, indent=2)
    return f"{text}\n".encode()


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
    return hashlib.sha256(without_run_button(text).encode()).hexdigest()
