"""Grade a whole class, from the download to a gradebook that is ready to import.

INPUT is a download from Canvas, Moodle or Gradescope, or a folder or zip for each student, zipped
or unpacked. Run the same command again to resume, or to grade only what has changed.
DIR remembers the assignment and the files that you passed.

Exit status: 0 when done, 2 for a usage error, 3 if the grader itself failed.
"""

import argparse
from collections import Counter
from pathlib import Path

from autograder.arguments import Parser, add_assignment, command_line, pasteable
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.parallel import add_jobs, add_scheduler
from autograder.staff.batch.grading import Grader, fingerprint
from autograder.staff.batch.run import Summary, run_batch
from autograder.staff.folder.record import REMEMBERED, History, Inputs
from autograder.staff.folder.writer import KEPT
from autograder.staff.outputs.class_files import CHANGES, GRADEBOOK, GRADES
from autograder.staff.outputs.report import REPORT

MAX_SHOWN = 15


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    history = History(options.out)
    assignment = _load_assignment(course, options, history)
    given = Inputs(options.input, **{name: getattr(options, name) for name in REMEMBERED})
    inputs = given.completed_from(history.inputs, options.forget)
    for name in REMEMBERED:
        value = getattr(inputs, name)
        if value != getattr(given, name):
            shown = {True: "--scale", False: "--no-scale"}.get(value, f"--{name} {value}")
            print(f"Using {shown}, as in the last run.")
    if assignment.label != assignment.name and ":" not in (options.assignment or ""):
        print(f"Using the edition {history.edition}, as in the last run.")
    grader = Grader(
        assignment, fingerprint(assignment), not options.unconfined, options.jobs, options.scheduler
    )
    summary = run_batch(grader, inputs, options.out)
    _print_summary(summary, options.out)
    faults = [row for row in summary.rows if row.status == "fault"]
    if faults:
        raise GraderFault(
            f"This happened for {len(faults)} of the students. Run the command again to retry."
            f" For {faults[0].person}:\n{faults[0].outcome.fault}"
        )
    return 0


def _load_assignment(course: Course, options: argparse.Namespace, history: History) -> Assignment:
    name = options.assignment
    if history.assignment in course.assignment_names():
        name = name or history.assignment
        if name.casefold() == history.assignment.casefold():  # no edition is named
            name += f":{history.edition}"
    assignment = Assignment.load(course, name)
    if history.assignment not in ("", assignment.name):
        raise UsageError(
            f"{options.out} holds the grades of {history.assignment}, not of {assignment.name};"
            " give each assignment its own --out"
        )
    return assignment


def _print_summary(summary: Summary, folder: Path) -> None:
    rows, gradebook = summary.rows, summary.gradebook
    source = f"{len(summary.saved.uploads)} from {summary.saved.layout}"
    print(f"Submissions: {source}, {summary.graded} graded in this run.")
    statuses = Counter(row.status for row in rows).most_common()
    print(f"Students: {', '.join(f'{n} {status}' for status, n in statuses)}.")
    files = [GRADES, REPORT]
    if gradebook:
        files.append(GRADEBOOK)
        print(f"The grades go into {gradebook.lms}'s column {gradebook.title!r}.")
    held = sum(row.held for row in rows)
    if held:
        print(f"Held until you decide, and not to be imported: {held}.")
    for warning in summary.warnings:
        print(warning)
    flagged = sorted((row for row in rows if row.open_flags), key=lambda row: row.settled)
    print_list("Needs attention", [f"{row.person}: {row.attention}" for row in flagged], REPORT)
    print_list("Changed since the last run", list(map(str, summary.changes)), CHANGES)
    print_list("Earlier files that were moved, not lost", list(map(str, summary.kept)), f"{KEPT}/")
    print(f"\nWrote {', '.join(files)} and feedback/ in {folder}.")
    print(f"To read the work, settle flags and mark: {command_line('review')} {pasteable(folder)}")


def print_list(title: str, lines: list[str], whole_list: str) -> None:
    """Print the first few lines, if there are any. `whole_list` names the file with all of them."""
    if lines:
        print(f"\n{title} ({len(lines)}):")
    for line in lines[:MAX_SHOWN]:
        print(f"  {line}")
    if len(lines) > MAX_SHOWN:
        print(f"  See {whole_list} for the rest.")


def _read_options(argv: list[str]) -> argparse.Namespace:
    parser = Parser(__doc__, "batch")
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help="the class's submissions")
    add("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    add_assignment(parser)
    add("--gradebook", type=Path, metavar="CSV", help="a Canvas export or Moodle worksheet to fill")
    add("--column", metavar="TITLE", help="the column to fill (default: the assignment's title)")
    add(
        "--scale",
        action=argparse.BooleanOptionalAction,
        help="whether to convert scores to the gradebook's points, where those differ",
    )
    add(
        "--roster", type=Path, metavar="CSV", help="names, ids, logins, addresses, sections, groups"
    )
    add("--policy", type=Path, metavar="TOML", help="deadlines, extensions and the late penalty")
    add("--overrides", type=Path, metavar="TOML", help="your scores (default: DIR/overrides.toml)")
    add(
        "--forget",
        action="append",
        default=[],
        choices=REMEMBERED,
        help="stop using an option that DIR remembers; may be repeated",
    )
    add_jobs(parser)
    add_scheduler(parser)
    add("--unconfined", action="store_true", help="go on where student code cannot be confined")
    options = parser.parse_args(argv)
    if options.unconfined and options.scheduler:
        parser.error("--unconfined would let student code reach the cluster and its keys")
    if options.out.resolve().is_relative_to(options.input.resolve()):
        parser.error("--out must be outside INPUT, or the next run would take it for a student")
    return options
