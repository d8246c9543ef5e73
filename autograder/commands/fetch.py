"""Get an assignment from Canvas: the files, their times, due dates, groups and the class list.

URL is the address of the assignment's page, as your browser shows it. The environment variable
CANVAS_TOKEN must hold your access token. Nothing in Canvas is changed. Run the same command again
to get what is new, and then give DIR to `batch`.

Exit status: 0 when every file is here, and 2 otherwise.
"""

import os
import re
from pathlib import Path

from autograder.commands import CANVAS_TOKEN
from autograder.model.course import Course
from autograder.staff.lms.fetched import MAX_UPLOAD_MB
from autograder.staff.outputs.warnings import LATE_POLICY_IS_ON
from autograder.staff.summaries import print_list
from autograder.support.arguments import Parser, command_line, pasteable
from autograder.support.errors import UsageError

_ON_LATE_POLICY = {
    True: f"Warning: {LATE_POLICY_IS_ON}",
    False: "Canvas's own late policy is off.",
    None: "Warning: the token may not read Canvas's own late policy. Make sure that it is off.",
}


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "fetch")
    parser.add_argument("url", metavar="URL", help="the assignment's page in Canvas")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for its files")
    options = parser.parse_args(argv)
    # These need the extra `canvas`, and --help must work without it.
    from autograder.staff.lms.canvas_api import CanvasApi, read_address
    from autograder.staff.lms.fetching import fetch_assignment

    address = read_address(options.url)
    api = CanvasApi(address.site, _token())
    fetch, new_files, failures, outsiders = fetch_assignment(api, address, options.out)

    students, incomplete = fetch.students, []
    counts = {
        "students": len(students),
        "with work": sum(bool(each.submitted_at) for each in students),
        "late in Canvas": sum(each.is_late for each in students),
        "excused": sum(each.is_excused for each in students),
        "not assigned": sum(not each.is_assigned for each in students),
    }
    print(f"{fetch.title}: {', '.join(f'{n} {what}' for what, n in counts.items() if n)}.")
    print(f"New files: {new_files}.")
    print(_ON_LATE_POLICY[fetch.visit.has_late_policy])
    for student in students:
        if student.has_too_much:
            incomplete.append(f"{student.name}: the files are over {MAX_UPLOAD_MB} MB")
        for file in student.files:
            if file in failures:
                incomplete.append(f"{student.name}: {file.name}: {failures[file]}")
    print_list("Left out, because they are not students of the course now", outsiders, "Canvas")
    print_list("Not fetched", incomplete, "the report of `batch`")
    print(f"\nTo grade it: {command_line('batch')} {pasteable(options.out)} --out DIR")
    if incomplete:
        advice = "; run this command again" if failures else ""
        raise UsageError(f"some files are missing, so those students will get no grade{advice}")
    return 0


def _token() -> str:
    token = os.environ.get(CANVAS_TOKEN, "").strip().strip("\"'")  # cmd keeps the quotes
    if not token:
        raise UsageError(
            f"put your access token in the environment variable {CANVAS_TOKEN};"
            " Canvas makes one under Account, Settings, New Access Token"
        )
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(f"{CANVAS_TOKEN} has a space or another character that no token has")
    return token
