"""Saving what a form decides. If it does more than the form shows, the reviewer sees that first."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from autograder.staff.decisions.kinds import Decision, Override
from autograder.staff.flags import short_code
from autograder.staff.folder.changes import spell_grade
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.resettle import with_decisions
from autograder.staff.grades.settle import Grades
from autograder.staff.outputs.class_files import file_stems
from autograder.staff.review.actions import decide
from autograder.staff.review.forms import Form
from autograder.staff.review.session import Save, Session
from autograder.support.errors import UsageError


class Line(NamedTuple):
    """What a save would do to one student."""

    key: str
    student: str
    now: str
    after: str
    falls: bool
    replaced: list[Decision]
    remarks: list[str]


class Preview(NamedTuple):
    lines: list[Line]
    replaced: list[Decision]  # those that are about no one student
    form: Form
    version: int
    save: Save
    grades: Grades

    @property
    def changed(self) -> int:
        return sum(line.now != line.after for line in self.lines)

    @property
    def token(self) -> str:
        """It changes with all that is shown, so nobody confirms what they have not seen."""
        return short_code(
            [line[:4] for line in self.lines], [each.id for each in self.save.replaced]
        )


def carry_out(form: Form, session: Session, shown: Preview | None = None) -> Preview | None:
    """Save what the form decides, or else return the preview that must be confirmed first.

    `shown` is the last preview, which need not be worked out again. Raises UsageError.
    """
    with session.folder.files.lock:
        session.follow_files()
        if session.problem:
            raise UsageError(f"First correct this: {session.problem}")
        if form.version < session.graded_at:
            raise UsageError("The class has been graded again. Reload the page, and look again.")
        asked = replace(form, confirmed="")
        is_known = shown and (shown.form, shown.version) == (asked, session.version)
        preview = shown if is_known else _try_out(asked, session)
        if preview is None:
            return None
        if _needs_a_look(preview, session) and form.confirmed != preview.token:
            return preview
        session.save(preview.save, preview.grades)
        return None


def _try_out(form: Form, session: Session) -> Preview | None:
    decisions, before = decide(form, session), session.grades
    if not decisions:
        return None
    after = with_decisions(before, decisions)
    if form.action == "upload":  # the preview asks, so the flag need not
        agreeing = _agreeing_to_set_aside(decisions[-1], after)
        decisions, after = decisions + agreeing, with_decisions(after, agreeing)
    ledger = before.roll.ledger
    keys = {key for each in decisions for key in each.replaces if ledger.is_in_force(key)}
    save = Save(decisions, [ledger.by_id[key] for key in sorted(keys)])
    kept = form.subject if form.action in ("keep", "count_both") else ""  # it is only made again
    gone = [each for each in save.replaced if each.id != kept and type(each) is not Decision]
    general = [each for each in gone if each.id not in ledger.students]
    return Preview(_lines(save, gone, session, after), general, form, session.version, save, after)


def _agreeing_to_set_aside(gift: Decision, after: Grades) -> list[Decision]:
    student = after.roll.ledger.students[gift.id]
    assert student and isinstance(gift, Override)
    grade = after.by_person[student]
    ids = tuple(flag.id for flag in grade.open_flags if flag.code == "set-aside")
    signed = Override(gift.student, reason=gift.reason, by=gift.by, at=gift.at)
    return [replace(signed, accept=ids, work=grade.hand_in.id)] if ids else []


def _lines(save: Save, gone: list[Decision], session: Session, after: Grades) -> list[Line]:
    """Return a line for each student who is named, or whose grade changes. Falls come first."""
    before, keys = session.grades, session.keys
    if after.roll.matches is not before.roll.matches:
        keys = {grade.person: stem for grade, stem in file_stems(after).items()}
    old = {session.keys[person]: grade for person, grade in before.by_person.items()}
    replaced: dict[str, list[Decision]] = {}
    for decision in gone:
        if student := before.roll.ledger.students.get(decision.id):
            replaced.setdefault(session.keys[student], []).append(_lost_part(decision, save.made))
    named = {after.roll.ledger.students.get(each.id) for each in save.made}
    made = {each.id for each in save.made}
    lines = []
    for person, grade in after.by_person.items():
        key = keys[person]
        was = old.get(key)
        if was is grade and key not in replaced:
            continue
        now, then = _spell(was), _spell(grade)
        is_ruled = any(each.id in made for each in grade.decisions)
        is_for_them = person in named or any(each.id in made for each in grade.shared)
        if now != then or is_for_them or key in replaced or is_ruled:
            falls = was is not None and (was.total or 0) > (grade.total or 0)
            remarks = list(_remarks(was, grade, save.made if is_for_them else ()))
            remarks += _over_waivers(grade, made)
            lines.append(Line(key, str(person), now, then, falls, replaced.get(key, []), remarks))
    return sorted(lines, key=lambda line: (not line.falls, line.now == line.after))


def _lost_part(old: Decision, made: Sequence[Decision]) -> Decision:
    """A save may replace one thing in an override, and make the rest of it again."""
    again = [each.values() for each in made if old.id in each.replaces]
    kept = {key for values in again for key in values if values[key] == old.values().get(key)}
    return old.without(kept) if isinstance(old, Override) and kept < old.values().keys() else old


def _spell(grade: Grade | None) -> str:
    if grade and grade.status == "unmarked":
        return f"{spell_grade(sum(grade.scores.values()), held=False)} so far"
    return spell_grade(grade.total, held=grade.held) if grade else "no grade"


def _remarks(was: Grade | None, grade: Grade, made: Sequence[Decision]) -> Iterator[str]:
    """Yield what the two numbers do not show. `made` has the new decisions, if they are theirs."""
    if grade.is_final and any(isinstance(each, Override) and each.is_part for each in made):
        yield "Their final grade stands over this."
    if was is None:
        return
    match = grade.hand_in.match
    if match.set_aside and was.hand_in.match.work is not match.work:
        names = " and ".join(work.upload.entries[0] for work in match.set_aside)
        yield f"Their own upload, {names}, will not count."
    had, has = was.slip_days.left, grade.slip_days.left
    if had is not None and has is not None and had != has:
        yield f"Slip days left for later work: {had} becomes {has}."
        if has < had and any(map(_gives_points, made)):
            yield "If that lowers a later grade, that one is held for you."
    if not made and any(flag.code == "team-decision" for flag in was.open_flags):
        yield "They may lose what was decided for their earlier team."


def _over_waivers(grade: Grade, made: Collection[str]) -> Iterator[str]:
    """Say why a new waiver does not reach a grade. `made` has the ids of the new decisions."""
    given = {s.question for s in grade.steps if s.kind == "waiver" and s.decision in made}
    fixed = [s.question for s in grade.steps if s.kind == "score" and s.question in given]
    if given and grade.is_final:
        yield "Their final grade stands over this."
    elif fixed:
        yield f"The score that the staff set for {' and '.join(fixed)} stands over this."


def _gives_points(decision: Decision) -> bool:
    return isinstance(decision, Override) and decision.sets_points and decision.days_late is None


def _needs_a_look(preview: Preview, session: Session) -> bool:
    """Only a decision about the one student or answer on the screen is saved at once."""
    form, lines = preview.form, preview.lines
    if len(form.students) > 1 or any(line.remarks for line in lines):
        return True
    if form.action == "mark":
        answers = session.answers(form.question)
        shown = {session.keys[each.person] for each in answers.sharing(answers.grade(form.subject))}
        return any(line.key not in shown and line.now != line.after for line in lines)
    if _replaces_unasked(preview):
        return True
    changed = [line for line in lines if line.now != line.after]
    if form.action in ("rule", "waive", "rubric", "canvas_is_off"):
        return bool(lines)
    return len(changed) > 1 or any(
        form.students and line.key not in form.students for line in changed
    )


def _replaces_unasked(preview: Preview) -> bool:
    """The decision whose own Remove or Keep was pressed does not count, nor does an Undo."""
    others = [each for each in preview.save.replaced if each.id != preview.form.subject]
    return preview.form.action != "undo" and bool(others)
