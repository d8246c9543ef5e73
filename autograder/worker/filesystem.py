"""The files that a confined worker may read and write, enforced by Landlock."""

import sys
from collections.abc import Iterator
from pathlib import Path

from py_landlock import AccessFs, Landlock

from autograder.worker.setup import SYSTEM_FILES, Setup, library_path

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_ARRANGE = (
    AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)


def build_rules(setup: Setup) -> Landlock:
    """Return the rules, ready to `apply()`. Plain files and folders in scratch can be written."""
    readable = (*SYSTEM_FILES, *library_path(), f"{sys.base_prefix}/lib", *setup.library)
    off_limits = {Path(path).resolve() for path in setup.off_limits}
    rules = Landlock(strict=False)
    for root in {Path(path).resolve() for path in readable}:
        if root.is_dir():
            rules.add_path_rule(root, access=AccessFs.READ_DIR)
        if root.exists():
            rules.add_path_rule(*_parts_outside(root, off_limits), access=AccessFs.READ_FILE)
    rules.add_path_rule("/dev/null", access=AccessFs.READ_FILE | _WRITE)
    return rules.add_path_rule(setup.scratch, access=_READ | _WRITE | _ARRANGE)


def _parts_outside(path: Path, off_limits: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with a secret in it is allowed piece by piece."""
    if path in off_limits:
        return
    if not any(secret.is_relative_to(path) for secret in off_limits):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _parts_outside(child, off_limits)
