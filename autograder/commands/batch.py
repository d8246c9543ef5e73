"""Grade a whole class, from the download to a gradebook that is ready to import.

INPUT is a download from Canvas, Moodle or Gradescope, or a folder or zip for each student, zipped
or unpacked. Run the same command again to resume, or to grade only what has changed.

Exit status: 0 when done, 2 for a wrong call, 3 if the grader itself failed on some submission.
"""

import argparse
from collections import Counter
from pathlib import Path

from autograder.arguments import Parser, add_assignment, add_jobs
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.intake import Download, open_download
from autograder.parallel import add_scheduler
from autograder.staff.batch.folder import STATE, OutFolder
from autograder.staff.batch.gradebook import Gradebook, read_gradebook
from autograder.staff.batch.grading import Grader
from autograder.staff.batch.matching import make_rows
from autograder.staff.batch.outputs import GRADEBOOK, GRADES, REPORT, Outputs
from autograder.staff.batch.overrides import by_student, read_overrides, start_overrides
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.policy import Policy
from autograder.staff.batch.roster import merge, read_roster
from autograder.staff.batch.rows import Row, Work
from autograder.staff.batch.scoring import for_gradebook, settle
from autograder.staff.batch.store import Store, fingerprint

MAX_SHOWN = 15


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    assignment = Assignment.load(course, options.assignment)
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
        # Every mistake in the instructor's files is met here, before the long wait.
        works = [Work(upload) for upload in download.uploads]
        rows = make_rows(works, _class_list(gradebook, options.roster))
        _check_match(rows, gradebook, options)
        directory = Directory(row.person for row in rows)
        policy = Policy(options.policy, directory)
        decisions = by_student(overrides, directory, overrides_path)
        grader.check_machine()
        start_overrides(overrides_path, assignment)
        graded = grader.grade_class(download, works, store)

    settle(rows, directory, policy, decisions, manifest)
    out = OutFolder(options.out)
    if gradebook:
        out.write(GRADEBOOK, gradebook.filled(for_gradebook(rows, gradebook, factor)))
    warnings = _warnings(download, assignment, options)
    Outputs(out, assignment, rows, store).write(warnings)
    out.finish()

    print(f"Submissions: {len(works)} from {download.layout}, {graded} graded in this run.")
    if gradebook:
        print(f"The grades go into {gradebook.lms}'s column {gradebook.title!r}.")
    _summarise(rows, warnings, out, [GRADES, REPORT, *[GRADEBOOK] * bool(gradebook)])
    if faults := [row for row in rows if row.status == "fault" and row.work]:
        assert faults[0].counted
        raise GraderFault(
            f"That holds for {len(faults)} of the class, and a rerun tries them again."
            f" For {faults[0].person}:\n{faults[0].counted.fault}"
        )
    return 0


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
    uploaders = {row.person for row in rows if row.work or row.status != "missing"}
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
        warnings.append(f"Nobody's submission, so not used: {', '.join(download.strays)}.")
    return warnings


def _summarise(rows: list[Row], warnings: list[str], out: OutFolder, files: list[str]) -> None:
    statuses = Counter(row.status for row in rows).most_common()
    print(f"Students: {', '.join(f'{n} {status}' for status, n in statuses)}.")
    for warning in warnings:
        print(warning)
    if needy := [row for row in rows if row.attention]:
        print(f"\nNeeds attention ({len(needy)}):")
        for row in needy[:MAX_SHOWN]:
            print(f"  {row.person}: {' '.join(row.attention)}")
        print("  The report lists the rest.\n" if len(needy) > MAX_SHOWN else "")
    for path in out.kept:
        print(f"A file of yours was in the way, and is now {path}.")
    print(f"Wrote {', '.join(files)} and feedback/ in {out.root}.")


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
    add("--roster", type=Path, metavar="CSV", help="names, ids, logins, addresses and sections")
    add("--policy", type=Path, metavar="TOML", help="deadlines, extensions and the late penalty")
    add("--overrides", type=Path, metavar="TOML", help="your scores (default: DIR/overrides.toml)")
    add_jobs(parser)
    add_scheduler(parser)
    add("--unconfined", action="store_true", help="go on where student code cannot be confined")
    options = parser.parse_args(argv)
    if options.unconfined and options.scheduler:
        parser.error("--unconfined would let student code reach the cluster and its keys")
    if options.out.resolve().is_relative_to(options.input.resolve()):
        parser.error("--out must lie outside INPUT, or the next run would take it for a student")
    if not options.gradebook and (options.column or options.scale is not None):
        parser.error("--column and --scale go with --gradebook")
    return options
