"""One run over a class: from the download, or from what a folder kept of it, to the files."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from msgspec.structs import replace

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from autograder.staff.batch.grading import Grader
from autograder.staff.decisions.files import DecisionFiles
from autograder.staff.folder.record import History, Inputs
from autograder.staff.folder.store import Reading, SavedClass, Store, checked_points
from autograder.staff.folder.writer import STATE, OutFolder
from autograder.staff.grades.grade import Row, Work
from autograder.staff.grades.importing import grades_to_import
from autograder.staff.grades.settle import ClassGrades
from autograder.staff.intake.download import Download, open_download
from autograder.staff.intake.submission import Submission
from autograder.staff.lms.gradebook import Gradebook
from autograder.staff.outputs.changes import Change
from autograder.staff.outputs.class_files import GRADEBOOK, Outputs
from autograder.staff.policy.slip_days import record_lateness

MAX_CHOICES = 16  # that are graded for an upload with several copies of its files


class Summary(NamedTuple):
    """What a run found, for the staff to read."""

    assignment: Assignment
    saved: SavedClass
    graded: int  # in this run; the others had a saved result
    rows: list[Row]
    gradebook: Gradebook | None
    warnings: list[str]
    changes: list[Change]
    kept: list[Path]


class GradedClass(NamedTuple):
    """An output folder, opened again."""

    history: History
    saved: SavedClass
    files: DecisionFiles
    grades: ClassGrades


def run_batch(grader: Grader, inputs: Inputs, folder: Path) -> Summary:
    """Grade what has changed, settle every student's grade, and write the files in `folder`."""
    assignment, store = grader.assignment, Store(folder)
    files = DecisionFiles(folder, assignment, inputs.overrides)
    with open_download(inputs.input, assignment) as download:
        # Every mistake in the instructor's files is found here, before the long wait.
        works = [Work(upload) for upload in download.uploads]
        grades = ClassGrades(assignment, inputs, works, files.read(), History(folder))
        grader.check_machine()
        with _writing_to(folder):
            files.start_overrides()
            History(folder).start(assignment, inputs)
            picks = grades.picks(grades.rows)
            for number, work in enumerate(works):
                work.readings = _read(download, number, work.own_picks(picks), store)

    # What the staff may choose later is graded now, so that their choice takes effect at once.
    readings = [reading for work in works for reading in work.readings]
    codes = [reading.code for reading in readings if not reading.submission.hold]
    outcomes, graded = grader.grade_all(codes + grades.joint_code(), store)
    uploads = [work.readings for work in works]
    points, warnings = checked_points(assignment.manifest), _warnings(download, grader)
    with _writing_to(folder):
        store.save_class(SavedClass(download.layout, uploads, outcomes, points, warnings))
        # The review page may have been in use meanwhile, so the decisions are read again.
        opened = _open(assignment, History(folder, has_new_download=True), inputs)
        return _write(opened)._replace(graded=graded)


def refresh(course: Course, folder: Path, policy: Path | None = None) -> Summary:
    """Settle every grade again and rewrite the files. Nothing is graded.

    With `policy`, use that file from now on.
    """
    assignment = _assignment_of(course, History(folder))
    with _writing_to(folder):
        history = History(folder)
        inputs = history.saved_inputs()
        opened = _open(assignment, history, replace(inputs, policy=policy or inputs.policy))
        if policy:
            history.remember(replace(history.inputs, policy=policy), ["policy"])
        return _write(opened)


def open_class(course: Course, folder: Path) -> GradedClass:
    """Open an output folder, and settle every grade in memory."""
    history = History(folder)
    return _open(_assignment_of(course, history), history, history.saved_inputs())


def merge_copy(course: Course, folder: Path, copy: Path) -> int:
    """Add the decisions of a copy of the folder, or of a file from one. Return how many are new."""
    ours = open_class(course, folder)
    if (copy / STATE).is_dir():  # newer work may have been graded here since it was made
        ours.grades.first_uses.adopt(open_class(course, copy).grades.first_uses)
        ours.grades.first_uses.save()
    return ours.files.merge(copy)


