"""How fast `batch` grades a class, and how it grows. Linux only.

python benchmarks/batch.py class [--size 300]     a varied Q-learning class, and each one alone
python benchmarks/batch.py growth [--size 100]    a small assignment at SIZE and ten times that
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from classes import ROOT, Program, varied_class, write_download

from autograder.authoring.new import start_assignment
from autograder.model.assignment import Assignment
from autograder.model.course import Course

# The command, followed by its own peak memory.
MEASURED = """
import sys
from pathlib import Path
from autograder.commands.batch import main
from autograder.model.course import Course
main(sys.argv[2:], Course(Path(sys.argv[1])))
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    scores: list[float]


def run_batch(assignment: Assignment, programs: list[Program], folder: Path, jobs: int) -> Run:
    folder.mkdir()
    write_download(programs, folder / "in.zip")
    arguments = [folder / "in.zip", "--out", folder / "out", "-A", assignment.name, "--jobs", jobs]
    call = [sys.executable, "-c", MEASURED, *map(str, [assignment.course.root, *arguments])]
    start = time.perf_counter()
    output = subprocess.run(call, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds = time.perf_counter() - start
    assert f"{len(programs)} graded in this run" in output, output
    with (folder / "out" / "grades.csv").open(encoding="utf-8") as file:
        totals = {int(row["id"]): float(row["total"]) for row in csv.DictReader(file)}
    scores = [totals[number] for number in range(len(programs))]
    return Run(seconds, int(output.split()[-1]) / 1024, scores)


def grade_alone(program: Program) -> tuple[float, float]:
    """Return the score that `grader.py --code` gives, and the seconds that it takes."""
    with TemporaryDirectory() as folder:
        for name, text in program.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        result, start = Path(folder, "result.json"), time.perf_counter()
        call = [sys.executable, str(ROOT / "grader.py"), "--code", folder, "--json", str(result)]
        subprocess.run(call, capture_output=True, check=False)
        return json.loads(result.read_bytes())["score"], time.perf_counter() - start


def whole_class(size: int, folder: Path, jobs: int) -> bool:
    students = varied_class(size)
    names, programs = [name for name, _ in students], dict(students)
    assignment = Assignment.load(Course(ROOT), "qlearning")
    run = run_batch(assignment, [programs[name] for name in names], folder / "class", jobs)
    print(f"{size} submissions, from {len(programs)} programs; {jobs} jobs")
    print(f"batch       {run.seconds:7.1f} s, with {run.peak_mb:.0f} MB in the parent", flush=True)
    alone = {name: grade_alone(programs[name]) for name in sorted(set(names))}
    seconds = sum(alone[name][1] for name in names)
    print(f"each alone  {seconds:7.1f} s, {seconds / run.seconds:.1f} times as long", end=" ")
    print("(each program timed once, and counted for each student who has it)")
    differing = [(n, s) for n, s in zip(names, run.scores, strict=True) if s != alone[n][0]]
    for name, score in differing:
        print(f"DIFFERENT: {name}: {score:g} in the batch, {alone[name][0]:g} alone")
    print(f"the same grade both ways: {size - len(differing)} of {size}")
    return not differing


def growth(size: int, folder: Path, jobs: int) -> bool:
    course = Course(folder / "course")
    start_assignment(course, "sums")
    solution = (course.solutions / "sums.py").read_text(encoding="utf-8")
    pair = [{"sums.py": solution}, {"sums.py": solution.replace("max(numbers)", "numbers[0]")}]
    right = True
    print("submissions  seconds each  parent's peak")
    for count in (size, 10 * size):
        programs = (pair * count)[:count]
        run = run_batch(Assignment.load(course), programs, folder / str(count), jobs)
        print(f"{count:11}  {run.seconds / count:12.3f}  {run.peak_mb:10.1f} MB", flush=True)
        right &= run.scores == ([10, 6] * count)[:count]
    return right


def main() -> int:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("what", choices=["class", "growth"])
    parser.add_argument("--size", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    measure, size = (whole_class, 300) if options.what == "class" else (growth, 100)
    with TemporaryDirectory() as folder:
        return 0 if measure(options.size or size, Path(folder), options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
