"""What each form on the page decides.

A new decision replaces only those that settle the same thing, and that its tab had shown. One that
came from elsewhere meanwhile stays in force, and is shown as a conflict if it disagrees.
"""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from autograder.judge.job import HIDDEN_SUFFIX
from autograder.model.points import show_points
from autograder.staff.decisions.kinds import (
    NOBODY,
    CanvasSetting,
    D,
    Decision,
    Mark,
    MistakeRuling,
    Override,
    RubricChange,
    Waiver,
    in_conflict,
)
from autograder.staff.decisions.typed import UNKNOWN_WORK
from autograder.staff.flags import TOPICS, Effect, Flag
from autograder.staff.grades.calculation import rulings_on
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.importing import no_grade
from autograder.staff.grades.overrides import is_for_this_work
from autograder.staff.grades.waivers import rule_of, waivers_in, waivers_of_rule
from autograder.staff.review.forms import Form
from autograder.staff.review.session import Session
from autograder.staff.roster.people import Directory, Person, words
from autograder.support.errors import UsageError, choose
from autograder.support.files import describe_mistake

_SHARED = ("total", "scores", "extra", "days_late")
_KEPT = ("keep", "keep_mistakes", "keep_rules", "keep_items", "keep_points", "keep_out_of")


def decide(form: Form, session: Session) -> list[Decision]:
    """Return the decisions that a form makes. Raises UsageError, with a message for the page."""
    decisions: list[Decision] = getattr(_Decider(form, session), form.action)()
    return decisions


