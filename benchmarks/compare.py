"""Time the commands that users call, in this tree and at an earlier commit. Linux and macOS only.

The two take turns, and each figure is a median. Run it on an idle machine. All of it takes over an
hour, and the small inputs about 15 minutes. The cases are in cases.py.
"""

import re
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import CASES, CLASS_SIZES, Case
from classes import varied_class, write_download
from timing import Failed, Timing, copy_commit, copy_working_tree, middle

from autograder.support.arguments import Parser, positive
from autograder.support.errors import UsageError


def measure(case: Case, tree: Path) -> Timing:
    out = tree / "out"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    for step in case.before:
        step(tree)
    return case.time(case.command, tree / case.folder)


def compare(case: Case, earlier: Path, present: Path, repeats: int, seconds: int) -> list[str]:
    """Return the cells of a case's row."""
    old: list[Timing] = []
    new: list[Timing] = []
    deadline = time.monotonic() + seconds
    while len(new) < repeats and (not new or time.monotonic() < deadline):
        new.append(measure(case, present))
        try:
            old.append(measure(case, earlier))
        except Failed:  # that commit may not have the command
            return ["1", "fails", f"{new[0].wall:.2f} s", "", "", f"{new[0].cpu:.2f} s", ""]
    cells = [str(len(new))]
    before, now = middle(old), middle(new)
    for then, since in ((before.wall, now.wall), (before.cpu, now.cpu)):
        cells += [f"{then:.2f} s", f"{since:.2f} s", f"{since / then:.0%}"]
    if case.is_seeded and old[0].output != new[0].output:
        cells[-1] += "; THE OUTPUT DIFFERS"
    return cells


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = Parser(__doc__)
    add = parser.add_argument
    add("commit", metavar="COMMIT", help="the commit to compare with, such as 592d2c1")
    add("--only", default="", metavar="PATTERN", help="only the cases whose title matches")
    add("--size", choices=("small", "large"), help="only the inputs of this size")
    add("--repeats", type=positive, default=7, metavar="N", help="runs of a case (default: 7)")
    add("--seconds", type=positive, default=20, metavar="N", help="then no case is repeated (20)")
    add("--list", action="store_true", help="only list the cases")
    options = parser.parse_args()
    cases = [case for case in CASES if re.search(options.only, case.title)]
    cases = [case for case in cases if options.size in (None, case.size)]
    if options.list or not cases:
        print("\n".join(f"{case.size}  {case.title}" for case in cases) or "No case matches.")
        return

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        earlier = copy_commit(options.commit, folder / "earlier")
        present = copy_working_tree(folder / "present")
        (folder / "classes").mkdir()
        for size in CLASS_SIZES:
            programs = [program for _, program in varied_class(size)]
            write_download(programs, folder / "classes" / f"{size}.zip")

        then = f"at {options.commit}"
        print_row("Work", "Runs", f"Wall {then}", "Now", "Share", f"CPU {then}", "Now", "Share")
        print_row(*["---"] * 8)
        for case in cases:
            try:
                cells = compare(case, earlier, present, options.repeats, options.seconds)
            except Failed as failure:
                raise UsageError(f"{case.title} fails in this tree:\n{failure}") from None
            print_row(case.title, *cells)


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(f"error: {error}")
