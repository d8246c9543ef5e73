"""Review a graded class on a page: read each student's work, settle flags, and mark by hand.

DIR is the --out folder of `batch`. Each decision is saved at once in DIR/decisions/, and the
grades, the feedback and the import file follow. Only this machine can open the page.
Press Ctrl-C to stop.
"""

import argparse
import getpass
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from autograder.arguments import Parser
from autograder.course import Course
from autograder.staff.batch.run import merge_copy, refresh
from autograder.staff.review.server import ReviewServer
from autograder.staff.review.session import Session


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    if options.merge or options.update:
        _update(course, options.folder, options.merge)
        return 0
    session = Session(course, options.folder, options.reviewer or getpass.getuser())
    server = ReviewServer(session, options.port)
    server.start()
    print(f"Review at {server.url}")
    print(f"Decisions are signed {session.reviewer!r}. Press Ctrl-C to stop.", flush=True)
    if not options.no_browser:  # in a thread, since some browsers only return when they are closed
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)
    server.stop()
    print(f"\nThe files in {options.folder} are up to date.")
    return 0


def _update(course: Course, folder: Path, copies: list[Path]) -> None:
    for copy in copies:
        print(f"New decisions from {copy}: {merge_copy(course, folder, copy)}.")
    summary = refresh(course, folder)
    for warning in summary.warnings:
        print(warning)
    print(f"Grades that changed: {len(summary.changes)}.")
    disputed = [row for row in summary.rows if any(f.kind == "conflict" for f in row.flags)]
    if disputed:
        print(f"Held, because decisions disagree: {len(disputed)}. The review page shows them.")
    print(f"The files in {folder} are up to date.")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a number up to 65535, not {text!r}")
    return int(text)


def _read_options(argv: list[str]) -> argparse.Namespace:
    parser = Parser(__doc__, "review")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a folder that `batch` has written")
    add("--as", dest="reviewer", metavar="NAME", help="who decides (default: your login)")
    add("--port", type=_port, default=0, metavar="N", help="for an SSH tunnel (default: any)")
    add("--no-browser", action="store_true", help="only print the page's address")
    add(
        "--merge",
        type=Path,
        action="append",
        default=[],
        metavar="COPY",
        help="add the decisions from a copy of DIR, or from one of its files; opens no page",
    )
    add("--update", action="store_true", help="apply decisions that you typed; opens no page")
    return parser.parse_args(argv)
