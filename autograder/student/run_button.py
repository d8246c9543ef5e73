"""What an editor's Run button does with a student's file."""

import ast
import pkgutil
import sys
from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.submission.source import describe_error, make_importable, read_source
from autograder.support.arguments import pasteable, program_name
from autograder.support.errors import UsageError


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
