"""Which grades go into the file that the LMS imports, and on what scale."""

from collections.abc import Collection, Iterable

from autograder.errors import UsageError
from autograder.staff.grades.grade import Row
from autograder.staff.lms.gradebook import Gradebook
from autograder.staff.roster.people import Person


def scale_factor(gradebook: Gradebook, points: float, scale: bool | None) -> float:
    """Return what converts a total to the points of the gradebook's column."""
    factor, theirs = gradebook.factor(points, scale), gradebook.max_score
    if factor is None:
        raise UsageError(
            f"the assignment is out of {points:g} and the gradebook's column out of {theirs:g};"
            " pass --scale to convert the scores, or --no-scale to enter them as they are"
        )
    return factor


def flag_import(row: Row, gradebook: Gradebook, factor: float, earlier: Collection[float]) -> None:
    """Hold a grade that cannot be imported, and flag one that replaces another.

    `earlier` holds the totals that this folder has given the student before.
    """
    if row.person in gradebook.rows and (exemption := gradebook.exemption(row.person)):
        row.notes.append(f"The gradebook has them as {exemption}, and that is not changed.")
        return
    if row.total is None:
        return
    grade, most = round(row.total * factor, 2), gradebook.max_score
    if row.person not in gradebook.rows:
        if not any(flag.kind == "identity" and flag.holds for flag in row.flags):
            row.flag("identity", "Not in the gradebook export.", holds=True)
    elif row.person in gradebook.locked:
        advice = "Unlock it, and export the worksheet again."
        row.flag("gradebook", "Moodle has locked this grade.", holds=True, advice=advice)
    elif gradebook.lms == "Moodle" and most and grade > most:
        text = f"Moodle would skip {grade:g}, which is above its maximum of {most:g}."
        row.flag("gradebook", text, holds=True, advice="Give a `total`, or raise the maximum.")
    elif not row.held and (current := gradebook.current(row.person)) not in (None, grade):
        text = f"Importing replaces the gradebook's {current:g} by {grade:g}."
        is_ours = current in [round(total * factor, 2) for total in earlier]
        if is_ours and any(decision.values() for decision in row.decisions):
            row.notes.append(text)  # which is what the staff asked for
        else:
            row.flag("gradebook", text)


def grades_to_import(rows: Iterable[Row], factor: float) -> dict[Person, float]:
    """Return the settled grades, multiplied by `factor`."""
    totals = {row.person: row.total for row in rows if not row.held}
    return {who: round(total * factor, 2) for who, total in totals.items() if total is not None}
