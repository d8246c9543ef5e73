"""A copy of the project at some commit, and timing a user's work in it."""

import compileall
import os
import shutil
import subprocess
import sys
import time
import venv
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
SAVES = 5
GRADED = (0, 1)  # the exit statuses of a command that did its work; 1 is a grade below full marks


class Timing(NamedTuple):
    wall: float
    cpu: float  # of the whole machine, because a command does not wait for all of its workers
    output: str = ""


class Failed(Exception):
    """The command failed, so its time says nothing."""


class Stopwatch:
    def __init__(self) -> None:
        self._wall, self._cpu = time.perf_counter(), _busy_seconds()

    def stop(self, output: str = "") -> Timing:
        return Timing(time.perf_counter() - self._wall, _busy_seconds() - self._cpu, output)


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def middle(timings: Sequence[Timing]) -> Timing:
    """Return the median of each clock."""
    return Timing(median(each.wall for each in timings), median(each.cpu for each in timings))


def copy_commit(commit: str, folder: Path) -> Path:
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    compileall.compile_dir(folder, quiet=2)
    return folder


def copy_working_tree(folder: Path) -> Path:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    compileall.compile_dir(folder, quiet=2)
    return folder


def _environment() -> dict[str, str]:
    """Return a user's environment: compiled files are kept, and pip has downloaded nothing yet."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept | {"PIP_NO_CACHE_DIR": "1"}


def run(command: str, folder: Path, python: Path = Path(sys.executable)) -> Timing:
    """Time `python COMMAND`."""
    stopwatch = Stopwatch()
    done = subprocess.run(
        [python, *command.split()],
        cwd=folder,
        env=_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    timing = stopwatch.stop(done.stdout)
    if done.returncode not in GRADED or "Traceback" in done.stderr:
        raise Failed(f"{done.stdout[-500:]}{done.stderr[-1500:]}")
    return timing


def run_on_bare_python(command: str, folder: Path) -> Timing:
    """Time a command on a Python that has no packages, so that it has to set them up."""
    bare = folder.with_name("bare")
    venv.create(bare, symlinks=True)
    return run(command, folder, bare / "bin" / "python")


def regrade(command: str, folder: Path) -> Timing:
    """Time a command that watches out/work, from the save of a file to the end of its report."""
    file = max((folder / "out" / "work").glob("*.py"))
    call = [sys.executable, *command.split()]
    with subprocess.Popen(
        call, cwd=folder, env=_environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        reports = (line for line in process.stdout if line.startswith("Save a file"))
        if next(reports, None) is None:
            raise Failed("it does not watch")
        timings = []
        for number in range(SAVES):
            time.sleep(1 + number / 23)  # so that the saves fall anywhere between two of its looks
            stopwatch = Stopwatch()
            file.write_bytes(file.read_bytes() + b"# saved again\n")
            next(reports)
            timings.append(stopwatch.stop())
        process.terminate()
    return middle(timings)
