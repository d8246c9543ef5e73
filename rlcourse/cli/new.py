"""Start an assignment: a small working one, or with --from, one made from classic tests."""

import sys
from pathlib import Path

from autograder.authoring.generate import write_stubs
from autograder.authoring.new import claim_name
from autograder.commands import new
from autograder.judge.job import Job
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.points import show_points, show_score
from autograder.support.arguments import Parser, command_line
from autograder.support.errors import UsageError
from rlcourse.classic_tests.assignment import REFERENCE, file_names
from rlcourse.classic_tests.folder import CONFIG, read_folder
from rlcourse.classic_tests.importing import import_folder, shortfalls


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "new")
    parser.add_argument("name", help="the assignment's name")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DIR",
        help="a classic folder of CONFIG, .test and .solution files, which is copied",
    )
    options = parser.parse_args(argv)
    if options.source is None:
        return new.main(argv, course)
    name, folder = options.name, read_folder(options.source)
    if folder.problems:
        advice = f"To leave a question out, take it off `order` in {folder.path / CONFIG}."
        raise UsageError("\n".join([*folder.problems.values(), f"Nothing was written. {advice}"]))
    file_names(folder)  # a folder with no tests is refused before anything is written
    claim_name(course, name, [course.public / name, course.solutions / name])
    assignment = import_folder(course, name, folder)
    print(
        f"Wrote {_shown(assignment.public, course)}: {len(folder.order)} questions,"
        f" {len(folder.tests)} tests, {show_points(assignment.manifest.points)} points"
    )
    commands = ["batch SUBMISSIONS --out DIR"]
    if REFERENCE.is_dir():
        _try_solution(assignment)
        commands = ["verify", "release --out ZIP", "gradescope --out ZIP", *commands]
    else:
        print(
            "This copy has no reference solution, so the tests were not tried. `release`, `verify`"
            f" and `gradescope` need a marked solution in solutions/{name}/."
        )
    print("Next, you can run:")
    for command in commands:
        print(f"  {command_line(command)} -A {name}")
    return 0


def _try_solution(assignment: Assignment) -> None:
    course = assignment.course
    write_stubs(assignment)
    print(f"Wrote {_shown(assignment.solutions, course)} and {_shown(assignment.student, course)}")
    result = grade_separately(Job(assignment, assignment.solutions))
    print(f"The reference solution gets {show_score(result.score, result.max_score)}.")
    for line in shortfalls(result):
        print(f"warning: {line}", file=sys.stderr)


def _shown(path: Path, course: Course) -> str:
    return f"{path.relative_to(course.root).as_posix()}/"
