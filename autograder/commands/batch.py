"""Grade a whole class, from the download to a gradebook that is ready to import.

INPUT is a download from Canvas, Moodle or Gradescope, or a folder or zip for each student, zipped
or unpacked. Run the same command again to resume, or to grade only what has changed.
DIR remembers the assignment and the files that you passed.

Exit status: 0 when done, 2 for a usage error, 3 if the grader itself failed.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from autograder.arguments import Parser, add_assignment, add_jobs
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.intake import Download, open_download
from autograder.parallel import add_scheduler
from autograder.staff.batch.folder import KEPT, STATE, OutFolder
from autograder.staff.batch.gradebook import Gradebook, read_gradebook
from autograder.staff.batch.grading import Grader
from autograder.staff.batch.history import Change, History, Inputs
from autograder.staff.batch.matching import make_rows
from autograder.staff.batch.outputs import CHANGES, GRADEBOOK, GRADES, REPORT, Outputs
from autograder.staff.batch.overrides import (
    by_student,
    compare_with_work,
    read_overrides,
    start_overrides,
)
from autograder.staff.batch.partners import pair_up
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.policy import Policy
from autograder.staff.batch.roster import merge, read_roster
from autograder.staff.batch.rows import Row, Work
from autograder.staff.batch.scoring import grades_to_import, settle
from autograder.staff.batch.store import Store, fingerprint

MAX_SHOWN = 15
REMEMBERED_FILES = ("gradebook", "roster", "policy", "overrides")


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    history = History(options.out)
    assignment = _load_assignment(course, options, history)
    inputs = _recall_inputs(options, history.inputs)
    manifest = assignment.manifest
    gradebook = options.gradebook and read_gradebook(options.gradebook, assignment, options.column)
    factor = _scale_factor(gradebook, manifest.points, options.scale)
    overrides_path = options.overrides or options.out / "overrides.toml"
    is_new = not options.overrides and not overrides_path.exists()
    overrides = [] if is_new else read_overrides(overrides_path, assignment)
    preferred = {path for override in overrides for path in override.paths}
    store = Store(options.out / STATE / "results")
    grader = Grader(
        assignment, fingerprint(assignment), not options.unconfined, options.jobs, options.scheduler
    )

    with open_download(options.input, assignment, preferred) as download:
        # Every mistake in the instructor's files is found here, before the long wait.
        works = [Work(upload) for upload in download.uploads]
        rows = make_rows(works, _class_list(gradebook, options.roster))
        _check_match(rows, gradebook, options)
        directory = Directory(row.person for row in rows)
        policy = Policy(options.policy, directory)
        overrides_by_student = by_student(overrides, directory, overrides_path)
        grader.check_machine()
        with _writing_to(options.out):
            start_overrides(overrides_path, assignment)
            history.start(assignment.name, inputs, rows)
        graded = grader.grade_class(download, works, store)
        pair_up(rows, directory, manifest.files)
        graded += grader.grade_pairs(download, works, store)

    warnings = _warnings(download, assignment, options)
    with _writing_to(options.out):
        decisions = compare_with_work(overrides_by_student, rows, history, overrides_path)
        settle(rows, policy, decisions, manifest, gradebook)
        for row in filter(history.lost_work, rows):
            row.flag("rerun", "An upload counted for them in the last run, but none does now.")
        out = OutFolder(options.out, keep_all=history.lost_any_work())
        if gradebook:
            out.write(GRADEBOOK, gradebook.filled(grades_to_import(rows, gradebook, factor)))
        changes = history.compare(rows)
        outputs = Outputs(out, assignment, rows, store)
        outputs.write(warnings, changes)
        if history.changes:
            outputs.write_changes(history.changes)
        out.finish()
        history.finish(rows)

    print(f"Submissions: {len(works)} from {download.layout}, {graded} graded in this run.")
    _print_summary(rows, warnings, changes, out, gradebook)
    faults = [row for row in rows if row.status == "fault"]
    if faults:
        assert faults[0].graded_work
        raise GraderFault(
            f"This happened for {len(faults)} of the students. Run the command again to retry."
            f" For {faults[0].person}:\n{faults[0].graded_work.fault}"
        )
    return 0


def _load_assignment(course: Course, options: argparse.Namespace, history: History) -> Assignment:
    remembered = history.assignment if history.assignment in course.assignment_names() else None
    assignment = Assignment.load(course, options.assignment or remembered)
    if history.assignment not in ("", assignment.name):
        raise UsageError(
            f"{options.out} holds the grades of {history.assignment}, not of {assignment.name};"
            " give each assignment its own --out"
        )
    return assignment


def _recall_inputs(options: argparse.Namespace, last: Inputs) -> Inputs:
    """Fill in the options that were left out from the last run, and return this run's inputs."""
    forgotten = set(options.forget)
    if "gradebook" in forgotten:
        forgotten |= {"column", "scale"}
    values = {"input": str(options.input.absolute())}
    for name in (*REMEMBERED_FILES, "column", "scale"):
        value, earlier = getattr(options, name), getattr(last, name)
        if value is None and earlier is not None and name not in forgotten:
            value = Path(earlier) if name in REMEMBERED_FILES else earlier
            if isinstance(value, Path) and not value.exists():
                raise UsageError(
                    f"the last run used --{name} {value}, which is no longer there;"
                    f" pass --{name} with its new place, or --forget {name}"
                )
            setattr(options, name, value)
            shown = {True: "--scale", False: "--no-scale"}.get(earlier, f"--{name} {value}")
            print(f"Using {shown}, as in the last run.")
        values[name] = str(value.absolute()) if isinstance(value, Path) else value
    if not options.gradebook and (options.column or options.scale is not None):
        raise UsageError("--column and --scale go with --gradebook")
    return msgspec.convert(values, Inputs)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraderFault(
            f"Writing failed: {error}\nThe files in {folder} may be out of date, so import nothing."
            " Fix this, and run the command again."
        ) from None