class _Decider:
    """It has a method for each action."""

    def __init__(self, form: Form, session: Session) -> None:
        self._form, self._session, self._roll = form, session, session.grades.roll
        self._ledger = self._roll.ledger
        self._grades = [session.grade(key) for key in dict.fromkeys(form.students)]
        self._signature = {"by": session.reviewer, "at": datetime.now().astimezone()}

    def grade(self) -> list[Decision]:
        """Set scores, the days late or the total, add extra credit, or only write a note."""
        form = self._form
        if not (form.numbers or form.scores or form.note):
            raise UsageError("Give a number, or a note.")
        reason = "" if form.numbers or form.scores else "A note"
        keys: dict[str, Any] = {"scores": form.scores, **form.numbers}
        return [each for grade in self._grades for each in self._override(grade, reason, **keys)]

    def accept(self) -> list[Decision]:
        """Accept one flag, or with none named, those that can safely be accepted unread."""
        accepted: dict[Grade, dict[str, None]] = {}
        named = set(self._grades)
        for grade in self._grades:
            flags = [flag for flag in grade.open_flags if self._is_meant(flag, grade)]
            for flag in flags:
                # Two who may be partners have the same flag.
                others = [
                    self._session.grades.by_person[p] for p in grade.hand_in.possible_partners
                ]
                for each in [grade, *(other for other in others if flag in other.flags)]:
                    accepted.setdefault(each, {})[flag.id] = None
            if flags and flags == grade.open_flags and _has_nothing_coming(grade):
                accepted[grade][no_grade(grade).id] = None  # the button said so
        decisions = []
        for grade, ids in accepted.items():
            note = self._form.note if grade in named else ""
            reason = "Seen, and the grade stands"
            decisions += self._override(grade, reason, accept=list(ids), note=note)
        return decisions

    def keep_higher(self) -> list[Decision]:
        """Give back what each grade that fell has lost."""
        decisions = []
        for grade in self._grades:
            if grade.fall and grade.fall.flag in grade.open_flags:
                keys = {"accept": grade.fall.flag.id, **grade.fall.to_keep}
                reason = f"The higher grade, {show_points(grade.fall.higher)}, is kept"
                decisions += self._override(grade, reason, is_personal=True, **keys)
        return decisions

    def confirm_lower(self) -> list[Decision]:
        decisions = []
        for grade in self._grades:
            if grade.fall and grade.fall.flag in grade.open_flags:
                decisions += self._override(
                    grade, "The lower grade is right", accept=grade.fall.flag.id
                )
        return decisions

    def take_over(self) -> list[Decision]:
        """Give a student what was decided for a team that is not quite theirs."""
        grade = self._grades[0]
        flag = next((each for each in grade.open_flags if each.id == self._form.subject), None)
        old = self._ledger.by_id.get(flag.subject) if flag else None
        if not isinstance(old, Override):
            raise UsageError("Someone else has changed that decision meanwhile.")
        # The time that a teammate has kept was their own.
        keys = {key: getattr(old, key) for key in (_KEPT if old.answers_a_fall else _SHARED)}
        keys |= {"accept": self._form.subject, "note": self._form.note or old.note}
        return self._override(grade, old.reason, is_personal=True, **keys)

    def excuse(self) -> list[Decision]:
        """Say that a student needs no grade for this assignment."""
        return self._override(self._grades[0], "The gradebook has them as excused", excused=True)

    def canvas_is_off(self) -> list[Decision]:
        return [self._make(CanvasSetting, "Seen in Canvas's settings", late_policy="off", note="")]

    def pick(self) -> list[Decision]:
        grade = self._grades[0]
        readings = dict(enumerate(grade.hand_in.own.work.readings if grade.hand_in.own else []))
        reading = readings.get(int(self._form.choice or -1))
        if reading is None:
            raise UsageError("Pick one of the copies.")
        return self._override(grade, "Picked on the review page", use=reading.picks)

    def partner(self) -> list[Decision]:
        grade = self._grades[0]
        if self._form.choice == NOBODY:
            return self._override(grade, "They have no partner", partner=NOBODY)
        other = self._chosen_student(self._roll.names.directory)
        if other is grade:
            raise UsageError("A student cannot be their own partner.")
        name = self._roll.name_for(other.person)
        *kept, new = self._override(grade, "The partner is confirmed", partner=name)
        return kept + self._replacing(new, self._ledger.about(Override, other.person))

    def upload(self) -> list[Decision]:
        """Say whose an upload is. The preview shows if it takes the place of their own."""
        listed = Directory(p for p, match in self._roll.matches.items() if match.is_listed)
        owner, entry = self._chosen_student(listed), self._form.subject
        decisions = self._override(owner, "The upload is theirs", upload=entry)
        for key, student in self._ledger.students.items():
            other = self._ledger.by_id[key]
            is_rival = (
                isinstance(other, Override)
                and other.upload == entry
                and student is not owner.person
            )
            if is_rival and self._ledger.is_in_force(key):
                decisions[-1:] = self._replacing(decisions[-1], [other])
        return decisions

    def rule(self) -> list[Decision]:
        form = self._form
        reason = "" if form.numbers else "A note"
        new = self._make(MistakeRuling, reason, mistake=form.subject, **form.numbers)
        return self._replacing(new, rulings_on(form.subject, self._roll))

    def waive(self) -> list[Decision]:
        """Give everyone the points of a rule, or of its hidden check alone."""
        form, rule = self._form, choose("check", self._form.subject, self._session.manifest.rules)
        check = rule + HIDDEN_SUFFIX * (form.choice == "hidden")
        new = self._make(Waiver, check=check, with_blocked="blocked" in form.items)
        return self._replacing(new, self._waivers_beside(new))

    def mark(self) -> list[Decision]:
        """Mark an answer. With nothing ticked it has no mark, which is not a mark of 0."""
        form = self._form
        answers = self._session.answers(form.question)
        grade, question = answers.grade(form.subject), answers.question.name
        current, stale = map(self._seen, answers.marks(grade))
        replaces = _lineage(current + stale)
        if not (form.items or form.numbers or form.choice):
            if form.note:
                raise UsageError("To save the note, tick an item, or “No points”.")
            return [self._make(Decision, replaces=replaces)] if replaces else []
        notes = list(dict.fromkeys(mark.note for mark in current if mark.note))
        note = "\n".join(notes) if len(notes) > 1 and form.note in notes else form.note
        answer = grade.answers[question]
        keys = {"items": form.items, "work": answer.id, "replaces": replaces, **form.numbers}
        sharing = [each.person for each in answers.sharing(grade)]
        keys["others"] = self._names(each for each in sharing if each is not answer.author)
        student = self._roll.name_for(answer.author)
        return [self._make(Mark, student=student, question=question, note=note, **keys)]

    def rubric(self) -> list[Decision]:
        """Change an item of the rubric, or add one."""
        form = self._form
        if not form.text or "points" not in form.numbers:
            raise UsageError("An item needs its text and its points.")
        most = self._session.answers(form.question).question.best_score
        if abs(form.numbers["points"]) > most:
            raise UsageError(f"The whole question is worth only {show_points(most)} points.")
        code = hashlib.sha256(form.text.encode()).hexdigest()[:4]
        item = form.subject or "_".join([*words(form.text)[:3], code])
        keys = {"question": form.question, "item": item, "text": form.text, **form.numbers}
        new = self._make(RubricChange, **keys)
        return self._replacing(new, self._ledger.about(RubricChange, new.question))

    def keep(self) -> list[Decision]:
        """Make a decision again: for the work as it is now, in place of those that disagree."""
        old, new = self._named_decision(), self._confirmed()
        if isinstance(new, MistakeRuling):
            ids = [
                key for key, each in self._roll.facts.mistakes.items() if new.mistake in each.names
            ]
            return self._replacing(
                new, [each for key in ids for each in rulings_on(key, self._roll)]
            )
        if isinstance(new, Waiver):
            return self._replacing(new, self._waivers_beside(new))
        if isinstance(new, RubricChange):
            return self._replacing(new, self._ledger.about(RubricChange, new.question))
        grade = self._grade_of(old)
        if isinstance(new, Mark):
            current, stale = self._session.answers(new.question).marks(grade)
            return self._replacing(new, current + stale)
        assert isinstance(new, Override)
        others = self._ledger.about(Override, grade.person)
        disputed = self._disputed_with(old, grade)
        others += [
            each
            for each in self._bearing_on(grade)
            if (each.shared and new.shared) or each.id in disputed
        ]
        rivals = {e.id: e for e in others if in_conflict([old, e], self._roll.facts.typed_here)}
        return self._replacing(new, list(rivals.values()), in_place_of_points=True)

    def count_both(self) -> list[Decision]:
        """Say that a decision goes with those that it seemed to repeat."""
        old, new = self._named_decision(), self._confirmed()
        assert isinstance(new, Override)
        return [replace(new, after=self._goes_with(new, self._grade_of(old), but=old))]

    def remove(self) -> list[Decision]:
        return [self._make(Decision, replaces=_lineage([self._named_decision()]), note="")]

    def undo(self) -> list[Decision]:
        """Remove what one save made, and make again what it replaced."""
        save = self._session.saves.get(int(self._form.subject))
        if not save or not all(self._ledger.is_in_force(each.id) for each in save.made):
            raise UsageError("That has been changed since, so it cannot be undone.")
        removal = self._make(Decision, replaces=[each.id for each in save.made])
        return [*(self._again(each, beside=save.replaced) for each in save.replaced), removal]

    def _is_meant(self, flag: Flag, grade: Grade) -> bool:
        """For a whole list, a doubt is accepted only if the list was filtered by its kind."""
        form = self._form
        if form.subject or not flag.can_be_accepted:
            return flag.can_be_accepted and flag.id == form.subject
        is_chosen = form.choice == TOPICS[flag.topic]
        if flag.effect is Effect.ASK:
            return is_chosen and flag.code != "fall"
        is_harmless = flag.effect is Effect.LOOK and not _has_nothing_coming(grade)
        return is_harmless and (is_chosen or not form.choice)

    def _override(
        self, grade: Grade, usual_reason: str, *, is_personal: bool = False, **keys: Any
    ) -> list[Decision]:
        student, hand_in = self._roll.name_for(grade.person), grade.hand_in
        new = self._make(Override, usual_reason, student=student, work=hand_in.id, **keys)
        is_note = not (new.values() or new.accept)
        if is_personal:
            new = replace(new, shared=False)
        elif hand_in.companions and (new.sets_points or new.days_late is not None or is_note):
            # In a list, each partner gets a decision of their own, and must not get it twice.
            is_list = len(self._grades) > 1
            shared = False if is_list else {"yes": True, "no": False}.get(self._form.shared)
            others = self._names(hand_in.companions) if shared else ()
            new = replace(new, shared=shared, others=others)
        new = replace(new, after=self._goes_with(new, grade))
        if new.shared:
            return self._replacing(new, self._bearing_on(grade))
        # What was decided for the whole team stays in force for the others.
        own = self._ledger.about(Override, grade.person)
        return self._replacing(new, [each for each in own if not new.is_exception_to(each, ())])

    def _make(self, kind: type[D], usual_reason: str = "", /, **keys: Any) -> D:
        """Make a decision, and check it just as one from a file is checked."""
        keys = {"reason": self._form.reason or usual_reason, "note": self._form.note} | keys
        try:
            decision = msgspec.convert(keys | self._signature, kind, strict=False)
            return decision.validated(self._session.manifest)
        except (msgspec.ValidationError, UsageError) as error:
            raise UsageError(f"This cannot be saved: {describe_mistake(error)}.") from None

    def _confirmed(self) -> Decision:
        """Return the named decision, signed anew, and for the work as it is now."""
        old, form = self._named_decision(), self._form
        new = replace(
            self._again(old), reason=form.reason or old.reason, note=form.note or old.note
        )
        if isinstance(new, Mark):
            new = replace(new, work=self._grade_of(old).answers[new.question].id)
        elif isinstance(new, Override):
            new = replace(new, work=self._grade_of(old).hand_in.id)
        overruled = [each.id for each in self._ledger.removals_against(old)]
        return replace(new, replaces=tuple(sorted({*new.replaces, *overruled})), **self._signature)

    def _again(self, old: D, beside: Sequence[Decision] = ()) -> D:
        """Return a decision to take the place of `old`. It agrees with all that `old` did."""
        new = replace(old, replaces=_lineage([old]))
        student = self._ledger.students.get(old.id)
        if not (isinstance(old, Override) and student):
            return new
        grade, typed_here = self._session.grades.by_person[student], self._roll.facts.typed_here
        others = self._bearing_on(grade) + [each for each in beside if isinstance(each, Override)]
        others = [each for each in others if each.id != old.id]
        agreeing = [each for each in others if not in_conflict((old, each), typed_here)]
        after = {each.id for each in agreeing if old.may_repeat(each)}
        is_current = is_for_this_work(old, grade.hand_in, self._roll)
        work = old.work or (grade.hand_in.id if is_current else UNKNOWN_WORK)
        members = old.others or self._names(self._roll.scope.borrowers.get(old.id, ()))
        return replace(new, work=work, others=members, after=tuple(sorted({*old.after, *after})))

    def _replacing(
        self, new: Decision, others: Sequence[Decision], *, in_place_of_points: bool = False
    ) -> list[Decision]:
        """Let `new` replace what the others say on its subjects. The rest of each is made again."""
        decisions: list[Decision] = []
        replaces = set(new.replaces)
        for old in self._seen(others):
            subjects = new.overlap(old)
            if in_place_of_points and isinstance(old, Override) and isinstance(new, Override):
                subjects |= old.repeated_by(new)
                if old.answers_otherwise(new):
                    subjects |= {"accept", *old.values()}
            if not subjects or old.id in new.replaces:
                continue
            replaces.update(_lineage([old]))
            if isinstance(old, Override):
                rest = self._again(old).without(subjects)
                if rest.values() or rest.accept or (rest.note and not new.note):
                    decisions.append(rest)
        return [*decisions, replace(new, replaces=tuple(sorted(replaces)))]

    def _waivers_beside(self, waiver: Waiver) -> list[Waiver]:
        manifest = self._session.manifest
        return waivers_of_rule(rule_of(waiver, manifest), waivers_in(self._ledger, manifest))

    def _names(self, people: Iterable[Person]) -> tuple[str, ...]:
        return tuple(sorted(map(self._roll.name_for, people)))

    def _bearing_on(self, grade: Grade) -> list[Override]:
        people = [grade.person, *grade.hand_in.companions]
        return [each for person in people for each in self._ledger.about(Override, person)]

    def _disputed_with(self, decision: Decision, grade: Grade) -> set[str]:
        """Return the ids of those that a flag shows beside this one, for the student's team."""
        people, grades = [grade.person, *grade.hand_in.companions], self._session.grades.by_person
        flags = [flag for each in people for flag in grades[each].flags if flag.code == "conflict"]
        return {key for flag in flags if decision.id in flag.about for key in flag.about}

    def _goes_with(
        self, new: Override, grade: Grade, but: Decision | None = None
    ) -> tuple[str, ...]:
        """Return the ids of those that the reviewer saw, and that `new` might seem to repeat.

        One for a single student also goes with the shared ones to which it makes an exception.
        """
        ids = []
        for each in self._seen(self._bearing_on(grade)):
            is_exception = new.is_narrower_than(each) and new.overlap(each)
            if (new.may_repeat(each) or is_exception) and each is not but:
                ids.append(each.id)
        return tuple(ids)

    def _seen(self, decisions: Sequence[D]) -> list[D]:
        return [each for each in decisions if self._session.was_seen(each, self._form.version)]

    def _named_decision(self) -> Decision:
        if not self._ledger.is_in_force(self._form.subject):
            raise UsageError("Someone else has changed that decision meanwhile.")
        return self._ledger.by_id[self._form.subject]

    def _grade_of(self, decision: Decision) -> Grade:
        student = self._ledger.students.get(decision.id)
        if student is None:
            raise UsageError("There is no such student any more.")
        return self._session.grades.by_person[student]

    def _chosen_student(self, directory: Directory) -> Grade:
        """Return the student whose button was pressed, or else whose name was typed."""
        if self._form.choice:
            return self._session.grade(self._form.choice)
        return self._session.grades.by_person[
            directory.one(self._form.text, "This cannot be saved")
        ]


def _lineage(decisions: Iterable[Decision]) -> tuple[str, ...]:
    """To replace a decision is to replace those before it, in whatever order they are merged."""
    return tuple(sorted({key for each in decisions for key in (each.id, *each.replaces)}))


def _has_nothing_coming(grade: Grade) -> bool:
    return grade.total is None and grade.status != "unmarked"
