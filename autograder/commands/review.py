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

from msgspec.structs import replace

from autograder.commands.batch import print_news
from autograder.model.course import Course
from autograder.staff.decisions.typed import add_first_uses
from autograder.staff.grades.remembering import first_uses
from autograder.staff.refresh import open_class, update
from autograder.staff.review.forms import Action, Form
from autograder.staff.review.previews import carry_out
from autograder.staff.review.server import ReviewServer
from autograder.staff.review.session import Session
from autograder.staff.review.updater import collect_garbage_rarely
from autograder.staff.writer import STATE
from autograder.support.arguments import Parser
from autograder.support.errors import UsageError


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    collect_garbage_rarely()
    reviewer = options.reviewer or getpass.getuser()
    for number, copy in enumerate(options.merge):
        try:
            _merge(course, options.folder, copy)
        except UsageError:
            if number:  # the copies before this one are merged
                print_news(update(course, options.folder))
            raise
    if options.falls:
        _settle_falls(Session(course, options.folder, reviewer), options.falls)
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


def _merge(course: Course, folder: Path, copy: Path) -> None:
    """Add the decisions of a copy of the folder, or of a file from one."""
    ours = open_class(course, folder).folder
    if (copy / STATE).is_dir():  # a whole copy knows the work that its typed decisions are for
        with suppress(UsageError):  # if it is out of date, it is merged as its files would be
            add_first_uses(ours.files.overrides, first_uses(open_class(course, copy).grades))
    new, left_out = ours.files.merge(copy, ours.facts.memory.typed)
    print(f"New decisions from {copy}: {new}.")
    for decision in left_out:
        about = getattr(decision, "student", "the class")
        print(f"Left out, since you deleted or changed it here: {about}, {decision.reason!r}.")


def _settle_falls(session: Session, action: Action) -> None:
    fallen = [
        grade for grade in session.grades if grade.fall and grade.fall.flag in grade.open_flags
    ]
    form = Form(action, session.version, [session.keys[grade.person] for grade in fallen])
    while preview := carry_out(form, session):
        form = replace(form, confirmed=preview.token)
    print(f"Grades that had fallen: {len(fallen)}.")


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
