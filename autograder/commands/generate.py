"""Regenerate the stubs in student/ and the stored expected values from solutions/.

A file in student/ that someone has edited is never overwritten.
"""

from autograder.authoring.generate import record_values, write_first_seed, write_stubs
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.support.arguments import Parser, add_assignment


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "generate")
    add_assignment(parser, default="all that the course has written")
    for assignment in Assignment.load_own(course, parser.parse_args(argv).assignment):
        if assignment.is_borrowed:
            print(f"{assignment.name} is the project's, so there is nothing to generate.")
            continue
        for path in [*write_stubs(assignment), *write_first_seed(assignment)]:
            print(f"Wrote {path.relative_to(course.root)}")
        for path in record_values(assignment):
            print(f"Wrote {path.relative_to(course.root)}")
        print(f"{assignment.name}: the stubs and stored values are current.")
    return 0
