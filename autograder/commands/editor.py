"""Working from an editor: its Run button, and grading again whenever a file is saved."""

import ast
import pkgutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.arguments import pasteable, program_name
from autograder.assignment import Assignment
from autograder.commands.restore import students_files
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.judge.job import Job
from autograder.points import show_points
from autograder.results import Result
from autograder.source import describe_error, make_importable, read_source

POLL_SECONDS = 0.2


def watch(job: Job, grade_and_report: Callable[[], Result]) -> None:
    """Grade now and after each save, until Ctrl-C."""
    last: Result | None = None
    for _ in _saves(job):
        if sys.stdout.isatty():
            from rich.console import Console

            Console().clear()
        try:
            result = grade_and_report()
        except GraderFault as fault:
            print(f"The grader itself failed, so there is no grade.\n{fault}")
        else:
            if last:
                print("", *changes(last, result), sep="\n")
            last = result
        print("\nSave a file to grade it again. Ctrl-C stops.", flush=True)


def _saves(job: Job) -> Iterator[None]:
    """Yield whenever the files have changed and come to rest. An editor saves in several steps."""
    graded = seen = None
    while True:
        with suppress(OSError):  # a file is just being replaced
            before, seen = seen, students_files(job.assignment, job.code)
        if seen is not None and seen == before and seen != graded:
            graded = seen
            yield
        time.sleep(POLL_SECONDS)


def changes(before: Result, after: Result) -> Iterator[str]:
    """Say how the score and the checks differ."""
    from autograder.judge.report import deciding_checks  # it would delay every run's start

    old_score, score = show_points(before.score), show_points(after.score)
    if score == old_score:
        yield f"Since the last save: still {score} points."
    else:
        yield f"Since the last save: from {old_score} to {score} points."
    was = {check.rule: check for q in before.questions for check in deciding_checks(q)}
    groups: dict[str, list[str]] = defaultdict(list)
    for question in after.questions:
        for check in deciding_checks(question):
            old = was[check.rule]
            if check.status == "passed" and old.status != "passed":
                groups["Now passes"].append(check.rule)
            elif check.status != "passed" and old.status == "passed":
                groups["No longer passes"].append(check.rule)
            elif check.status not in ("passed", "blocked") and check.message != old.message:
                groups["Fails in a new way"].append(check.rule)
    for title, rules in groups.items():
        yield f"  {title}: {', '.join(rules)}"


def assignment_of(file: Path, course: Course, name: str | None) -> Assignment:
    """Return the assignment that has a file of this name, above all the one whose folder it is."""
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    known = Assignment.load_all(course, name)
    owners = [each for each in known if file.name in each.manifest.files]
    if not owners:
        raise UsageError(f"{file.name} is not a file that an assignment asks for")
    at_home = (each for each in owners if each.student.resolve() == file.resolve().parent)
    return next(at_home, owners[0])


def run_own_main_block(file: Path, assignment: Assignment) -> int | None:
    """Run a file that has an `if __name__ == "__main__":` of the student's own, with the library.

    Return the exit status, or None if it has none.
    """
    try:
        tree = ast.parse(read_source(file), str(file))
    except (SyntaxError, ValueError):  # grading will explain that
        return None
    blocks = [node for node in tree.body if _is_main_block(node)]
    run_button = [block for block in blocks if "grader.py" in ast.unparse(block)]
    if blocks == run_button:
        return None
    tree.body = [node for node in tree.body if node not in run_button]
    if prepare := assignment.manifest.library.prepare:
        pkgutil.resolve_name(prepare)()
    make_importable(str(file.resolve().parent))
    try:
        exec(compile(tree, str(file), "exec"), {"__name__": "__main__", "__file__": str(file)})
    except Exception as error:
        print(describe_error(error, [str(file)]), file=sys.stderr)
        return 1
    command = f"{program_name()} {pasteable('-A', assignment.label)}"
    print(f"\nThat was your own `__main__` block. To grade your work, run: {command}")
    return 0


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
