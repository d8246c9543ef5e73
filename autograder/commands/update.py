"""Take a corrected download into this folder, and keep your own files.

Do not unpack a new download over this folder: its stubs would replace your work.
"""

from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.student.history import History
from autograder.student.update import Update, read_download
from autograder.support.arguments import Parser
from autograder.support.bundle import RECORD_FILE, Download
from autograder.support.errors import UsageError


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "update")
    parser.add_argument("new", type=Path, metavar="ZIP", help="the download, zipped or unpacked")
    parser.add_argument("--older", action="store_true", help="accept a download older than yours")
    options = parser.parse_args(argv)
    old = Download.at(course.root)
    if old is None:
        raise UsageError(f"{course.root} is not a download. In a clone, use: git pull")
    new, files = read_download(options.new)
    if not old.assignments.items() <= new.assignments.items():
        raise UsageError(
            f"{options.new} is a download of {', '.join(new.assignments)}, and yours is of"
            f" {', '.join(old.assignments)}. Unpack it in a folder of its own"
        )
    if new.built < old.built and new.id != old.id and not options.older:
        raise UsageError(f"{options.new} is older than your {old}. To use it, add --older")

    for assignment in Assignment.load_all(course):
        History(assignment).save()
    update = Update(course.root, old, new)
    for name, content in files.items():
        update.plan(name, content)
    update.carry_out(files[RECORD_FILE])
    print("\n".join(update.summary()))
    return 0
