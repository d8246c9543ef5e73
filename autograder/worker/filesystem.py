"""The files that a confined worker may read and write, enforced by Landlock."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from py_landlock import AccessFs, Landlock

from autograder.worker.setup import Setup

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom")
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE


def build_rules(setup: Setup) -> Landlock:
    """Return the rules that all of a submission's workers share."""
    python = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        f"{sys.base_prefix}/lib",
    ]
    off_limits = {Path(path).resolve() for path in setup.off_limits}
    rules = Landlock(strict=False)
    for root in {Path(path).resolve() for path in (*_SYSTEM, *python, *setup.library, setup.code)}:
        if root.is_dir():
            rules.add_path_rule(root, access=AccessFs.READ_DIR)
        if root.exists():
            rules.add_path_rule(*_parts_outside(root, off_limits), access=AccessFs.READ_FILE)
    return rules.add_path_rule("/dev/null", access=AccessFs.READ_FILE | _WRITE)


def apply_rules(rules: Landlock, scratch: str) -> None:
    """Confine this process, with plain files in `scratch` as all that it can write."""
    rules.add_path_rule(scratch, access=_READ | _WRITE | AccessFs.MAKE_REG | AccessFs.REMOVE_FILE)
    rules.apply()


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
