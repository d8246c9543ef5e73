"""The scratch folder in which workers run. Student code may leave it in any state."""

import math
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.machine import is_machine_trouble
from autograder.worker.setup import Setup

MAX_ENTRIES = 10_000
MAX_DEPTH = 20


def fill_scratch(setup: Setup, files: Mapping[str, bytes]) -> None:
    """Replace whatever the last worker left with a fresh copy of `files`."""
    scratch, code = Path(setup.scratch), Path(setup.code)
    empty_folder(scratch)
    code.mkdir()
    for name, content in files.items():
        (code / name).parent.mkdir(parents=True, exist_ok=True)
        (code / name).write_bytes(content)
    if setup.run_as:
        for path in scratch.rglob("*"):
            shutil.chown(path, setup.run_as)


def empty_folder(folder: Path) -> None:
    """Remove all that is in `folder`. Unlike rmtree, this copes with any depth and any modes."""
    while entries := list(folder.iterdir()):
        for entry in entries:
            if entry.is_symlink() or not entry.is_dir():
                _remove_file(entry)
                continue
            entry.chmod(0o700)
            for child in list(entry.iterdir()):
                if child.is_symlink() or not child.is_dir():
                    _remove_file(child)
                else:  # it moves up, so that no path grows too long
                    child.chmod(0o700)
                    child.rename(folder / os.urandom(16).hex())
            entry.rmdir()


def _remove_file(path: Path) -> None:
    if os.name == "nt":  # which refuses to remove a read-only file
        path.chmod(0o600)
    path.unlink()


def folder_size(folder: Path) -> float:
    """Return the bytes in `folder`. One that is too large or too closed to count is infinite."""
    size = entries = 0
    waiting = [(str(folder), 0)]
    while waiting:
        path, depth = waiting.pop()
        try:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(path) as found:
                for entry in found:
                    entries += 1
                    if entries > MAX_ENTRIES or depth > MAX_DEPTH:
                        return math.inf
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append((entry.path, depth + 1))
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        except OSError as error:
            if is_machine_trouble(error):
                raise
            return math.inf
    return size
