"""Build the students' download of one assignment.

Nothing is written, and the exit status is 1, if it would hold an answer or a hidden check, if
the handout disagrees with the manifest, or if it does not work once it is unpacked.
"""

import sys
import textwrap

from autograder.arguments import Parser, add_assignment
from autograder.assignment import Assignment
from autograder.authoring.stubs import make_stubs
from autograder.bundle import write_zip, zip_path
from autograder.course import Course
from autograder.staff.publishing.handout import disagreement
from autograder.staff.publishing.release import Release
from autograder.staff.publishing.trial import checks_earned


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "release")
    add_assignment(parser)
    parser.add_argument("--out", type=zip_path, required=True, metavar="ZIP", help="the download")
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    release = Release(assignment)
    if objections := _objections(assignment, release):
        print("Nothing was written, because:", file=sys.stderr)
        print(textwrap.indent("\n".join(objections), "  "), file=sys.stderr)
        return 1
    write_zip(options.out, {f"{assignment.name}/{n}": text for n, text in release.files.items()})
    print(f"Wrote {options.out}: {len(release.files)} files, with no answer or hidden check.")
    print("It was unpacked and tried: it starts, grades and runs its demos.")
    return 0


def _objections(assignment: Assignment, release: Release) -> list[str]:
    # No search can find an answer that is not marked.
    if earned := checks_earned(assignment, make_stubs(assignment)):
        return [f"the stubs hold an answer outside the markers: they pass {', '.join(earned)}"]
    if leaks := release.leaks():
        return leaks
    objection = disagreement(assignment) or release.why_broken()
    return [objection] if objection else []
