"""A settled grade falls only through new work, a decision about the student or a new late policy.

To tell, the grade is added up again with each earlier step that none of those has touched. If that
gives more, something else has lowered it, such as a changed check, roster or version.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from autograder.model.manifest import Manifest
from autograder.model.points import round_points, show_points
from autograder.staff.decisions.kinds import Override
from autograder.staff.flags import Flag, short_code
from autograder.staff.grades import lost_time
from autograder.staff.grades.grade import Fall, Grade
from autograder.staff.grades.keeping import has_improved, to_keep
from autograder.staff.grades.lateness import penalty_step, penalty_with
from autograder.staff.grades.memory import Settled
from autograder.staff.grades.overrides import is_given_up, team_decision
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import (
    LATE,
    OF_CHECKS,
    OF_SCORES,
    TOP_UP,
    Kind,
    Slot,
    Step,
    Steps,
    add_up,
    fit,
)
from autograder.staff.intake.works import code_id
from autograder.staff.policy.deadlines import Lateness
from autograder.staff.policy.slip_days import Balance

_CAUSES: dict[Kind, str] = {
    "checks": "The checks give less, or other files are graded.",
    "refund": "Points for a mistake are no longer given back.",
    "waiver": "A waiver gives less, because the checks have changed.",
    "mark": "The manifest's rubric gives less.",
}
_OTHER_CAUSE = "A decision no longer counts for them in the same way."

_COME_FIRST = ("old-time", "old-download", "gone-work", "team-decision")  # then we look for a fall


def with_fall(grade: Grade, before: Balance, roll: Roll) -> Grade:
    """Hold the grade if it has fallen for no reason that the staff have agreed to."""
    earlier, manifest = last_settled(grade, roll), roll.facts.manifest
    if earlier is None or grade.total is None or grade.exemption or _is_not_known(grade):
        return grade
    now = as_settled(grade, roll)
    steps_now, steps_then = _by_slot(now.steps), _by_slot(earlier.steps)
    if LATE in steps_then and _has_new_work(earlier, now):
        doubts = lost_time.doubts_about_new_work(steps_then[LATE], steps_now[LATE], now.work)
        grade = grade.flagged(doubts)
    standing = [
        _at_todays_rate(step, roll)
        for step in _for_the_same_work(earlier, now)
        if _still_stands(step, _successor(step, steps_now), roll)
        and not is_given_up(step.decision, grade.accepted)
    ]
    is_untouched = len(standing) == len(earlier.steps) and _has_same_facts(earlier, now)
    together: Collection[str] = OF_CHECKS
    weights = {}
    if standing and _is_reweighted(earlier, manifest):
        standing, together = _with_ceiling(standing, earlier, manifest), OF_SCORES
        weights = {q: most * _scale(earlier, manifest) for q, most in earlier.out_of.items()}
        is_untouched = False
    steps_now[LATE] = penalty_with((steps_now | _by_slot(standing)).values(), grade, before, roll)
    if earlier.code == now.code:
        standing = _without_gains(standing, steps_now, together, manifest)
    steps = steps_now | _by_slot(standing)
    higher = max(_total(steps, manifest), earlier.total if is_untouched else 0, grade.total or 0)
    if higher == grade.total and not lost_time.takes_slip_days(steps[LATE], steps_now[LATE]):
        return grade

    changed = [step for step in standing if _worth(step) != _worth(steps_now.get(step.slot))]
    flag = _flag(earlier, higher, now, changed)
    keys = to_keep(higher, steps, steps_now, weights, manifest)
    days_late = steps[LATE].timing.days_late
    lateness = Lateness(bool(days_late), days_late or None)
    fall = Fall(flag, higher, list(steps.values()), lateness, keys)
    return replace(grade.flagged([flag]), fall=fall)


def kept_by_others(grade: Grade, roll: Roll) -> Iterator[Flag]:
    """One who joins a pair or a team had no grade to fall from, but has the same work."""
    hand_in = grade.hand_in
    givers = [*hand_in.teammates, *([hand_in.partner] if hand_in.uses_partner_code else [])]
    if not givers or grade.fall or grade.total is None or grade.exemption:
        return
    overrides = [each for each in grade.decisions if isinstance(each, Override)]
    if any(each.answers_a_fall or each.keeps_scores for each in overrides):
        return
    for giver in givers:
        for each in roll.ledger.about(Override, giver):
            is_kept = each.answers_a_fall and each.keeps_scores_of(roll.facts.manifest)
            if is_kept and each.work == hand_in.id:
                yield team_decision(each.id, f"{giver} keeps a higher score for the same work.")


def last_settled(grade: Grade, roll: Roll) -> Settled | None:
    """Return the grade to compare with. To take back the answer to a fall opens it again."""
    before = roll.before.get(grade.person)
    earlier = before.settled if before else None
    while earlier and earlier.before_fall:
        own = [each for each in roll.ledger.about(Override, grade.person) if each.answers_a_fall]
        made_again = {key for each in own for key in each.replaces}
        if all(key in made_again or roll.ledger.is_in_force(key) for key in earlier.answers):
            break
        earlier = earlier.before_fall
    return earlier


def as_settled(grade: Grade, roll: Roll) -> Settled:
    """Return the grade as it is remembered."""
    assert grade.total is not None
    code, choices = code_id(grade.hand_in.code), []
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
        code,
        short_code(code, [answer.id for answer in grade.answers.values()]),
        grade.sources,
        short_code(sorted(choices)) if choices else "",
        roll.facts.manifest.best_scores,
        roll.facts.manifest.points,
    )


def _is_not_known(grade: Grade) -> bool:
    """While the work, its time or its team is in doubt, nobody can say what has fallen."""
    is_time_unknown = bool(grade.lateness.doubt) or grade.slip_days.spent is None
    return any(is_time_unknown or flag.code in _COME_FIRST for flag in grade.holds)


def _for_the_same_work(earlier: Settled, now: Settled) -> Sequence[Step]:
    """Return the earlier steps that no new work has touched."""
    if not _has_new_work(earlier, now):
        return earlier.steps
    if earlier.code == now.code:
        return [step for step in earlier.steps if step.kind in ("checks", "refund", "waiver")]
    return []


def _is_reweighted(earlier: Settled, manifest: Manifest) -> bool:
    """Tell whether the questions, or the points that they are worth, have changed."""
    if earlier.out_of:
        return earlier.out_of != manifest.best_scores
    return not fit(add_up(earlier.steps, manifest).scores, manifest)


def _scale(earlier: Settled, manifest: Manifest) -> float:
    """If the whole assignment is worth less now, the same share of it is the same grade."""
    return manifest.points / earlier.maximum if manifest.points < earlier.maximum else 1


def _with_ceiling(standing: list[Step], earlier: Settled, manifest: Manifest) -> list[Step]:
    """Old scores and new ones are in other units, so no mix of them may exceed the old sum."""
    steps, earned = _by_slot(standing), add_up(earlier.steps, manifest).earned
    most = earned * _scale(earlier, manifest)
    steps[TOP_UP] = structs.replace(steps.get(TOP_UP, Step("top-up", 0)), up_to=most)
    return list(steps.values())


def _successor(step: Step, now: Steps) -> Step | None:
    """Of two rulings that agree, either may be the one that gives the points back."""
    if step.kind != "refund" or step.slot in now:
        return now.get(step.slot)
    refunds = (each for each in now.values() if each.kind == "refund")
    return next((each for each in refunds if each.shares_a_mistake(step)), None)


def _still_stands(step: Step, new: Step | None, roll: Roll) -> bool:
    """Tell whether no decision or new policy has rightly changed an earlier step."""
    if step.decision and not all(map(roll.ledger.is_in_force, (step.decision, *step.others))):
        return False
    if new and step.kind == "late":
        return not lost_time.may_grow(step, new)
    return new is None or (step.grounds in ("", new.grounds) and step.decision == new.decision)


def _at_todays_rate(step: Step, roll: Roll) -> Step:
    """What a late day costs is always the policy's to say."""
    if step.kind != "late":
        return step
    return penalty_step(roll.facts.rules.file.penalty, step.days, step.timing)


