"""Grade every small change that cosmic-ray makes to a solution, and list those that lose nothing.

Install cosmic-ray first: python -m pip install cosmic-ray==8.9.0
"""

import difflib
import re
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from autograder.arguments import Parser, add_assignment
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.source import read_source

# Changes that no student makes, and operators that need arguments of their own.
LEFT_OUT = re.compile(
    r"BinaryOperator_\w+_(FloorDiv|Mod|Pow|[LR]Shift|Bit\w+)$"
    r"|ComparisonOperator_\w+_Is(Not)?$"
    r"|Variable(Inserter|Replacer)$"
)


def mutants(source: str) -> list[str]:
    """Return each distinct mutant of a file's text."""
    found = []
    for name in sorted(operator_names()):
        if not LEFT_OUT.search(name):
            for occurrence in count():
                mutant = mutate_code(source, get_operator(name)(), occurrence)
                if mutant is None:
                    break
                found.append(mutant)
    return [mutant for mutant in dict.fromkeys(found) if mutant != source]


def survives(assignment: Assignment, file: str, mutant: str) -> bool:
    with TemporaryDirectory() as folder:
        for name in assignment.manifest.files:
            shutil.copy(assignment.solutions / name, folder)
        Path(folder, file).write_text(mutant, encoding="utf-8")
        result = grade(Job(assignment, Path(folder)))
    return result.score == result.max_score


def changed_lines(source: str, mutant: str) -> Iterator[str]:
    for line in difflib.ndiff(source.splitlines(), mutant.splitlines()):
        if line[0] in "+-":
            yield f"    {line[0]} {line[1:].strip()}"


def main() -> None:
    parser = Parser(__doc__)
    add_assignment(parser, default="all of them")
    course = Course(Path(__file__).resolve().parents[1])
    for assignment in Assignment.load_all(course, parser.parse_args().assignment):
        total = survivors = 0
        for file in assignment.manifest.files:
            source = read_source(assignment.solutions / file)
            for mutant in mutants(source):
                total += 1
                if survives(assignment, file, mutant):
                    survivors += 1
                    print(f"{file} keeps full marks:", *changed_lines(source, mutant), sep="\n")
        print(f"{assignment.name}: {survivors} of {total} mutants keep full marks", flush=True)


if __name__ == "__main__":
    main()
