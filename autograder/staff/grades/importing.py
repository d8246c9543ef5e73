"""The last questions before a grade goes into the LMS: would it arrive, and do no harm there?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from autograder.model.points import round_points, show_points
from autograder.staff.decisions.kinds import CanvasSetting
from autograder.staff.flags import Effect, Flag, short_code
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.roll import Roll
from autograder.staff.roster.people import Person

CANVAS_QUESTION = (
    "If the Canvas course has a late policy of its own, Canvas takes that off as well, and no slip"
    " day or excuse stops it."
)


def obstacles(grade: Grade, roll: Roll) -> Iterator[Flag]:
    """Yield the reasons why the LMS would not end up with this grade, or would lose something."""
    gradebook, row = roll.facts.gradebook, roll.targets.get(grade.person)
    number = grade.entered(gradebook.factor) if gradebook else None
    if gradebook is None or number is None or grade.exemption:
        return
    if row is None:
        if not any(flag.topic == "identity" for flag in grade.holds):
            yield Flag("not-in-export", "Not in the gradebook export.")
        return
    lms, most, cell = gradebook.lms, gradebook.max_score, roll.cells[grade.person]
    if lms == "Canvas":
        yield from _second_penalty(grade, roll)
    if row.is_locked:
        advice = "Unlock it, and export the worksheet again."
        yield Flag("locked", "Moodle has locked this grade.", advice=advice)
    elif row.is_locked is None:
        text = "The worksheet's words for whether a grade can be changed are not known here."
        yield Flag("maybe-locked", text, advice="Moodle skips a locked grade.")
    if most and number > most:
        above = f"{show_points(number)}, which is above its maximum of {show_points(most)}"
        if lms == "Moodle":
            advice = "Give a `total`, or raise the maximum."
            yield Flag("over-maximum", f"Moodle would skip {above}.", advice=advice)
        elif lms == "Brightspace":
            advice = "Set the grade item to Can Exceed, or give a `total`."
            yield Flag("capped", f"Brightspace may cut down {above}.", advice=advice)
    before = roll.before.get(grade.person)
    if before and before.was_excused and grade.hand_in.graded is None:
        text = "They handed in nothing, and were excused in an earlier run."
        yield Flag("lost-excuse", text, advice="If they still are, export the gradebook again.")
    if cell.unread:
        text = f'The gradebook has "{cell.unread}" for them, and importing would replace that.'
        advice = "If it means that they are excused, give `excused = true` in an override."
        yield Flag("unread-cell", text, short_code(cell.unread), advice)


def _second_penalty(grade: Grade, roll: Roll) -> Iterator[Flag]:
    """What `fetch` has seen outweighs what the staff have said. They are asked once in a term."""
    fetched, has_late_policy = roll.in_canvas(grade.person), roll.facts.canvas_has_late_policy
    is_marked = any(part.work.upload.marked_late for part in grade.authors)
    if not roll.policy.has_penalty or not (
        grade.late or is_marked or (fetched and fetched.is_late)
    ):
        return
    advice = "Turn it off in the Gradebook's settings."
    if has_late_policy:
        text = "Canvas's own late policy is on, so Canvas would take its penalty off as well."
        yield Flag("canvas-penalty", text, advice=f"{advice} Then run `fetch` and `batch` again.")
    elif has_late_policy is None and not _is_answered(grade, roll):
        advice += (
            ' Then say so once: on the review page, or with `canvas_late_policy = "off"` at the'
            " top of the policy file."
        )
        yield Flag("canvas-policy", CANVAS_QUESTION, advice=advice)


def _is_answered(grade: Grade, roll: Roll) -> bool:
    facts, before = roll.facts, roll.before.get(grade.person)
    said = facts.rules.file.canvas_late_policy or roll.ledger.about(CanvasSetting, None)
    has_gone_out = before is not None and before.exported_work == grade.hand_in.id
    return bool(said or facts.canvas_is_off or has_gone_out)


def with_groups_agreeing(grades: Mapping[Person, Grade]) -> dict[Person, Grade]:
    """Canvas copies one member's grade to the whole group, so all members must agree."""
    totals: dict[str, set[float | None]] = defaultdict(set)
    for grade in grades.values():
        if group := grade.hand_in.match.canvas_group:
            totals[group].add(grade.total if grade.is_imported else None)
    excused = {grade.hand_in.match.canvas_group for grade in grades.values() if grade.exemption}
    checked = dict(grades)
    for person, grade in grades.items():
        if len(totals.get(grade.hand_in.match.canvas_group, ())) > 1 and not grade.exemption:
            text = f"The members of {person.group} do not all have the same settled grade,"
            advice = "Give them the same `total`, or enter their grades in Canvas by hand."
            if grade.hand_in.match.canvas_group in excused:
                advice = "One of them is excused, so enter their grades in Canvas by hand."
            flag = Flag("split-group", f"{text} and Canvas would give one to all.", advice=advice)
            checked[person] = grade.flagged([flag])
    return checked


def replacements(grade: Grade, roll: Roll) -> Iterator[Flag]:
    """Flag a grade that replaces another, unless that was ours and the staff changed it."""
    gradebook, row = roll.facts.gradebook, roll.targets.get(grade.person)
    if not gradebook or not row or not grade.is_imported:
        return
    old, new = roll.cells[grade.person].grade, grade.entered(gradebook.factor)
    if old is None or new is None or old == new:
        return
    before = roll.before.get(grade.person)
    ours = [round_points(total * gradebook.factor) for total in before.totals] if before else []
    if old not in ours or not any(decision.values() for decision in grade.decisions):
        numbers = show_points(old), show_points(new)
        text = "Importing replaces the gradebook's {} by {}.".format(*numbers)
        yield Flag("replaces", text, "-".join(numbers))


def absences(grade: Grade) -> Iterator[Flag]:
    """Whoever has no grade stays under Needs attention, until the staff say that this is right."""
    if grade.total is not None or grade.exemption or grade.open_flags:
        return
    if all(flag.effect is not Effect.NO_GRADE for flag in grade.flags):
        yield no_grade(grade)


def no_grade(grade: Grade) -> Flag:
    """Return the flag of a student who has no grade, and no other flag."""
    if grade.status == "missing":
        return Flag("missing", "Handed in nothing.", advice="For a zero, give `total = 0`.")
    if grade.status == "unmarked":
        return Flag("unmarked", "Not marked yet.")
    return Flag("no-grade", "Has no grade yet.", advice="Give a `total`.")
