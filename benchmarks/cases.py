"""What compare.py times: each command that users call, on a small and a large input.

A case runs in a copy of the project, whose out/ is empty. The classes are in ../classes/.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from timing import Timing, regrade, run, run_on_bare_python

CLASS_SIZES = (10, 300)
Step = Callable[[Path], object]


class Case(NamedTuple):
    size: Literal["small", "large"]
    command: str
    before: tuple[Step, ...] = ()  # these are not timed
    time: Callable[[str, Path], Timing] = run
    folder: str = "."
    note: str = ""
    is_seeded: bool = False  # both commits must print the same

    @property
    def title(self) -> str:
        return f"`{self.command}` {self.note}".strip()


def command(line: str) -> Step:
    return lambda tree: run(line, tree)


def copy(source: str, target: str) -> Step:
    return lambda tree: shutil.copytree(tree / source, tree / target, dirs_exist_ok=True)


def download(name: str) -> tuple[Step, ...]:
    """Return the steps that unpack an assignment's download as out/download."""

    def unpack(tree: Path) -> None:
        shutil.unpack_archive(tree / "out/download.zip", tree / "out/unpacked")
        min((tree / "out/unpacked").rglob("grader.py")).parent.rename(tree / "out/download")

    return command(f"grader.py release -A {name} --out out/download.zip"), unpack


def pair(small: str, large: str, is_seeded: bool = False) -> list[Case]:
    return [Case("small", small, is_seeded=is_seeded), Case("large", large, is_seeded=is_seeded)]


def demo(start: str, small: str, large: str) -> list[Case]:
    common = "-q --seed 1 --code solutions"
    return pair(f"{start} {small} {common}", f"{start} {large} {common}", is_seeded=True)


def animation(start: str, small: str, large: str) -> list[Case]:
    common = "--seed 1 --code solutions --save out/run.gif"
    return pair(f"{start} {small} {common}", f"{start} {large} {common}")


def lab(name: str, small: str, is_seeded: bool = True) -> list[Case]:
    """A lab's large input is its whole experiment, as with no flags."""
    return pair(f"lab.py {name} {small} --out out/lab", f"lab.py {name} --out out/lab", is_seeded)


def for_each_assignment(start: str, end: str = "") -> list[Case]:
    return pair(f"{start} -A maze {end}".strip(), f"{start} -A qlearning {end}".strip())


def for_each_class(line: str, *before: str, note: str = "") -> list[Case]:
    """`{}` stands for the number of students."""
    cases = []
    for size, students in zip(("small", "large"), CLASS_SIZES, strict=True):
        steps = tuple(command(each.format(students)) for each in before)
        cases.append(Case(size, line.format(students), steps, note=note))
    return cases


WATCH = "grader.py --watch --code out/work"
BATCH = "grader.py batch ../classes/{}.zip --out out/class"
TERM = "examples/sample-term"
IN_DOWNLOAD = "out/download"
CLASSIC_TESTS = "autograder.py --test-directory examples/classic-tests"
SIMPLE = "-p ApproximateQAgent -a extractor=SimpleExtractor"

GRADING = [
    Case("small", "grader.py --code student"),
    Case("small", "grader.py --code solutions"),
    Case("small", "grader.py -A reinforcement --code solutions/reinforcement"),
    Case("large", "grader.py -A control --code solutions/control"),
    Case("large", "grader.py -A deepq --code solutions"),
    Case("small", WATCH, (copy("solutions", "out/work"),), regrade, note="after a save"),
    Case(
        "large",
        f"{WATCH} -A reinforcement",
        (copy("solutions/reinforcement", "out/work"),),
        regrade,
        note="after a save",
    ),
    *pair(
        f"{CLASSIC_TESTS} --code-directory solutions/reinforcement -q q1",
        f"{CLASSIC_TESTS} --code-directory solutions/reinforcement",
    ),
]

STUDENTS = [
    *(
        Case(size, "grader.py", download(name), run_on_bare_python, IN_DOWNLOAD, f"in a new {name}")
        for size, name in (("small", "qlearning"), ("large", "crowd"))
    ),
    *for_each_assignment("grader.py pack", "--code solutions --out out/work.zip"),
    Case("small", "grader.py update ../download.zip", download("qlearning"), folder=IN_DOWNLOAD),
    Case(
        "small",
        "grader.py restore 1",
        (
            *download("qlearning"),
            copy("solutions", f"{IN_DOWNLOAD}/student"),
            command(f"{IN_DOWNLOAD}/grader.py"),
        ),
        folder=IN_DOWNLOAD,
    ),
]

DEMOS = [
    *demo("gridworld.py -a q", "-k 100", "-k 10000"),
    *demo("gridworld.py -a q -g DiscountGrid -e 0.1", "-k 100", "-k 10000"),
    *demo("gridworld.py -a value", "-i 5", "-i 1000 -k 1000 -g MazeGrid"),
    *demo("crawler.py", "-k 1000", "-k 200000"),
    *demo(f"pacman.py {SIMPLE} -l mediumClassic", "-x 5 -n 6", "-x 500 -n 510"),
    *demo("pacman.py -p PacmanQAgent -l smallGrid", "-x 200 -n 210", "-x 20000 -n 20010"),
    *animation("gridworld.py -a q", "-k 2", "-k 100"),
    *animation("crawler.py", "-k 30", "-k 1000"),
    *animation(f"pacman.py {SIMPLE}", "-x 5 -n 6 -l mediumGrid", "-x 50 -n 51 -l mediumClassic"),
]

LABS = [
    *lab("maze", "--episodes 100"),
    *lab("gym", "--episodes 200"),
    *lab("bellman", "--episodes 500 --largest 20", is_seeded=False),  # it prints timings
    *lab("control", "--runs 2"),
    *lab("policy", "--runs 1"),
    *lab("campus", "--episodes 2000"),
    *lab("evacuation", "--runs 5"),
    *lab("crowd", "--study doors --runs 1"),
]

STAFF = [
    *for_each_class(BATCH),
    *for_each_class(BATCH, BATCH, note="again"),
    *for_each_class("grader.py review out/class --update", BATCH, note="after `batch`"),
    *for_each_class("grader.py similar ../classes/{}.zip --out out/similar"),
    Case(
        "small",
        f"grader.py term {TERM}/term.toml --out out/term",
        (
            command(f"grader.py batch {TERM}/maze.zip -A maze --out out/maze"),
            command(f"grader.py batch {TERM}/qlearning.zip -A qlearning --out out/qlearning"),
        ),
    ),
    *for_each_assignment("grader.py release", "--out out/download.zip"),
    *for_each_assignment("grader.py gradescope", "--out out/autograder.zip"),
    *for_each_assignment("grader.py site", "--out out/site"),
    *for_each_assignment("grader.py verify"),
    *pair("grader.py generate -A maze", "grader.py generate"),
]

CASES = [*GRADING, *STUDENTS, *DEMOS, *LABS, *STAFF]
