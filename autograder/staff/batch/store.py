"""Saved results, each under a key that changes whenever the grade could."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from autograder.assignment import Assignment
from autograder.results import Result, write_json
from autograder.sandbox.staging import package_folder

MAPS_FOLDER = "layouts"
_NO_BEARING = {"handout.md", "variants.toml"}


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, key: str) -> Result | None:
        """Return a saved result. One that is missing or damaged must be graded again."""
        try:
            return msgspec.json.decode((self._folder / f"{key}.json").read_bytes(), type=Result)
        except (OSError, msgspec.MsgspecError):
            return None

    def save(self, key: str, result: Result) -> None:
        write_json(self._folder / f"{key}.json", result)


def digest(named_contents: Iterable[tuple[str, bytes]]) -> str:
    whole = hashlib.sha256()
    for name, content in named_contents:
        whole.update(f"{name!a} {len(content)}\n".encode())
        whole.update(content)
    return whole.hexdigest()


def fingerprint(assignment: Assignment) -> str:
    """Digest all but the submission that a grade depends on, wherever it is installed."""
    return digest(_ingredients(assignment))


def _ingredients(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    manifest, root = assignment.manifest, assignment.course.root
    packages = [package_folder(name) for name in ("autograder", *manifest.library.packages)]
    shipped = [path for pattern in manifest.ship for path in sorted(root.glob(pattern))]
    solutions = [assignment.course.solutions / name for name in manifest.files]
    # A library finds its own maps beside its package, which may be far from the course.
    maps = [folder / MAPS_FOLDER for folder in (root, *(path.parent for path in packages[1:]))]
    yield "python", str(sys.version_info[:2]).encode()
    for place in (assignment.public, assignment.hidden, *solutions, *shipped, *maps, *packages):
        for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
            name = path.relative_to(place.parent)
            clutter = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if path.is_file() and not clutter and path.name not in _NO_BEARING:
                yield name.as_posix(), path.read_bytes()
