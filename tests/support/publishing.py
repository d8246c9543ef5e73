"""Unpacking what the publishing commands build, and running it away from this checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

PROGRAM = ("-c", "from rlcourse.cli.main import main; main()")  # `rlcourse`, after a Python


def unzip(archive, folder):
    """Unpack as `unzip` does, with the files' modes."""
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            Path(opened.extract(entry, folder)).chmod(entry.external_attr >> 16 & 0o777 or 0o644)
    return folder


def contents(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def environment(folder, base=None):
    """Make a virtual environment with this one's libraries, but not with the project itself."""
    if base:
        subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
    else:
        venv.create(folder, symlinks=os.name != "nt")
    places = {"base": str(folder), "platbase": str(folder)}
    packages = Path(sysconfig.get_path("purelib", vars=places))
    # A folder that is named this way has its own .pth files, the project's among them, passed over.
    (packages / "outer.pth").write_text("\n".join(site.getsitepackages()))
    return Path(sysconfig.get_path("scripts", vars=places), "python"), packages


def readable_by_all(path):
    path = Path(path).resolve()
    return all(place.stat().st_mode & 0o001 for place in (path, *path.parents))


def python_for_any_user(folder):
    """Return this Python, copied into `folder` if it lies in a private home."""
    executable, library = Path(sys.executable).resolve(), Path(os.__file__).parent
    if readable_by_all(library):
        return executable
    unneeded = shutil.ignore_patterns("site-packages", "test", "config-*", "idlelib", "*.opt-*")
    shutil.copytree(library, folder / library.relative_to(sys.base_prefix), ignore=unneeded)
    (folder / "bin").mkdir()
    return Path(shutil.copy(executable, folder / "bin"))


def call(*command, cwd=None, **env):
    inherited = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "PYTHONPATH")}
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in env.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


def succeed(*command, **options):
    done = call(*command, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
