"""Grade the reference solution with `batch`, again and again, on a machine that is overloaded."""

import csv
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.support.arguments import Parser, positive

ROOT = Path(__file__).resolve().parents[1]


def start(stack: ExitStack, *arguments: object) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def total(out: Path) -> str:
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    return f"{row['total']}/{row['max']} {row['attention']}".strip()


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--runs", type=positive, default=20, help="all of them run at once")
    parser.add_argument("--load", type=positive, default=15, help="busy loops for each core")
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    with TemporaryDirectory() as temporary, ExitStack() as stack:
        folder = Path(temporary)
        (reference := folder / "class" / "reference").mkdir(parents=True)
        for name in ("qlearningAgents.py", "analysis.py"):
            shutil.copy(ROOT / "solutions" / name, reference)
        for _ in range(options.load * cores):
            start(stack, "-c", "while True: pass")
        began = time.monotonic()
        outs = [folder / f"out-{number}" for number in range(options.runs)]
        runs = [
            start(stack, ROOT / "grader.py", "batch", folder / "class", "--out", o) for o in outs
        ]
        for run in runs:
            run.wait()
        load, seconds = os.getloadavg()[0] / cores, time.monotonic() - began
        print(f"A load of {load:.0f} for each core, for {seconds:.0f} s")
        totals = [total(out) for out in outs]
    for grade in sorted(set(totals)):
        print(f"{grade}: {totals.count(grade)} of {len(totals)} runs")


if __name__ == "__main__":
    main()
