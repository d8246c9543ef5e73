"""Start a small working assignment: a manifest, a handout, a marked solution and checks."""

from autograder.authoring.new import start_assignment
from autograder.model.course import Course
from autograder.support.arguments import Parser, command_line


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "new")
    parser.add_argument("name", help="the assignment's name, which its file takes too")
    name = parser.parse_args(argv).name
    for path in start_assignment(course, name):
        print(f"Wrote {path.relative_to(course.root)}")
    print("Make it your own, then run:")
    for command in ("generate", "verify"):
        print(f"  {command_line(command)} -A {name}")
    return 0
