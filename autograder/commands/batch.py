"""Grade a whole class, from the download to a gradebook that is ready to import.

INPUT is a download from Canvas, Moodle, Blackboard, Brightspace, Gradescope or GitHub Classroom,
or a folder or zip for each student. Run the same command again to resume, or to grade only what
has changed. DIR remembers the assignment, the hidden seed and the files that you passed.

Exit status: 0 when done, 2 for a usage error, 3 if the grader itself failed.
"""

import argparse
from collections import Counter
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.batch.grade_uploads import Grader
from autograder.staff.batch.run import run_batch
from autograder.staff.class_seed import for_folder, for_new_class
from autograder.staff.folder.reading import read_record
from autograder.staff.folder.record import REMEMBERED, Inputs, Record
from autograder.staff.folder.result_keys import fingerprint
from autograder.staff.lms.gradebook import Wishes, gradebook_for, read_export
from autograder.staff.outputs.class_files import CHANGES, GRADES
from autograder.staff.outputs.listing import is_routine, urgency
from autograder.staff.outputs.report import REPORT
from autograder.staff.policy.files import read_rules
from autograder.staff.refresh import Summary
from autograder.staff.writer import GRADEBOOK, KEPT
from autograder.support.arguments import Parser, add_assignment, command_line, pasteable
from autograder.support.errors import GraderFault, UsageError
from autograder.support.parallel import add_jobs, add_scheduler

MAX_SHOWN = 15


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    record = read_record(options.out)
    assignment = _load_assignment(course, options, record)
    given = Inputs(options.input, **{name: getattr(options, name) for name in REMEMBERED})
    inputs = given.completed_from(record.inputs, options.forget)
    for name in REMEMBERED:
        value = getattr(inputs, name)
        if value != getattr(given, name):
            shown = {True: "--scale", False: "--no-scale"}.get(value, f"--{name} {value}")
            print(f"Using {shown}, as in the last run.")
    if not record.assignment:
        inputs = _with_the_terms_lists(inputs, assignment)
    if assignment.label != assignment.name and ":" not in (options.assignment or ""):
        print(f"Using the edition {record.edition}, as in the last run.")
    if "seed" in options.forget:
        assignment = for_new_class(assignment, print)
    else:
        assignment = for_folder(assignment, options.out, record, print)
    grader = Grader(
        assignment, fingerprint(assignment), not options.unconfined, options.jobs, options.scheduler
    )
    summary, graded = run_batch(grader, inputs, options.out, forget_teams="teams" in options.forget)
    _print_summary(summary, graded)
    faults = [grade for grade in summary.grades if grade.status == "fault"]
    if faults:
        raise GraderFault(
            f"This happened for {len(faults)} of the students. Run the command again to retry."
            f" For {faults[0].person}:\n{faults[0].outcome.fault}"
        )
    return 0


def _load_assignment(course: Course, options: argparse.Namespace, record: Record) -> Assignment:
    name = options.assignment
    if record.assignment in course.assignment_names():
        name = name or record.assignment
        if name.casefold() == record.assignment.casefold():  # no edition is named
            name += f":{record.edition}"
    assignment = Assignment.load(course, name)
    if record.assignment not in ("", assignment.name):
        raise UsageError(
            f"{options.out} holds the grades of {record.assignment}, not of {assignment.name};"
            " give each assignment its own --out"
        )
    return assignment


def _with_the_terms_lists(inputs: Inputs, assignment: Assignment) -> Inputs:
    """A new folder takes the class lists that its term file names, unless it is given others."""
    rules = read_rules(inputs.policy, assignment.label)
    if rules.term is None:
        return inputs
    entry, export, roster = (
        rules.term.assignments[rules.place],
        rules.term.gradebook,
        rules.term.roster,
    )
    if not inputs.roster and roster and Path(roster).is_file():
        inputs = replace(inputs, roster=Path(roster))
        print(f"Using --roster {roster}, from the term file.")
    if not inputs.gradebook and export and Path(export).is_file():
        with suppress(UsageError):  # the export may have no column for this yet
            column = inputs.column or (str(entry.column) if entry.column else None)
            wishes = Wishes(column, entry.scale if inputs.scale is None else inputs.scale)
            gradebook_for(read_export(Path(export)), assignment, wishes, export)
            inputs = replace(inputs, gradebook=Path(export))
            print(f"Using --gradebook {export}, from the term file.")
    return inputs


def _print_summary(summary: Summary, graded: int) -> None:
    saved, folder, gradebook = (
        summary.folder.saved,
        summary.folder.path,
        summary.folder.facts.gradebook,
    )
    print(f"Submissions: {len(saved.uploads)} from {saved.layout}, {graded} graded in this run.")
    statuses = Counter(grade.status for grade in summary.grades).most_common()
    print(f"Students: {', '.join(f'{n} {status}' for status, n in statuses)}.")
    if any(match.canvas_group for match in summary.grades.roll.matches.values()):
        print("The uploads have the names of groups, so each group shares one grade.")
    files = [GRADES, REPORT]
    if gradebook:
        files.append(GRADEBOOK)
        print(f"The grades go into {gradebook.lms}'s column {gradebook.title!r}.")
    print_news(summary)
    print(f"\nWrote {', '.join(files)} and feedback/ in {folder}.")
    print(f"To read the work, settle flags and mark: {command_line('review')} {pasteable(folder)}")


def print_news(summary: Summary) -> None:
    """Print what a run has found that the staff must know."""
    if held := sum(grade.held for grade in summary.grades):
        print(f"Held until you decide, and not to be imported: {held}.")
    for warning in summary.warnings:
        print(warning)
    flagged = sorted((grade for grade in summary.grades if grade.open_flags), key=urgency)
    lines = [f"{grade.person}: {grade.attention}" for grade in flagged if not is_routine(grade)]
    routine = Counter(grade.open_flags[0].text for grade in flagged if is_routine(grade))
    counts = [f"{text.removesuffix('.')}: {number}." for text, number in routine.items()]
    print_list("Needs attention", counts + lines, REPORT, len(flagged))
    print_list("Changed since the last run", list(map(str, summary.changes)), CHANGES)
    print_list("Earlier files that were moved, not lost", list(map(str, summary.kept)), f"{KEPT}/")


def print_list(title: str, lines: list[str], whole_list: str, count: int = 0) -> None:
    """Print the first few lines, if there are any. `whole_list` names the file with all of them."""
    if lines:
        print(f"\n{title} ({count or len(lines)}):")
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
    add("--policy", type=Path, metavar="TOML", help="deadlines, extensions and the late penalty")
    add("--overrides", type=Path, metavar="TOML", help="your scores (default: DIR/overrides.toml)")
    add(
        "--forget",
        action="append",
        default=[],
        choices=[*REMEMBERED, "teams", "seed"],
        help="stop using an option, the teams or the seed that DIR remembers; may be repeated",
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
