"""Grade a whole class, from the download to a gradebook that is ready to import.

INPUT is a download from Canvas, Moodle, Blackboard, Brightspace, Gradescope or GitHub Classroom,
a folder from `fetch`, or a folder or zip for each student. Run the same command again to resume,
or to grade only what has changed. DIR remembers the assignment, the hidden seed and the files that
you passed.

Exit status: 0 when done, 2 for a usage error, 3 if the grader itself failed.
"""

import argparse
from pathlib import Path

from msgspec.structs import replace

from autograder.model.course import Course
from autograder.staff.batch.defaults import assignment_to_grade, name_in_term, with_the_terms_lists
from autograder.staff.batch.grade_uploads import Cluster, Grader
from autograder.staff.batch.run import run_batch
from autograder.staff.class_seed import for_folder, for_new_class
from autograder.staff.folder.reading import read_record
from autograder.staff.folder.record import REMEMBERED, Inputs
from autograder.staff.folder.result_keys import fingerprint
from autograder.staff.lms.fetched import is_fetched
from autograder.staff.summaries import print_batch
from autograder.support.arguments import Parser, add_assignment
from autograder.support.errors import GraderFault
from autograder.support.parallel import add_jobs, add_scheduler


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    record = read_record(options.out)
    asked = options.assignment
    if not record.assignment:
        asked = name_in_term(course, asked, options.out, options.policy)
    assignment = assignment_to_grade(course, asked, options.out, record)
    given = Inputs(options.input, **{name: getattr(options, name) for name in REMEMBERED})
    last = record.inputs
    if is_fetched(options.input):  # it takes the place of an export
        last = replace(last, gradebook=None, column=None)
    inputs = given.completed_from(last, options.forget)
    for name in REMEMBERED:
        value = getattr(inputs, name)
        if value != getattr(given, name):
            shown = {True: f"--{name}", False: f"--no-{name}"}.get(value, f"--{name} {value}")
            print(f"Using {shown}, as in the last run.")
    if not record.assignment:
        inputs = with_the_terms_lists(inputs, assignment)
    if assignment.label != assignment.name and ":" not in (asked or ""):
        print(f"Using the edition {record.edition}, as in the last run.")
    if "seed" in options.forget:
        assignment = for_new_class(assignment, print)
    else:
        assignment = for_folder(assignment, options.out, record, print)
    cluster = Cluster(options.scheduler, fingerprint(assignment)) if options.scheduler else None
    grader = Grader(assignment, not options.unconfined, options.jobs, cluster)
    summary, graded = run_batch(
        grader, inputs, options.out, forget=options.forget, must_reveal=bool(options.reveal)
    )
    print_batch(summary, graded)
    faults = [grade for grade in summary.grades if grade.status == "fault"]
    if faults:
        raise GraderFault(
            f"This happened for {len(faults)} of the students. Run the command again to retry."
            f" For {faults[0].person}:\n{faults[0].outcome.fault}"
        )
    return 0


def _read_options(argv: list[str]) -> argparse.Namespace:
    parser = Parser(__doc__, "batch")
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help="the class's submissions")
    add("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    add_assignment(parser)
    add(
        "--gradebook",
        type=Path,
        metavar="CSV",
        help="an export of Canvas, Moodle, Blackboard or Brightspace, to fill",
    )
    add("--column", metavar="TITLE", help="the column to fill (default: the assignment's title)")
    add(
        "--scale",
        action=argparse.BooleanOptionalAction,
        help="whether to convert scores to the gradebook's points, where those differ",
    )
    add(
        "--roster", type=Path, metavar="CSV", help="names, ids, logins, addresses, sections, groups"
    )
    add("--times", type=Path, metavar="CSV", help="when each student handed in their work")
    add("--policy", type=Path, metavar="TOML", help="deadlines, extensions and the late penalty")
    add("--overrides", type=Path, metavar="TOML", help="your scores (default: DIR/overrides.toml)")
    add(
        "--reveal",
        action="store_true",
        default=None,
        help="show each hidden case that failed in the feedback, once nobody can hand in any more",
    )
    add(
        "--forget",
        action="append",
        default=[],
        choices=[*REMEMBERED, "teams", "seed", "canvas"],
        help="stop using something that DIR remembers; may be repeated",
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
