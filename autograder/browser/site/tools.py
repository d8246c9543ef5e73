"""Running npm, Node and pip, which fetch and bundle what the site needs of other people's work."""

import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import filterfalse
from pathlib import Path

from autograder.launch.requirements import name_in
from autograder.support.errors import UsageError

FRONTEND = Path(__file__).parents[1] / "frontend"
PINS = Path(__file__).with_name("requirements.txt")
# These two follow from the version of Pyodide in frontend/package.json.
BROWSER = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--only-binary=:all:")

# They watch and confine processes, or write reports as files. The workspace does neither.
_NOT_NEEDED = ("jinja2", "psutil", "py-landlock", "pyseccomp", "pytest-timeout")
_ALWAYS = "numpy"  # students import it unasked, and the staff's grader has it
_NEVER_IMPORTED = re.compile(r"/$|/(tests|include|f2py)/|\.(pyi|pxd|a|h|c|png|ttf)$")
_LINES_SHOWN = 12
# The browser's Python lacks this part of multiprocessing, which Gymnasium imports and does not use.
_NO_PROCESSES = b"""\
class SemLock:
    SEM_VALUE_MAX = 0

    def __init__(self, *arguments):
        raise OSError("the browser has no processes")


sem_unlink = None
"""


def require_tools() -> None:
    """Say what is missing, before any work is done."""
    if missing := [tool for tool in ("npm", "node") if not shutil.which(tool)]:
        raise UsageError(
            f"building the site needs {' and '.join(missing)}; install Node.js 20 or newer"
        )
    if not find_spec("pip"):
        raise UsageError("building the site needs pip; install it with: python -m ensurepip")


def install_frontend(folder: Path) -> None:
    """Copy the page's sources to `folder`, and install the libraries of its lock file."""
    shutil.copytree(FRONTEND, folder, ignore=shutil.ignore_patterns("node_modules"))
    npm = shutil.which("npm") or "npm"  # on Windows it is npm.cmd
    _succeed("npm", _run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], folder))


def run_script(folder: Path, script: str) -> None:
    _succeed(script, _run(["node", script], folder))


def browser_packages(requirements: Sequence[str], folder: Path) -> dict[str, bytes]:
    """Return the files of these packages as built for the browser, or name those that are not."""
    needs = [need.partition(";")[0] for need in requirements if name_in(need) not in _NOT_NEEDED]
    done = _download([_ALWAYS, *needs], folder)
    # If even a package that is known to exist cannot be had, the network is at fault.
    if done.returncode and _exists(_ALWAYS, folder):
        pinned = {name_in(line) for line in PINS.read_text("utf-8").splitlines() if "==" in line}
        unknown = [need for need in needs if name_in(need) not in pinned]
        lacking = [name_in(need) for need in unknown if not _exists(need, folder)]
        if lacking:
            raise UsageError(
                f"this assignment needs {', '.join(lacking)}, which pip does not have for the"
                " browser; give students the download that `release` builds"
            )
    _succeed("pip", done)
    files = {"_multiprocessing.py": _NO_PROCESSES}
    for wheel in sorted(folder.glob("*.whl")):
        with zipfile.ZipFile(wheel) as opened:
            for name in filterfalse(_NEVER_IMPORTED.search, opened.namelist()):
                files[name] = opened.read(name)
    return files


def _exists(requirement: str, folder: Path) -> bool:
    return _download([requirement], folder).returncode == 0


def _download(requirements: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    options = ["--quiet", "--retries=2", *BROWSER, f"--constraint={PINS}", f"--dest={folder}"]
    return _run([sys.executable, "-m", "pip", "download", *options, *requirements], folder.parent)


def _run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def _succeed(tool: str, done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode:
        said = (done.stderr or done.stdout).strip().splitlines()[-_LINES_SHOWN:]
        raise UsageError("\n".join([f"{tool} failed:", *(line[:300] for line in said)]))
