"""From the scores of each upload to each student's grade, and which grades are settled."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.manifest import Manifest
from autograder.staff.batch.gradebook import Gradebook
from autograder.staff.batch.overrides import Decision, Override
from autograder.staff.batch.people import Person
from autograder.staff.batch.policy import Lateness, Policy
from autograder.staff.batch.rows import Row, Work

LOW_SHARE = 0.25  # of the points: a score this low is worth a look

_ADVICE = {
    "fault": "The grader itself failed, so there is no grade. Run again to retry.",
    "ambiguous": "There is no grade until you pick one, with `use` in the overrides file.",
}


def settle(
    rows: list[Row],
    policy: Policy,
    decisions: Mapping[Row, Decision],
    manifest: Manifest,
    gradebook: Gradebook | None,
) -> None:
    """Give each row its status, its grade and its flags."""
    for row in rows:
        if row.graded_work:
            _take_scores(row, row.graded_work, manifest.points)
            _describe_partner(row)
        for author in row.authors():
            if gradebook and author.person in gradebook.unsubmitted:
                text = f'Moodle says "{gradebook.unsubmitted[author.person]}" of {author.person}.'
                row.flag("gradebook", f"{text} To count this work, give a `total`.", holds=True)
        override = _override_for(row, decisions)
        lateness = _lateness(row, policy, override)
        row.late, row.days_late = lateness.late, lateness.days
        if row.status != "unconfirmed":
            _apply_scores(row, override, manifest)
            _add_up(row, override, lateness, policy, manifest.points)
    _hold_split_groups(rows)


def grades_to_import(rows: list[Row], gradebook: Gradebook, factor: float) -> dict[Person, float]:
    """Return the settled grades, multiplied by `factor`. Flag those that cannot be imported."""
    grades = {}
    for row in rows:
        if row.person in gradebook.rows and gradebook.exemption(row.person):
            exemption = gradebook.exemption(row.person)
            row.notes.append(f"The gradebook has them as {exemption}, and that is not changed.")
        elif row.total is None:
            continue
        elif row.person not in gradebook.rows:
            row.flag("identity", "Not in the gradebook export.", holds=True)
        elif row.person in gradebook.locked:
            text = "Moodle has locked this grade. Unlock it, and export the worksheet again."
            row.flag("gradebook", text, holds=True)
        elif not row.held:
            grade = grades[row.person] = round(row.total * factor, 2)
            current = gradebook.current(row.person)
            if current not in (None, grade):
                text = f"Importing replaces the gradebook's {current:g} by {grade:g}."
                row.flag("gradebook", text)
    return grades


def _take_scores(row: Row, work: Work, points: float) -> None:
    row.scores = work.scores
    row.status = work.submission.hold or ("fault" if work.fault else "graded")
    if row.uses_partner_code and row.scores is None:
        row.flag("partner", f"Waits for the grade of their partner, {row.author.person}.")
        return
    if row.uses_partner_code:
        row.status = "partner"
    else:
        supplied = set(work.submission.missing.values()) - set(row.missing_files().values())
        row.notes += [note for note in work.submission.notes if note not in supplied]
        for problem in work.submission.problems:
            if problem not in supplied:
                row.flag("files", problem)
    if row.status in _ADVICE:
        row.flag("result", _ADVICE[row.status])
    for concern in work.concerns:
        row.flag("result", concern)
    if row.raw is not None and row.raw <= LOW_SHARE * points and not work.concerns:
        row.flag("result", f"The score is very low: {row.raw:g} of {points:g}.")


def _describe_partner(row: Row) -> None:
    partner = row.partner
    if partner is None:
        return
    if row.uses_partner_code:
        row.notes.append(f"Has the grade of their partner, {partner.person}.")
        if row.work and not row.work.submission.partner_text:
            row.flag(
                "partner", f"Uploaded no code and no partner file. {partner.person} names them."
            )
    elif partner.uses_partner_code:
        row.notes.append(f"Their partner, {partner.person}, has this grade too.")
    elif partner.checked_scores == row.checked_scores:
        row.notes.append(f"Worked with {partner.person}.")
    else:
        text = f"Worked with {partner.person}, whose upload scores differently."
        row.flag("partner", f"{text} Each keeps their own score.")


def _override_for(row: Row, decisions: Mapping[Row, Decision]) -> Override:
    """Combine the student's override with that of the partner whose grade they have.

    If it is not clear what the staff want now, the row becomes `unconfirmed`.
    """
    own = decisions.get(row)
    shared = decisions.get(row.author) if row.uses_partner_code else None
    if own and own.override.total is not None:
        shared = None
    nothing = Override(row.name, reason="")
    mine, theirs = (own.override if own else nothing), (shared.override if shared else nothing)
    confirm = f'add the line `work = "{row.work_id}"` to it'

    doubt = ""
    if own and own.work == "changed":
        checked = "has no score" if row.raw is None else f"scores {row.raw:g}"
        doubt = (
            f'The work may have changed since the override ("{mine.reason}"), and now {checked}.'
            f" Remove the override, or {confirm}."
        )
    elif shared and shared.work == "changed":
        doubt = f"Waits until you confirm the override of their partner, {row.author.person}."
    elif theirs.total is not None and mine.scores:
        doubt = "Their override has `scores`, but their partner's has a `total`. Give a `total`."
    if doubt:
        row.status = "unconfirmed"
        row.flag("override", doubt, holds=True)
        return nothing

    if own and own.work == "probably the same":
        text = "The override is from a release that did not record the work."
        row.flag("override", f"{text} The scores have not changed. If it still holds, {confirm}.")
    for path in theirs.paths + mine.paths:
        if row.graded_work and path in row.graded_work.submission.paths:
            row.notes.append(f"The staff picked {path}: {mine.reason or theirs.reason}")
        else:
            text = f"The override's `use` names {path}, which was not used."
            row.flag("override", text, holds=True)
    return Override(
        row.name,
        reason=" / ".join(filter(None, [theirs.reason, mine.reason])),
        total=theirs.total if mine.total is None else mine.total,
        scores=theirs.scores | mine.scores,
        days_late=mine.days_late,
    )


def _lateness(row: Row, policy: Policy, override: Override) -> Lateness:
    if override.days_late is not None:
        row.notes.append(f"The staff set the days late to {override.days_late}: {override.reason}")
        return Lateness(override.days_late > 0, override.days_late or None)
    parts = [Lateness()]
    for author in row.authors():
        assert author.work
        parts.append(policy.lateness(row.person, author.work.upload, author.person))
    return max(parts, key=lambda part: (bool(part.doubt), part.late, part.days or 0))


def _apply_scores(row: Row, override: Override, manifest: Manifest) -> None:
    if not override.scores:
        return
    scores = (row.scores or {}) | override.scores
    if len(scores) < len(manifest.questions):
        row.flag("override", "The override leaves some questions with no score. Give a `total`.")
        return
    _mark_overridden(row, override)
    row.scores = scores


def _add_up(
    row: Row, override: Override, lateness: Lateness, policy: Policy, points: float
) -> None:
    if override.total is not None:
        if row.raw is not None and not lateness.doubt:
            row.penalty = policy.penalty(lateness, row.raw, points)
        row.total = override.total
        _mark_overridden(row, override)
    elif row.raw is not None:
        row.penalty = policy.penalty(lateness, row.raw, points)
        row.total = round(row.raw - row.penalty, 4)
        if lateness.doubt:
            advice = "Give `days_late` in the overrides file."
            row.flag("deadline", f"{lateness.doubt} {advice}", holds=True)
        elif row.penalty > row.raw / 2 and override.days_late is None:
            row.flag("deadline", f"The late penalty takes {row.penalty:g} of {row.raw:g} points.")


def _mark_overridden(row: Row, override: Override) -> None:
    """A person has now looked, so flags become notes. Only a `total` ends a doubt as well."""
    before = "no grade" if row.raw is None else f"{row.raw:g}"
    row.status = "overridden"
    for flag in list(row.flags):
        answered = override.total is not None or not flag.holds
        if answered and flag.kind not in ("group", "override"):
            row.flags.remove(flag)
            row.notes.append(flag.text)
    row.notes.append(f"Overridden, from {before}: {override.reason}")


def _hold_split_groups(rows: list[Row]) -> None:
    """Canvas copies one member's grade to the whole group, so all members must agree."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.canvas_group:
            groups[row.canvas_group].append(row)
    for members in groups.values():
        if len({None if row.held else row.total for row in members}) > 1:
            for row in members:
                text = f"The members of {row.person.group} do not all have the same settled grade,"
                advice = "Give them the same `total`, or enter their grades in Canvas by hand."
                row.flag("group", f"{text} and Canvas would give one to all. {advice}", holds=True)
