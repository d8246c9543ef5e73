"""From what each upload scored to each student's grade: partners, then overrides and lateness."""

from collections.abc import Mapping

from autograder.manifest import Manifest
from autograder.staff.batch.gradebook import Gradebook
from autograder.staff.batch.overrides import Override
from autograder.staff.batch.partners import pair_up
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.policy import Lateness, Policy
from autograder.staff.batch.rows import Row

_ADVICE = {
    "fault": "The grader itself failed, so there is no grade. A rerun tries again.",
    "ambiguous": "There is no grade until you pick one, with `use` in the overrides file.",
}


def settle(
    rows: list[Row],
    directory: Directory,
    policy: Policy,
    overrides: Mapping[Person, Override],
    manifest: Manifest,
) -> None:
    for row in rows:
        _take_own_work(row)
    pair_up(rows, directory)
    for row in rows:
        uploader = row.partner or row
        lateness = Lateness()
        if work := row.counted:
            row.scores = work.scores
            lateness = policy.lateness(row.person, work.upload, uploader.person)
        if row.partner:
            _follow(row, row.partner)
        row.late, row.days_late = lateness.late, lateness.days
        override = overrides.get(row.person) or overrides.get(uploader.person)
        if override:
            _apply(override, row, manifest)
            _note_picks(override, row)
        if row.total is None and row.raw is not None:
            row.penalty = policy.penalty(lateness, row.raw, manifest.points)
            row.total = round(row.raw - row.penalty, 4)
            row.attention += filter(None, [lateness.doubt])


def for_gradebook(rows: list[Row], gradebook: Gradebook, factor: float) -> dict[Person, float]:
    """Return the grades to import, noting each that is exempt or replaces another."""
    grades = {}
    for row in rows:
        if row.person not in gradebook.rows:
            if row.total is not None:
                row.attention.append("Not in the gradebook export, so this grade is left out.")
        elif exemption := gradebook.exemption(row.person):
            row.notes.append(f"The gradebook has them as {exemption}, which is left as it is.")
        elif row.total is not None:
            grades[row.person] = grade = round(row.total * factor, 2)
            if (current := gradebook.current(row.person)) not in (None, grade):
                row.attention.append(
                    f"Importing replaces the gradebook's {current:g} by {grade:g}."
                )
    return grades


def _take_own_work(row: Row) -> None:
    if row.work:
        submission = row.work.submission
        row.status = submission.hold or ("fault" if row.work.fault else "graded")
        row.attention += submission.problems
        row.attention += filter(None, [_ADVICE.get(row.status)])
        row.notes += submission.notes


def _follow(row: Row, partner: Row) -> None:
    if row.scores is None:
        assert partner.work
        row.status = partner.work.submission.hold or "fault"
        row.attention.append(f"Waits for the grade of their partner, {partner.person}.")
    else:
        row.status = "partner"
    if row.work and row.work.submission.partner_text:  # they meant to upload no code
        problems = row.work.submission.problems
        row.attention = [message for message in row.attention if message not in problems]


def _apply(override: Override, row: Row, manifest: Manifest) -> None:
    before = "no grade" if row.raw is None else f"{row.raw:g}"
    scores = (row.scores or {}) | override.scores
    if override.total is not None:
        row.total = override.total
    elif not override.scores:
        return
    elif len(scores) == len(manifest.questions):
        row.scores = scores
    else:
        row.attention.append("The override leaves some questions with no score; give a `total`.")
        return
    row.status = "overridden"
    row.notes += [*row.attention, f"Overridden, from {before}: {override.reason}"]
    row.attention = []  # a person has now looked


def _note_picks(override: Override, row: Row) -> None:
    taken = row.counted.submission.paths if row.counted else []
    for path in override.paths:
        if path in taken:
            row.notes.append(f"The instructor picked {path}: {override.reason}")
        else:
            row.attention.append(f"The override's `use` names {path}, which was not used.")
