"""Start a course in a folder of its own, with a term file and a private seed.

Every command works there, also on the project's assignments, and writes nothing into the clone.
So `git pull` in the clone is the whole upgrade. Nothing in DIR is ever lost.
"""

from pathlib import Path

from autograder.model.course import Course
from autograder.staff.course.start import TERM_FILE, start_course
from autograder.support.arguments import Parser, add_assignments, pasteable


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "start")
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    add_assignments(parser, "an assignment for the term file")
    options = parser.parse_args(argv)
    written = start_course(options.folder, options.assignment or [None])
    for path in written:
        print(f"Wrote {path}")
    if not written:
        print(f"{options.folder} is a course already. Nothing was changed.")
    project = Course.project()
    print(f"It has the assignments of {project.root}: {', '.join(project.assignment_names())}.")
    print("It holds the private seed, so share it only with the staff.")
    print(f"Next, put your dates in {TERM_FILE}, and check them:")
    print(f"  {pasteable('cd', options.folder)}\n  rlcourse term {TERM_FILE} --out out/term")
    return 0
