"""Make the next term from this one.

DIR gets a term file in which every date has moved by the same number of days, without the
students' extensions. It also gets this class's code, which `similar` then compares. The course gets
a new hidden seed. This term's folders keep their seeds, their questions and their grades.
"""

from pathlib import Path

from autograder.model.course import Course
from autograder.staff.course.next_term import make_next_term
from autograder.support.arguments import Parser


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "next-term")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="this term, as TOML")
    add("--out", type=Path, required=True, metavar="DIR", help="a folder for the next term")
    add("--first-deadline", metavar="DATE", help="the day on which its first assignment is due")
    options = parser.parse_args(argv)
    make_next_term(course, options.file, options.out, options.first_deadline, print)
    return 0
