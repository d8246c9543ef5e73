"""Copy one of the project's assignments into a course that `start` made, to change it there.

The copy has the checks, the handout and the solution. It takes the place of the project's, so an
upgrade of the clone no longer changes it.
"""

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.course.adopt import adopt
from autograder.support.arguments import Parser, command_line


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "adopt")
    parser.add_argument("name", help="the assignment")
    assignment = Assignment.load(course, parser.parse_args(argv).name)
    for path in adopt(assignment):
        print(f"Wrote {course.name_of(path)}")
    print("Make your changes, then run:")
    for command in ("generate", "verify"):
        print(f"  {command_line(command)} -A {assignment.name}")
    return 0
