"""How fast `batch` grades a class, and how it grows. Linux only.

python benchmarks/batch.py class [--size 300]     a varied Q-learning class, and each one alone
    --release DIR also times that class with another release, checked out in DIR with its .venv
python benchmarks/batch.py growth [--size 100]    a small assignment at SIZE and ten times that
"""

import argparse
import csv
import io
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.authoring.new import start_assignment
from autograder.authoring.stubs import make_stubs
from autograder.authoring.variants import read_variants
from autograder.model.assignment import Assignment
from autograder.model.course import Course

ROOT = Path(__file__).resolve().parents[1]
Program = dict[str, str]  # a submission's files


IN_UPDATE = "\n\ndef _update(*args, **kwargs):\n    {}\n\n\nQLearningAgent.update = _update\n"
MISBEHAVIOUR = {
    "loops": IN_UPDATE.format("while True: pass"),
    "sleeps": IN_UPDATE.format("import time; time.sleep(3600)"),
    "prints for ever": IN_UPDATE.format("while True: print('x' * 999)"),
    "ends the process": IN_UPDATE.format("import os; os._exit(0)"),
    "waits for input": IN_UPDATE.format("input()"),
    "hoards memory": IN_UPDATE.format("args[0].hoard = bytearray(2**33)"),
    "reads the solution": IN_UPDATE.format(f"open({str(ROOT / 'solutions' / 'analysis.py')!r})"),
    "exits at import": "\nimport sys; sys.exit(0)\n",
    "does not parse": "\ndef (\n",
}
MISBEHAVING_SHARE, CORRECT_SHARE = 0.06, 0.4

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
    cpu_seconds: float
    peak_mb: float
    scores: list[float]


def qlearning_programs(assignment: Assignment) -> tuple[dict[str, Program], ...]:
    """Return the correct, the wrong and the misbehaving programs, by name."""

    def read(folder: Path) -> Program:
        return {name: (folder / name).read_text("utf-8") for name in assignment.manifest.files}

    variants, solutions = read_variants(assignment), assignment.solutions
    solution, main_file = read(solutions), assignment.manifest.files[0]
    correct = {"the solution": solution}
    wrong = {"the stubs": make_stubs(assignment)}
    for programs, kind in ((correct, variants.correct), (wrong, variants.wrong)):
        for variant in kind:
            with TemporaryDirectory() as folder:
                variant.write(assignment, Path(folder))
                programs[variant.name] = read(Path(folder))
    misbehaving = {
        name: solution | {main_file: solution[main_file] + code}
        for name, code in MISBEHAVIOUR.items()
    }
    return correct, wrong, misbehaving


def as_uploaded(program: Program, rng: random.Random) -> Iterator[tuple[str, bytes]]:
    """Yield a program's files in one of the forms that students send."""
    form = rng.choice(["clean", "clean", "renamed", "windows", "project"])
    if form == "project":
        packed = io.BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
            for name, text in (program | {"util.py": "raise SystemExit"}).items():
                archive.writestr(f"my project/student/{name}", text)
                archive.writestr(f"__MACOSX/my project/student/._{name}", "")
        yield "project.zip", packed.getvalue()
        return
    for name, text in program.items():
        if form == "windows":
            yield name, text.replace("\n", "\r\n").encode("utf-8-sig")
        else:
            yield name.upper().replace(".", " (1)-2.") if form == "renamed" else name, text.encode()


def run_batch(
    assignment: Assignment, programs: list[Program], folder: Path, jobs: int, tree: Path = ROOT
) -> Run:
    """Grade a Canvas download of these programs, each made unique so that none is skipped."""
    rng = random.Random(0)
    folder.mkdir()
    with ZipFile(folder / "in.zip", "w", ZIP_DEFLATED) as download:
        for number, program in enumerate(programs):
            signed = {name: f"{text}# student {number}\n" for name, text in program.items()}
            for index, (name, content) in enumerate(as_uploaded(signed, rng)):
                download.writestr(f"student{number}_{number}_{10 * number + index}_{name}", content)
    arguments = [folder / "in.zip", "--out", folder / "out", "-A", assignment.name, "--jobs", jobs]
    start, cpu_at_start = time.perf_counter(), sum(os.times()[2:4])
    python = sys.executable if tree == ROOT else tree.resolve() / ".venv" / "bin" / "python"
    call = [python, "-c", MEASURED, *map(str, [assignment.course.root, *arguments])]
    output = subprocess.run(call, cwd=tree, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds, cpu_seconds = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_at_start
    assert f"{len(programs)} graded in this run" in output, output
    with (folder / "out" / "grades.csv").open(encoding="utf-8") as file:
        totals = {int(row["id"]): float(row["total"]) for row in csv.DictReader(file)}
    scores = [totals[number] for number in range(len(programs))]
    return Run(seconds, cpu_seconds, int(output.split()[-1]) / 1024, scores)


def grade_alone(program: Program) -> tuple[float, float]:
    """Return the score that `grader.py --code` gives, and the seconds that it takes."""
    with TemporaryDirectory() as folder:
        for name, text in program.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        result, start = Path(folder, "result.json"), time.perf_counter()
        call = [sys.executable, str(ROOT / "grader.py"), "--code", folder, "--json", str(result)]
        subprocess.run(call, capture_output=True, check=False)
        return json.loads(result.read_bytes())["score"], time.perf_counter() - start


def whole_class(size: int, folder: Path, jobs: int, release: Path | None) -> bool:
    assignment = Assignment.load(Course(ROOT), "qlearning")
    correct, wrong, misbehaving = qlearning_programs(assignment)
    rng, programs = random.Random(0), correct | wrong | misbehaving
    names = (list(misbehaving) * size)[: round(MISBEHAVING_SHARE * size)]
    bad = len(names)
    names += rng.choices(list(correct), k=round(CORRECT_SHARE * size))
    names += rng.choices(list(wrong), k=size - len(names))
    rng.shuffle(names)
    run = run_batch(assignment, [programs[name] for name in names], folder / "class", jobs)
    print(f"{size} submissions, {bad} misbehaving, from {len(set(names))} programs; {jobs} jobs")
    print(f"batch       {run.seconds:7.1f} s, with {run.peak_mb:.0f} MB in the parent", flush=True)
    if release:
        theirs = replace(assignment, course=Course(release.resolve()))
        old = run_batch(theirs, [programs[name] for name in names], folder / "old", jobs, release)
        print(f"release     {old.seconds:7.1f} s", end="; ")
        print(
            f"CPU time {run.cpu_seconds:.0f} s here and {old.cpu_seconds:.0f} s there", flush=True
        )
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
    parser.add_argument("--release", type=Path)
    options = parser.parse_args()
    of_a_class = partial(whole_class, release=options.release)
    measure, size = (of_a_class, 300) if options.what == "class" else (growth, 100)
    with TemporaryDirectory() as folder:
        return 0 if measure(options.size or size, Path(folder), options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
