"""Build the students' download of one assignment, or of several.

Nothing is written, and the exit status is 1, if it would hold an answer, a hidden check or a
file that cannot be searched for them, if a handout disagrees with its manifest, or if it does not
work once it is unpacked.
"""

import sys
import textwrap

from autograder.launch.requirements import name_in
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.handed_out import remember_release
from autograder.staff.publishing.readable import texts_in
from autograder.staff.publishing.release import Release
from autograder.support.arguments import Parser, add_assignments
from autograder.support.bundle import write_zip, zip_path


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "release")
    add_assignments(parser, "the assignment")
    parser.add_argument("--out", type=zip_path, required=True, metavar="ZIP", help="the download")
    options = parser.parse_args(argv)
    assignments = [Assignment.load(course, name) for name in options.assignment or [None]]
    release = Release(*{assignment.name: assignment for assignment in assignments}.values())
    if objections := release.objections():
        print("Nothing was written, because:", file=sys.stderr)
        print(textwrap.indent("\n".join(objections), "  "), file=sys.stderr)
        return 1
    for assignment in assignments:
        remember_release(assignment)
    write_zip(options.out, {f"{release.name}/{n}": text for n, text in release.files.items()})
    print(f"Wrote {options.out}: {len(release.files)} files, with no answer or hidden check.")
    if unread := sorted({text.name for text in texts_in(release.files) if not text.is_whole}):
        print(f"These cannot be searched, so check them yourself: {', '.join(unread)}.")
    print("It was unpacked and tried: it starts, grades and runs its demos.")
    print(f"Its first run installs {', '.join(map(name_in, release.requirements))}.")
    return 0