def _assignment_of(course: Course, history: History) -> Assignment:
    if not history.assignment:
        raise UsageError(f"{history.out} holds no grades: expected the --out folder of `batch`")
    if not history.path.exists():  # without the run's options, late work would cost nothing
        raise UsageError(
            f"{history.out} has no record of how it was graded; run `batch` on it again with all"
            " its options, such as -A and --policy"
        )
    return Assignment.load(course, f"{history.assignment}:{history.edition}")


def _open(assignment: Assignment, history: History, inputs: Inputs) -> GradedClass:
    saved = Store(history.out).load_class(assignment.manifest)
    files = DecisionFiles(history.out, assignment, inputs.overrides)
    works = [Work(readings[0].submission.upload, readings) for readings in saved.uploads]
    grades = ClassGrades(assignment, inputs, works, files.read(), history)
    grades.outcomes = saved.outcomes
    grades.settle()
    return GradedClass(history, saved, files, grades)


def _write(opened: GradedClass) -> Summary:
    history, saved, _, grades = opened
    rows, gradebook, factor = list(grades.rows.values()), grades.gradebook, grades.factor
    warnings = saved.warnings + grades.warnings()
    if factor and history.factor not in (None, factor):
        change = f"from {history.factor:g} to {factor:g}"
        warnings.append(f"Every imported grade changes: the scale factor went {change}.")
    grades.first_uses.save()
    out = OutFolder(history.out, keep_all=history.lost_any_work(rows))
    if gradebook and factor:
        counted = [row for row in rows if row.person not in grades.excused]
        out.write(GRADEBOOK, gradebook.filled(grades_to_import(counted, factor)))
    changes = history.compare(rows)
    outputs = Outputs(out, grades.assignment, rows, Store(history.out))
    outputs.write(warnings, history.recent_changes())
    if history.changes:
        outputs.write_changes(history.changes)
    out.finish()
    days_late = ((row.person, row.known_days_late) for row in rows)
    record_lateness(history.out, grades.policy.fingerprint, days_late)
    history.finish(rows, factor)
    return Summary(grades.assignment, saved, 0, rows, gradebook, warnings, changes, out.kept)


def _read(download: Download, number: int, picked: list[str], store: Store) -> list[Reading]:
    """Read an upload as it is, with the staff's picks, and with each choice between its copies."""

    def choices(picks: list[str], submission: Submission) -> Iterator[tuple[list[str], Submission]]:
        for path in next(iter(submission.ties.values()), []):
            more = sorted([*picks, path])
            narrowed = download.read(number, more)
            if not narrowed.ties:
                yield more, narrowed
            elif path not in picks:
                yield from choices(more, narrowed)

    as_it_is = download.read(number)
    readings = [store.save_reading(as_it_is, [])]
    for picks, submission in islice(choices([], as_it_is), MAX_CHOICES):
        readings.append(store.save_reading(submission, picks))
    if all(reading.picks != picked for reading in readings):
        readings.append(store.save_reading(download.read(number, picked), picked))
    return readings


def _warnings(download: Download, grader: Grader) -> list[str]:
    assignment, warnings = grader.assignment, []
    if assignment.manifest.has_hidden_checks and not assignment.hidden_checks_present:
        warnings.append(f"There are no checks in {assignment.hidden}: every score is provisional.")
    if not grader.confined:
        warnings.append("--unconfined was given. Each result says if its code ran confined.")
    if download.strays:
        warnings.append(f"Not used, because they are nobody's: {', '.join(download.strays)}.")
    return warnings


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    """Write with no other program at it: the review page and `batch` may run at the same time."""
    try:
        with FileLock(folder / STATE / "outputs.lock"):
            yield
    except OSError as error:
        raise GraderFault(
            f"Writing failed: {error}\nThe files in {folder} may be out of date, so import nothing."
            " Fix this, and run the command again."
        ) from None
