"""A settled grade falls only through new work, a decision about the student or a new late policy.

To tell, the grade is added up again with each earlier step that none of those has touched. If that
gives more, something else has lowered it, such as a changed check, roster or version.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autograder.manifest import Manifest
from autograder.points import round_points, show_points
from autograder.staff.decisions.kinds import Override
from autograder.staff.flags import Flag, short_code
from autograder.staff.grades.grade import Fall, Grade
from autograder.staff.grades.lateness import penalty_step
from autograder.staff.grades.memory import Settled
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import Kind, Step, Timing, add_up
from autograder.staff.intake.works import code_id

_CAUSES: dict[Kind, str] = {
    "checks": "The checks give less, or other files are graded.",
    "refund": "Points for a mistake are no longer given back.",
    "mark": "The manifest's rubric gives less.",
}
_LOSSES = {
    "extension": "An extension of theirs has changed or gone.",
    "section": "A section's deadline no longer counts for them.",
    "excuse": "They are no longer excused from an earlier assignment.",
    "slip days": "Their extra slip days have changed or gone.",
}
_OTHER_CAUSE = "A decision no longer counts for them in the same way."

Slot = tuple[Kind, str, str]


def with_fall(grade: Grade, roll: Roll) -> Grade:
    """Hold the grade if it has fallen for no reason that the staff have agreed to."""
    earlier, manifest = last_settled(grade, roll), roll.facts.manifest
    if earlier is None or grade.total is None or grade.exemption:
        return grade
    now = as_settled(grade, roll)
    steps_now = {_slot(step): step for step in now.steps}
    standing = [
        _at_todays_rate(step, roll)
        for step in _for_the_same_work(earlier, now)
        if _still_stands(step, steps_now.get(_slot(step)), grade, roll)
    ]
    steps = steps_now | {_slot(step): step for step in standing}
    higher = round_points(add_up(steps.values(), manifest).total or 0)
    if len(standing) == len(earlier.steps) and _has_same_facts(earlier, now):
        higher = max(higher, earlier.total)
    if higher <= grade.total:
        return grade

    points_now = {slot: step.points for slot, step in steps_now.items()}
    changed = [step for step in standing if points_now.get(_slot(step)) != step.points]
    causes = dict.fromkeys(_cause(step, steps_now.get(_slot(step))) for step in changed)
    text = f"The grade has fallen from {show_points(higher)} to {show_points(grade.total)}."
    if higher != earlier.total:  # it has changed in other ways too
        text = f"A part of the grade has fallen. It would be {show_points(higher)} without that."
    # Only what fell is in the flag's id, so a later gift does not undo the staff's answer.
    fell = [f"{_slot(s)} {s.points:g} {points_now.get(_slot(s), 0):g}" for s in changed]
    subject = short_code(earlier.answers, sorted(fell) or f"{higher:g}")
    to_keep = _to_keep(grade, list(steps.values()), changed, higher, manifest)
    advice = "For all such grades, run `review` with --keep-higher or --confirm-lower."
    flag = Flag("fall", " ".join([text, *(causes or [_OTHER_CAUSE])]), subject, advice)
    return replace(grade.flagged([flag]), fall=Fall(flag, higher, list(steps.values()), to_keep))


def last_settled(grade: Grade, roll: Roll) -> Settled | None:
    """Return the grade to compare with. To take back the answer to a fall opens it again."""
    before = roll.before.get(grade.person)
    earlier = before.settled if before else None
    while (
        earlier and earlier.before_fall and not all(map(roll.ledger.is_in_force, earlier.answers))
    ):
        earlier = earlier.before_fall
    return earlier


def as_settled(grade: Grade, roll: Roll) -> Settled:
    """Return the grade as it is remembered."""
    assert grade.total is not None
    choices = []
    for person in (grade.person, *grade.hand_in.companions):
        for override in roll.ledger.about(Override, person):
            choices += [
                ascii(each) for each in (override.use, override.partner, override.upload) if each
            ]
    return Settled(
        grade.total,
        grade.steps,
        grade.hand_in.id,
        tuple(sorted(decision.id for decision in grade.decisions if decision.values())),
        roll.facts.rules.id,
        code_id(grade.hand_in.code),
        grade.sources,
        short_code(sorted(choices)) if choices else "",
    )


def _for_the_same_work(earlier: Settled, now: Settled) -> Sequence[Step]:
    """Return the earlier steps that no new work has touched."""
    if not _has_new_work(earlier, now):
        return earlier.steps
    if earlier.code == now.code:
        return [step for step in earlier.steps if step.kind in ("checks", "refund")]
    return []


def _still_stands(step: Step, new: Step | None, grade: Grade, roll: Roll) -> bool:
    """Tell whether no decision or new policy has rightly changed an earlier step."""
    if step.decision and not roll.ledger.is_in_force(step.decision):
        return False
    if new and step.kind == "late":  # a penalty that is not known yet has not grown
        is_known = grade.slip_days.spent is not None and not grade.lateness.doubt
        return is_known and not _may_grow(step.timing, new.timing)
    return new is None or (step.grounds in ("", new.grounds) and step.decision == new.decision)


def _may_grow(old: Timing, new: Timing) -> bool:
    """Tell whether the staff have done something that can put more days under the penalty."""
    if not set(old.allowances) <= set(new.allowances):
        return False  # that may be the reason, whatever else has changed
    if new.said != old.said:
        return True
    if new.days_late > old.days_late:
        return new.deadlines != old.deadlines
    has_fewer = any(now < before for now, before in zip(new.slip_days, old.slip_days, strict=True))
    earlier = dict(old.earlier)
    return has_fewer or any(earlier.get(name, code) != code for name, code in new.earlier)


def _at_todays_rate(step: Step, roll: Roll) -> Step:
    """What a late day costs is always the policy's to say."""
    if step.kind != "late":
        return step
    return penalty_step(roll.facts.rules.file.penalty, step.days, step.timing)


