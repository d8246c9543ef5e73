"""What the overrides in force say about one student, once they are put together."""

from collections.abc import Sequence

from msgspec.structs import replace

from autograder.staff.decisions.kinds import Decision, Decisions, Override, in_conflict, listed
from autograder.staff.decisions.typed import FirstUses
from autograder.staff.grades.grade import Row

_NOTHING = Override("")


def override_for(row: Row, decisions: Decisions, first_uses: FirstUses) -> Override:
    """Combine the student's overrides with those of the partner whose grade they have.

    If it is not clear what the staff want now, the row becomes `unconfirmed`.
    """
    own, stale = _sorted_out(row, decisions, first_uses)
    row.accepted = {text for each in own for text in each.accepted}
    mine, theirs = _combined(own), _NOTHING
    flags_before = len(row.flags)
    confirm = f'put the line `work = "{row.work_id}"` in it'
    checked = "has no score" if row.raw is None else f"scores {row.raw:g}"
    for override in stale:
        text = f'The work may have changed since the override ("{override.reason}")'
        advice = f"Remove the override, or {confirm}."
        text = f"{text}, and now {checked}."
        row.flag("override", text, holds=True, advice=advice, about=[override])
    flag_conflict(row, "Overrides of this grade", in_conflict(own))
    if row.uses_partner_code and mine.total is None:
        theirs = _shared_by_partner(row, own, decisions, first_uses)
    if len(row.flags) > flags_before:
        row.status = "unconfirmed"
        return _NOTHING

    for override in own:
        if first_uses.compare(override, row) == "probably the same":
            text = "The override is from a release that did not record the work."
            advice = f"If it still holds, {confirm}."
            text = f"{text} The scores have not changed."
            row.flag("override", text, advice=advice, about=[override])
        _check_picks(row, override)
    row.decisions += own
    row.messages += [override.note for override in own if override.note]
    return _combined([theirs, mine])


def flag_conflict(row: Row, what: str, clashing: Sequence[Decision]) -> None:
    """Hold the grade, if there are decisions that disagree."""
    if clashing:
        who = " and ".join(sorted({each.by or "a typed file" for each in clashing}))
        advice = "Keep one on the review page, or delete the others."
        row.flag(
            "conflict",
            f"{what} disagree. They come from {who}.",
            holds=True,
            advice=advice,
            about=clashing,
        )


def _sorted_out(
    row: Row, decisions: Decisions, first_uses: FirstUses
) -> tuple[list[Override], list[Override]]:
    """Return the overrides that hold, and those that must be confirmed for new work."""
    current, stale = [], []
    for override in decisions.about(Override, row.person):
        subjects = override.values().keys()
        only_says_whose = subjects and subjects <= {"partner", "upload"}
        if only_says_whose or first_uses.compare(override, row) != "changed":
            current.append(override)
        elif subjects or not override.accept:  # an accepted flag simply returns
            stale.append(override)
    return current, stale


def _shared_by_partner(
    row: Row, own: list[Override], decisions: Decisions, first_uses: FirstUses
) -> Override:
    """Return what the overrides of the code's author say about points."""
    current, stale = _sorted_out(row.author, decisions, first_uses)
    theirs = replace(_combined(current), days_late=None)
    with_parts = [each for each in own if each.scores or each.extra is not None]
    if stale or in_conflict(current):
        text = f"Waits until you confirm the override of their partner, {row.author.person}."
        row.flag("override", text, holds=True, about=stale or in_conflict(current))
    elif theirs.total is not None and with_parts:
        text = "Their override changes a part of the grade, but their partner's has a `total`."
        row.flag("override", text, holds=True, advice="Give a `total`.", about=with_parts)
    else:
        row.decisions += [each for each in current if _sets_points(each)]
    return theirs


def _sets_points(override: Override) -> bool:
    return bool(override.scores) or (override.total, override.extra) != (None, None)


def _combined(overrides: list[Override]) -> Override:
    """Return one override with the numbers of all. A later one wins."""
    combined = _NOTHING
    for each in overrides:
        numbers = {key: getattr(each, key) for key in ("total", "extra", "days_late")}
        numbers = {key: number for key, number in numbers.items() if number is not None}
        if numbers or each.scores:
            reason = " / ".join(filter(None, [combined.reason, each.reason]))
            scores = combined.scores | each.scores
            combined = replace(combined, scores=scores, reason=reason, **numbers)
    return combined


def _check_picks(row: Row, override: Override) -> None:
    works = filter(None, [row.work, row.graded_work])
    used = [path for work in works for path in work.submission.paths]
    for path in listed(override.use):
        if path in used:
            row.notes.append(f"The staff picked {path}: {override.reason}")
        else:
            text = f"The override's `use` names {path}, which was not used."
            advice = "Correct it. If it is right, run `batch` again to grade that file."
            row.flag("override", text, holds=True, advice=advice, about=[override])
