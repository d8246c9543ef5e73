"""Time the Pacman commands and a full Q-learning grade, here and in release 0.1.0.

The two take turns, and each figure is a median. Run it on an idle machine: the CPU time is that of
the whole machine, because the grader's workers are not all children that it waits for.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "cf09e0a"

GRADE = "grader.py --code solutions"
PACMAN = [
    "-p ApproximateQAgent -a extractor=SimpleExtractor -x 50 -n 60 -l mediumClassic",
    "-p ApproximateQAgent -a extractor=LookaheadExtractor -x 50 -n 60 -l mediumClassic",
    "-p ApproximateQAgent -x 2000 -n 2010 -l smallGrid",
    "-p PacmanQAgent -x 2000 -n 2010 -l smallGrid",
    "-p GreedyAgent -g DirectionalGhost -n 200 -l mediumClassic",
    "-p LeftTurnAgent -n 1 -l smallGrid",
]


class Run(NamedTuple):
    wall: float
    cpu: float
    output: str


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def run(command: str, tree: Path) -> Run:
    """Run a command with the code of `tree`, and with compiled files kept as users have them."""
    environment = os.environ | {"PYTHONPATH": str(tree)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    own_python = tree / ".venv" / "bin" / "python"
    argv = [own_python if own_python.exists() else sys.executable, *command.split()]
    started, busy = time.perf_counter(), busy_seconds()
    done = subprocess.run(argv, cwd=tree, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed in {tree}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Run(time.perf_counter() - started, busy_seconds() - busy, done.stdout)


def compare(command: str, release: Path, repeats: int) -> None:
    trees = (release, ROOT)
    old, new = (run(command, tree).output for tree in trees)  # this also compiles the files
    if command != GRADE and old != new:
        sys.exit(f"{command} plays other games than in the release, so the times do not compare")
    rounds = [[run(command, tree) for tree in trees] for _ in range(repeats)]
    cells = [f"`{command}`"]
    for measure in ("wall", "cpu"):
        before, now = (median(getattr(pair[side], measure) for pair in rounds) for side in (0, 1))
        cells += [f"{before:.2f} s", f"{now:.2f} s", f"{before / now:.2f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def check_out(folder: Path) -> Path:
    archive = folder / "release.zip"
    subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, metavar="DIR", help=f"a checkout of {RELEASE}")
    parser.add_argument("--repeats", type=int, default=9, help="runs per median (default: 9)")
    parser.add_argument("--only", choices=("pacman", "grade"), help="time only these commands")
    options = parser.parse_args()
    commands = [f"pacman.py {flags} -q -f --code solutions" for flags in PACMAN] + [GRADE]

    with tempfile.TemporaryDirectory() as folder:
        release = options.release.resolve() if options.release else check_out(Path(folder))
        print("| Command | Wall, 0.1.0 | Now | Times faster | CPU, 0.1.0 | Now | Times faster |")
        print("|---" * 7 + "|")
        for command in commands:
            if command.startswith(options.only or ""):
                compare(command, release, options.repeats)


if __name__ == "__main__":
    main()