def _cause(old: Step, new: Step | None) -> str:
    if old.kind != "late" or new is None:
        return _CAUSES.get(old.kind, _OTHER_CAUSE)
    for allowance in old.timing.allowances:
        if allowance not in new.timing.allowances:
            return _LOSSES[allowance.kind]
    if new.timing.days_late > old.timing.days_late:
        return "The work counts as later than it did."
    return "An earlier assignment now takes more of their slip days."


def _has_new_work(earlier: Settled, now: Settled) -> bool:
    """The upload of another team is no new work, and neither is one from an older download."""
    if earlier.sources is None:
        has_new_choice = bool(now.choices) and earlier.decisions != now.decisions
        return bool(earlier.work) and (earlier.work != now.work or has_new_choice)
    if earlier.choices != now.choices:
        return True
    by_label = {source.label: source for source in earlier.sources}
    for source in now.sources or ():
        old = by_label.get(source.label)
        if old is None:
            is_new = source.is_own and not any(each.is_own for each in earlier.sources)
        else:
            is_new = source.digest != old.digest or old.is_older_than(source)
            is_new &= not source.is_older_than(old)
        if is_new:
            return True
    return False


def _has_same_facts(earlier: Settled, now: Settled) -> bool:
    """If so, only the program itself can have changed the grade."""
    return (earlier.work, earlier.decisions, earlier.rules) == (now.work, now.decisions, now.rules)


def _slot(step: Step) -> Slot:
    """Return a step's place in the grade. Refunds and extra credit add up, so each has its own."""
    return step.kind, step.question, step.decision if step.kind in ("refund", "extra") else ""


def _to_keep(
    grade: Grade, steps: list[Step], changed: list[Step], higher: float, manifest: Manifest
) -> dict[str, Any]:
    """Undo only what fell, so that later decisions still count. If that fails, set the total."""
    kinds = {step.kind for step in changed}
    by_checks = add_up(
        [s for s in steps if s.kind in ("checks", "refund", "keep")], manifest
    ).scores
    keys: dict[str, Any] = {}
    if kinds & {"checks", "refund"}:
        keys["keep"] = {name: round(score, 4) for name, score in by_checks.items()}
    for step in changed:
        if step.kind == "late":
            days_late = max(each.timing.days_late for each in grade.steps)
            keys["keep_penalty"] = {"days": step.days, "days_late": days_late}
        for item, points in step.items:
            keys.setdefault("keep_items", {})[f"{step.question}.{item}"] = points
    most = {question.name: question.best_score + 0.005 for question in manifest.questions}
    marks = [step for step in changed if step.kind == "mark"]
    scores = by_checks | {step.question: step.points for step in marks}
    fits = all(score <= most.get(name, -1) for name, score in scores.items())
    is_enough = round_points(add_up(steps, manifest).total or 0) == higher
    is_enough &= kinds <= {*_CAUSES, "late"} and all(step.items for step in marks)
    return keys if keys and fits and is_enough else {"total": higher}