def _without_gains(
    standing: list[Step], now: Steps, together: Collection[str], manifest: Manifest
) -> list[Step]:
    """Leave out the earlier steps that were worse, so that a gain in one part hides no fall.

    The kinds of step in `together` count as one part.
    """
    changed = [step for step in standing if step != now.get(step.slot)]
    others = [s for s in changed if s.kind not in together and not has_improved(s, now)]
    lost = others + [step for step in changed if step.kind in together]
    if others == lost:
        return lost
    return max(others, lost, key=lambda steps: _total({**now, **_by_slot(steps)}, manifest))


def _flag(earlier: Settled, higher: float, now: Settled, changed: list[Step]) -> Flag:
    text = f"The grade has fallen from {show_points(higher)} to {show_points(now.total)}."
    if higher == now.total:
        text = "The work takes more slip days than it did."
    elif higher != earlier.total:  # it has changed in other ways too
        text = f"A part of the grade has fallen. It would be {show_points(higher)} without that."
    steps = _by_slot(now.steps)
    causes = dict.fromkeys(_cause(step, steps[LATE], earlier, now) for step in changed)
    # Only what fell is in the flag's id, so a later gift does not undo the staff's answer.
    fell = [f"{s.slot} {_worth(s)} {_worth(steps.get(s.slot))}" for s in changed]
    subject = short_code(earlier.answers, sorted(fell) or f"{higher:g}")
    advice = "For all such grades, run `review` with --keep-higher or --confirm-lower."
    return Flag("fall", " ".join([text, *(causes or [_OTHER_CAUSE])]), subject, advice)


