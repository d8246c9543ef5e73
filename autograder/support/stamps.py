"""Noticing that files have changed, without reading them."""

import os
from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    """Return something that changes whenever the file does, or a folder's list of files."""
    try:
        status = os.stat(path)  # noqa: PTH116 (there are hundreds, and a Path takes longer)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def stamps_under(places: Iterable[Path]) -> dict[str, Stamp]:
    """Return the stamps of these files, and of all files in these folders but compiled ones."""
    stamps = {}
    for place in places:
        if place.is_file():
            stamps[str(place)] = stamp(place)
        for folder, subfolders, names in os.walk(place, followlinks=True):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            for name in names:
                path = folder + os.sep + name
                stamps[path] = stamp(path)
    return stamps
