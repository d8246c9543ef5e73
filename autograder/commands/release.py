"""Build the students' download of one assignment.

Nothing is written, and the exit status is 1, if it would hold an answer or a hidden check.
"""

import sys

from autograder.arguments import Parser, add_assignment
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.publishing.bundle import write_zip, zip_path
from autograder.publishing.release import Release
from autograder.soundness import stubs_get_nothing


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "release")
    add_assignment(parser)
    parser.add_argument("--out", type=zip_path, required=True, metavar="ZIP", help="the download")
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    release = Release(assignment)
    leaks = release.leaks()
    if earned := stubs_get_nothing(assignment):  # no search can find an answer that is not marked
        leaks.append(f"the stubs hold an answer that lies outside the markers: {earned}")
    if leaks:
        print("Nothing was written, because the release would leak:", file=sys.stderr)
        print(*(f"  {leak}" for leak in leaks), sep="\n", file=sys.stderr)
        return 1
    write_zip(options.out, {f"{assignment.name}/{n}": text for n, text in release.files.items()})
    print(f"Wrote {options.out}: {len(release.files)} files, with no answer or hidden check.")
    return 0
