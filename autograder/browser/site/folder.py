"""The site's folder: the names of its files, and replacing an earlier version.

Only index.html and the service worker keep their names. The rest lies in two folders that are named
after their contents, so that no cache can mix the files of two versions.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from autograder.support.errors import UsageError
from autograder.support.files import write_atomically

PAGE, SERVICE_WORKER = "index.html", "service-worker.js"
_PARTS = ("python", "course")  # the first is large, and seldom changes
_VERSIONED = re.compile(rf"({'|'.join(_PARTS)})-[0-9a-f]{{12}}")


def lay_out(built: Mapping[str, bytes]) -> dict[str, bytes]:
    """Give each folder its version's name, and tell the page and the service worker of them."""
    files: dict[str, bytes] = {}
    page = built[PAGE].decode()
    for part in _PARTS:
        own = {n.removeprefix(part): built[n] for n in sorted(built) if n.startswith(f"{part}/")}
        digest = hashlib.sha256()
        for name, content in own.items():
            digest.update(name.encode() + content)
        folder = f"{part}-{digest.hexdigest()[:12]}"
        files |= {folder + name: content for name, content in own.items()}
        page = page.replace(f"{{{{{part}}}}}", folder)
    version = hashlib.sha256(page.encode()).hexdigest()[:12]
    page = page.replace("{{version}}", version)
    worker = built[SERVICE_WORKER].decode().replace("{{version}}", version)
    worker = worker.replace('["{{files}}"]', json.dumps(list(files)))
    # The page comes last, so that it never names a file that is not written yet.
    return files | {SERVICE_WORKER: worker.encode(), PAGE: page.encode()}


def check_destination(out: Path) -> None:
    """Refuse a place where a file that is not ours would be replaced."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file; --out names a folder")
    if not _versions_in(out):
        for name in (PAGE, SERVICE_WORKER):
            if (out / name).exists():
                raise UsageError(f"{out / name} belongs to another site; choose another --out")


def write_site(out: Path, files: Mapping[str, bytes]) -> None:
    """Write the site, and remove the folders of its earlier version. Other files are left."""
    for name, content in files.items():
        write_atomically(out / name, content)
    current = {name.partition("/")[0] for name in files}
    for folder in _versions_in(out):
        if folder.name not in current:
            shutil.rmtree(folder)


def _versions_in(out: Path) -> list[Path]:
    return [path for path in out.glob("*") if _VERSIONED.fullmatch(path.name)]