def _class_list(gradebook: Gradebook | None, roster: Path | None) -> list[Person]:
    return merge(list(gradebook.rows) if gradebook else [], read_roster(roster) if roster else [])


def _scale_factor(gradebook: Gradebook | None, points: float, scale: bool | None) -> float:
    theirs = gradebook and gradebook.max_score
    if not theirs or theirs == points or scale is False:
        return 1
    if scale is None:
        raise UsageError(
            f"the assignment is out of {points:g} and the gradebook's column out of {theirs:g};"
            " pass --scale to convert the scores, or --no-scale to enter them as they are"
        )
    return theirs / points


def _check_match(rows: list[Row], gradebook: Gradebook | None, options: argparse.Namespace) -> None:
    uploaders = {row.person for row in rows if row.work or row.possible_work}
    if gradebook and uploaders.isdisjoint(gradebook.rows):
        raise UsageError(
            f"nobody in {options.input} is in {options.gradebook}: they are from different"
            " courses or assignments, or the download is anonymous"
        )


def _warnings(download: Download, assignment: Assignment, options: argparse.Namespace) -> list[str]:
    warnings = []
    if assignment.manifest.has_hidden_checks and not assignment.hidden_checks_present:
        warnings.append(f"There are no checks in {assignment.hidden}: every score is provisional.")
    if options.unconfined:
        warnings.append("Confinement was not required: each result records whether it held.")
    if download.strays:
        warnings.append(f"Not used, because they are nobody's: {', '.join(download.strays)}.")
    return warnings


def _print_summary(
    rows: list[Row],
    warnings: list[str],
    changes: list[Change],
    out: OutFolder,
    gradebook: Gradebook | None,
) -> None:
    statuses = Counter(row.status for row in rows).most_common()
    print(f"Students: {', '.join(f'{n} {status}' for status, n in statuses)}.")
    files = [GRADES, REPORT]
    if gradebook:
        files.append(GRADEBOOK)
        print(f"The grades go into {gradebook.lms}'s column {gradebook.title!r}.")
    held = sum(row.held for row in rows)
    if held:
        print(f"Held until you decide, and not to be imported: {held}.")
    for warning in warnings:
        print(warning)
    flagged = sorted((row for row in rows if row.flags), key=lambda row: row.settled)
    _print_list("Needs attention", [f"{row.person}: {row.attention}" for row in flagged], REPORT)
    lines = [f"{Person(c.student, c.id)}: {c.before} -> {c.after}. {c.why}" for c in changes]
    _print_list("Changed since the last run", lines, CHANGES)
    _print_list("Earlier files that were moved, not lost", list(map(str, out.kept)), f"{KEPT}/")
    print(f"\nWrote {', '.join(files)} and feedback/ in {out.root}.")


def _print_list(title: str, lines: list[str], whole_list: str) -> None:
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
        choices=[*REMEMBERED_FILES, "column", "scale"],
        help="stop using an option that DIR remembers; may be repeated",
    )
    add_jobs(parser)
    add_scheduler(parser)
    add("--unconfined", action="store_true", help="go on where student code cannot be confined")
    options = parser.parse_args(argv)
    if options.unconfined and options.scheduler:
        parser.error("--unconfined would let student code reach the cluster and its keys")
    if options.out.resolve().is_relative_to(options.input.resolve()):
        parser.error("--out must lie outside INPUT, or the next run would take it for a student")
    return options