def _cause(step: Step, late: Step, earlier: Settled, now: Settled) -> str:
    if step.kind == "late":
        return lost_time.cause(step, late)
    if step.kind in OF_SCORES and earlier.out_of not in ({}, now.out_of):
        return "The questions are worth other points now."
    return _CAUSES.get(step.kind, _OTHER_CAUSE)


def _worth(step: Step | None) -> tuple[float, int]:
    """Return a step's points, and for the penalty the days late too."""
    return (float(step.points), step.timing.days_late) if step else (0.0, 0)


def _total(steps: Steps, manifest: Manifest) -> float:
    return round_points(add_up(steps.values(), manifest).total or 0)


def _by_slot(steps: Iterable[Step]) -> dict[Slot, Step]:
    return {step.slot: step for step in steps}


def _has_new_work(earlier: Settled, now: Settled) -> bool:
    """Another team's upload is no new work. Nor are the same files again, or older ones."""
    if earlier.sources is None:
        has_new_choice = bool(now.choices) and earlier.decisions != now.decisions
        return bool(earlier.work) and (earlier.work != now.work or has_new_choice)
    if earlier.choices != now.choices:
        return True
    if earlier.content == now.content:  # a new partner file, for one, is no work
        return False
    by_label = {source.label: source for source in earlier.sources}
    known = {source.digest for source in earlier.sources}
    for source in now.sources or ():
        old = by_label.get(source.label)
        if old is None:
            is_first_own = source.is_own and not any(each.is_own for each in earlier.sources)
            is_new = is_first_own or not earlier.sources
        else:
            is_new = not source.is_older_than(old)
        if is_new and source.digest not in known:
            return True
    return False


def _has_same_facts(earlier: Settled, now: Settled) -> bool:
    """If so, only the program itself can have changed the grade."""
    return (earlier.work, earlier.decisions, earlier.rules) == (now.work, now.decisions, now.rules)
