"""Grade every small change that cosmic-ray makes to a solution's marked answers.

A mutant that keeps full marks is a survivor. survivors/NAME.toml says why full marks are right:

    [[survivors]]
    why = "No value is above the maximum, so >= means the same as ==."
    mutants = ["best_actions: return [a for a in actions if q[a] >= best]"]

Exit status: 1 if a survivor is not explained, or an explained one is gone.
Install cosmic-ray first: python -m pip install cosmic-ray==8.9.0
"""

import json
import os.path
import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.manifest import Table
from autograder.model.results import CheckResult
from autograder.submission.source import read_source
from autograder.support.arguments import Parser, add_assignment
from autograder.support.errors import GraderFault
from autograder.support.files import read_toml
from autograder.support.parallel import add_jobs, run_tasks

ROOT = Path(__file__).resolve().parents[1]

# Changes that no student makes, and operators that need arguments of their own.
LEFT_OUT = re.compile(
    r"BinaryOperator_\w+_(FloorDiv|Mod|Pow|[LR]Shift|Bit\w+)$"
    r"|ComparisonOperator_\w+_Is(Not)?$"
    r"|Variable(Inserter|Replacer)$"
)


class Survivors(Table, frozen=True):
    why: str
    mutants: list[str]


class Explanations(Table, frozen=True):
    survivors: tuple[Survivors, ...] = ()


class Mutant(NamedTuple):
    file: str
    source: str
    name: str  # its function, and the changed line
    question: str  # the one that is most likely to catch it


class Caught(KeyboardInterrupt):
    """Ends a grade at the first lost point. pytest and the judge let only this kind through."""


def mutated_sources(source: str) -> list[str]:
    found = []
    for name in sorted(operator_names()):
        if not LEFT_OUT.search(name):
            for occurrence in count():
                mutated = mutate_code(source, get_operator(name)(), occurrence)
                if mutated is None:
                    break
                found.append(mutated)
    return [mutated for mutated in dict.fromkeys(found) if mutated != source]


def mutants(assignment: Assignment) -> Iterator[Mutant]:
    """Yield the mutants of the code that students write, which lies between the markers."""
    for file in assignment.manifest.files:
        source = read_source(assignment.solutions / file)
        for mutated in mutated_sources(source):
            above = os.path.commonprefix([source, mutated])  # noqa: RUF071 (they are no paths)
            if above.count("# BEGIN SOLUTION") > above.count("# END SOLUTION"):
                function = re.findall(r"(?:def|class) (\w+)[(:]|^", above)[-1]
                question = re.findall(r"# BEGIN SOLUTION ?(\w*)", above)[-1]
                line = mutated.splitlines()[above.count("\n")].strip()
                yield Mutant(file, mutated, f"{function}: {line}", question)


def loses_points(assignment: Assignment, code: Path, questions: tuple[str, ...]) -> bool:
    def stop_at_first_loss(check: CheckResult) -> None:
        if check.status != "passed" and check.points:
            raise Caught

    try:
        grade(Job(assignment, code, questions, on_verdict=stop_at_first_loss))
    except Caught:
        return True
    return False


def survives(label: str, mutant: Mutant) -> bool:
    assignment = Assignment.load(Course(ROOT), label)
    with TemporaryDirectory() as folder:
        code = Path(folder)
        for name in assignment.manifest.files:
            shutil.copy(assignment.solutions / name, code)
        (code / mutant.file).write_text(mutant.source, encoding="utf-8")
        names = [question.name for question in assignment.manifest.checked_questions]
        likely = tuple(name for name in names if name == mutant.question)
        rest = tuple(name for name in names if name != mutant.question)
        try:
            return not any(loses_points(assignment, code, part) for part in (likely, rest) if part)
        except GraderFault as fault:
            print(f"The grader FAILED on {mutant.name}\n{fault}", flush=True)
            return True


def explained(assignment: Assignment) -> set[str]:
    path = ROOT / "benchmarks" / "survivors" / f"{assignment.name}.toml"
    groups = read_toml(path, Explanations).survivors if path.is_file() else ()
    return {name for group in groups for name in group.mutants}


def measure(assignment: Assignment, jobs: int, again: bool) -> bool:
    """Print the figures, and tell whether the survivors are exactly the explained ones."""
    last_run = ROOT / "out" / "mutation" / f"{assignment.name}.json"
    due = list(mutants(assignment))
    if again:
        names = json.loads(last_run.read_text(encoding="utf-8"))
        due = [mutant for mutant in due if mutant.name in names]
    graded = run_tasks(partial(survives, assignment.label), due, jobs=jobs)
    survivors = [mutant.name for mutant, survived in graded if survived]
    last_run.parent.mkdir(parents=True, exist_ok=True)
    last_run.write_text(json.dumps(survivors), encoding="utf-8")

    known = explained(assignment)
    for name in sorted(set(survivors) ^ known):
        print("  no longer survives:" if name in known else "  not explained:", json.dumps(name))
    print(f"{assignment.name}: {len(survivors)} of {len(due)} mutants keep full marks", flush=True)
    return set(survivors) == known


def main() -> int:
    parser = Parser(__doc__)
    add_assignment(parser, default="all of them")
    add_jobs(parser)
    parser.add_argument("--again", action="store_true", help="grade only the last run's survivors")
    options = parser.parse_args()
    assignments = Assignment.load_all(Course(ROOT), options.assignment)
    agreed = [measure(assignment, options.jobs, options.again) for assignment in assignments]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
