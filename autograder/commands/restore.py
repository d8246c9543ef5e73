"""Get back an earlier version of your files. The grader keeps one whenever it grades a change.

With no number, this restores each file that is missing, empty, or has turned back into the stub.
Your present files are kept as a version first, so a restore can be undone.
"""

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.student.history import History, restore_command
from autograder.support.arguments import Parser, add_assignment, positive
from autograder.support.errors import UsageError


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "restore")
    parser.add_argument("number", nargs="?", type=positive, help="restore this whole version")
    parser.add_argument("--list", action="store_true", help="only list the versions")
    add_assignment(parser)
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    history = History(assignment)
    versions = {version.number: version for version in history.versions()}
    if not versions:
        raise UsageError(f"no version of {assignment.name} is kept yet; grading keeps one")
    if options.number and options.number not in versions:
        raise UsageError(f"there is no version {options.number}; add --list to see them")

    chosen = versions.get(options.number)
    files = dict.fromkeys(chosen.sizes, chosen) if chosen else history.lost_with_others()
    if options.list or not files:
        print("These versions are kept:" if options.list else "No file is lost. These are kept:")
        for version in versions.values():
            print(f"  {version}: {', '.join(version.sizes)}")
        if other := history.best_other():
            print(f"To go back to one, name it: {restore_command(assignment)} {other.number}")
        return 0
    replaced = history.restore(files)
    for name, version in files.items():
        print(f"Restored {name} from {version}.")
    if replaced:
        print(f"The files that this replaced are kept in {replaced}.")
    return 0
