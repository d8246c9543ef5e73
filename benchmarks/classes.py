"""Invented classes for the benchmarks: a mix of right, wrong and misbehaving programs."""

import io
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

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


def varied_class(size: int) -> list[tuple[str, Program]]:
    """Return each student's Q-learning program, with its name. A size always gives one class."""
    correct, wrong, misbehaving = qlearning_programs(Assignment.load(Course(ROOT), "qlearning"))
    rng, programs = random.Random(0), correct | wrong | misbehaving
    names = (list(misbehaving) * size)[: round(MISBEHAVING_SHARE * size)]
    names += rng.choices(list(correct), k=round(CORRECT_SHARE * size))
    names += rng.choices(list(wrong), k=size - len(names))
    rng.shuffle(names)
    return [(name, programs[name]) for name in names]


def write_download(programs: list[Program], path: Path) -> None:
    """Write a Canvas download of these programs, each made unique so that none is skipped."""
    rng = random.Random(0)
    with ZipFile(path, "w", ZIP_DEFLATED) as download:
        for number, program in enumerate(programs):
            signed = {name: f"{text}# student {number}\n" for name, text in program.items()}
            for index, (name, content) in enumerate(as_uploaded(signed, rng)):
                download.writestr(f"student{number}_{number}_{10 * number + index}_{name}", content)
