"""One run over a class, from the download to the files in the output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from autograder.errors import GraderFault, UsageError
from autograder.intake.download import Download, open_download
from autograder.intake.submission import Layout
from autograder.staff.batch.folder import STATE, OutFolder
from autograder.staff.batch.gradebook import Gradebook, read_gradebook
from autograder.staff.batch.grading import Grader, Store
from autograder.staff.batch.history import Change, History, Inputs
from autograder.staff.batch.matching import make_rows
from autograder.staff.batch.outputs import GRADEBOOK, Outputs
from autograder.staff.batch.overrides import (
    by_student,
    compare_with_work,
    read_overrides,
    start_overrides,
)
from autograder.staff.batch.partners import pair_up
from autograder.staff.batch.people import Directory
from autograder.staff.batch.policy import Policy
from autograder.staff.batch.roster import merge, read_roster
from autograder.staff.batch.rows import Row, Work
from autograder.staff.batch.scoring import grades_to_import, settle


class Summary(NamedTuple):
    """What a run found, for the staff to read."""

    layout: Layout
    submissions: int
    graded: int  # in this run; the others had a saved result
    rows: list[Row]
    gradebook: Gradebook | None
    warnings: list[str]
    changes: list[Change]
    kept: list[Path]


def run_batch(grader: Grader, inputs: Inputs, folder: Path, history: History) -> Summary:
    """Grade what has changed, settle every student's grade, and write the files in `folder`."""
    assignment, manifest = grader.assignment, grader.assignment.manifest
    gradebook = None
    if inputs.gradebook:
        gradebook = read_gradebook(inputs.gradebook, assignment, inputs.column)
    elif inputs.column or inputs.scale is not None:
        raise UsageError("--column and --scale go with --gradebook")
    factor = _scale_factor(gradebook, manifest.points, inputs.scale) if gradebook else None
    overrides_path = inputs.overrides or folder / "overrides.toml"
    overrides = []
    if inputs.overrides or overrides_path.exists():
        overrides = read_overrides(overrides_path, assignment)
    preferred = {path for override in overrides for path in override.paths}
    store = Store(folder / STATE / "results")

    with open_download(inputs.input, assignment, preferred) as download:
        # Every mistake in the instructor's files is found here, before the long wait.
        works = [Work(upload) for upload in download.uploads]
        rows = _match_students(works, gradebook, inputs)
        directory = Directory(row.person for row in rows)
        policy = Policy(inputs.policy, directory)
        overrides_by_student = by_student(overrides, directory, overrides_path)
        grader.check_machine()
        with _writing_to(folder):
            start_overrides(overrides_path, assignment)
            history.start(assignment.name, inputs, rows)

        graded = grader.grade_class(download, works, store)
        pair_up(rows, directory, manifest.files)
        graded += grader.grade_pairs(download, works, store)

    warnings = _warnings(download, grader)
    if factor and history.factor not in (None, factor):
        change = f"from {history.factor:g} to {factor:g}"
        warnings.append(f"Every imported grade changes: the scale factor went {change}.")
    with _writing_to(folder):
        decisions = compare_with_work(overrides_by_student, rows, history, overrides_path)
        settle(rows, policy, decisions, manifest, gradebook)
        for row in filter(history.lost_work, rows):
            row.flag("rerun", "An upload counted for them in the last run, but none does now.")
        out = OutFolder(folder, keep_all=history.lost_any_work())
        if gradebook and factor:
            out.write(GRADEBOOK, gradebook.filled(grades_to_import(rows, gradebook, factor)))
        changes = history.compare(rows)
        outputs = Outputs(out, assignment, rows, store)
        outputs.write(warnings, changes)
        if history.changes:
            outputs.write_changes(history.changes)
        out.finish()
        history.finish(rows, factor)
    return Summary(
        download.layout, len(works), graded, rows, gradebook, warnings, changes, out.kept
    )


def _match_students(works: list[Work], gradebook: Gradebook | None, inputs: Inputs) -> list[Row]:
    roster = read_roster(inputs.roster) if inputs.roster else []
    rows = make_rows(works, merge(list(gradebook.rows) if gradebook else [], roster))
    uploaders = {row.person for row in rows if row.work or row.possible_work}
    if gradebook and uploaders.isdisjoint(gradebook.rows):
        raise UsageError(
            f"nobody in {inputs.input} is in {inputs.gradebook}: they are from different"
            " courses or assignments, or the download is anonymous"
        )
    return rows


def _scale_factor(gradebook: Gradebook, points: float, scale: bool | None) -> float:
    theirs = gradebook.max_score
    if not theirs or theirs == points or scale is False:
        return 1
    if scale is None:
        raise UsageError(
            f"the assignment is out of {points:g} and the gradebook's column out of {theirs:g};"
            " pass --scale to convert the scores, or --no-scale to enter them as they are"
        )
    return theirs / points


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
    try:
        yield
    except OSError as error:
        raise GraderFault(
            f"Writing failed: {error}\nThe files in {folder} may be out of date, so import nothing."
            " Fix this, and run the command again."
        ) from None
