"""Measure the Q-learning download: its size, its first run, and what a later run adds.

It installs packages into a temporary folder, so it needs the network. Times are CPU time.
"""

import statistics
import subprocess
import venv
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.publishing.release import Release
from autograder.support.bundle import write_folder, write_zip

RUNS = 21
WITHOUT_SET_UP = "from rlcourse.cli.main import main; main()"


def seconds(command: list[str | Path], folder: Path) -> float:
    """Run a command, and return its CPU time."""
    before = getrusage(RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = getrusage(RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    files = Release(Assignment.load(Course(Path(__file__).parents[1]), "qlearning")).files
    with TemporaryDirectory() as temporary:
        home, bare = Path(temporary, "qlearning"), Path(temporary, "bare")
        write_folder(home, files)
        write_zip(archive := Path(temporary, "qlearning.zip"), files)
        print(f"The zip has {archive.stat().st_size / 1e6:.2f} MB")
        venv.create(bare, symlinks=True)
        launcher = [bare / "bin/python", "grader.py", "--help"]
        direct = [home / ".venv/bin/python", "-c", WITHOUT_SET_UP, "grade", "--help"]
        first = seconds(launcher, home)
        size = sum(path.lstat().st_size for path in (home / ".venv").rglob("*"))
        pairs = [(seconds(launcher, home), seconds(direct, home)) for _ in range(RUNS)]
    later, without = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"The first run takes {first:.0f} s and installs {size / 1e6:.0f} MB")
    print(f"A later start takes {later:.3f} s, against {without:.3f} s with no check or hand-over:")
    print(f"{later - without:.3f} s more, or {later / without:.2f} times as long")


if __name__ == "__main__":
    main()
