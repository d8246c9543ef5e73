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

from autograder.model.course import Course
from autograder.staff.refresh import update
from autograder.staff.review.server import ReviewServer
from autograder.staff.review.session import Session
from autograder.staff.review.without_page import merge_copy, settle_falls
from autograder.staff.summaries import print_news
from autograder.support.arguments import Parser
from autograder.support.errors import UsageError
from autograder.support.garbage import collect_garbage_rarely


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    collect_garbage_rarely()
    reviewer = options.reviewer or getpass.getuser()
    for number, copy in enumerate(options.merge):
        try:
            merge_copy(course, options.folder, copy)
        except UsageError:
            if number:  # the copies before this one are merged
                print_news(update(course, options.folder))
            raise
    if options.falls:
        settle_falls(Session(course, options.folder, reviewer), options.falls)
    if options.merge or options.update or options.falls:
        print_news(update(course, options.folder))
        print(f"The files in {options.folder} are up to date.")
        return 0
    session = Session(course, options.folder, reviewer)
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
    falls = parser.add_mutually_exclusive_group().add_argument
    for action, does in [
        ("keep_higher", "give each grade that fell its earlier points"),
        ("confirm_lower", "let each grade that fell go out as it is"),
    ]:
        option = f"--{action.replace('_', '-')}"
        falls(
            option, dest="falls", action="store_const", const=action, help=f"{does}; opens no page"
        )
    return parser.parse_args(argv)
