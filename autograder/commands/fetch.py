"""Get an assignment from Canvas: the files, their times, due dates, groups and the class list.

URL is the address of the assignment's page, as your browser shows it. The environment variable
CANVAS_TOKEN must hold your access token. Nothing in Canvas is changed. Run the same command again
to get what is new, and then give DIR to `batch`.

Exit status: 0 when done, 2 for a usage error or a download that failed.
"""

import os
import re
from pathlib import Path

from autograder.commands import CANVAS_TOKEN
from autograder.model.course import Course
from autograder.staff.summaries import print_fetch
from autograder.support.arguments import Parser, command_line, pasteable
from autograder.support.errors import UsageError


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
    fetch, new_files, failures = fetch_assignment(api, address, options.out)
    print_fetch(fetch, new_files, failures)
    if failures:
        raise UsageError("some files are missing, so run this command again")
    print(f"\nTo grade it: {command_line('batch')} {pasteable(options.out)} --out DIR")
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
