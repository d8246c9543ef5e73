"""What each form on the page decides.

A new decision replaces only those that its tab had shown. One that came from elsewhere meanwhile
stays in force, and is shown as a conflict if it disagrees.
"""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import UsageError
from autograder.files import describe_mistake, one_line
from autograder.staff.decisions.kinds import (
    NOBODY,
    Decision,
    Mark,
    MistakeRuling,
    Override,
    RubricChange,
)
from autograder.staff.grades.grade import Row
from autograder.staff.grades.marks import marks_of
from autograder.staff.outputs.listing import FLAG_LABELS
from autograder.staff.review.answers import Answers
from autograder.staff.review.session import Session
from autograder.staff.roster.people import Directory, words

D = TypeVar("D", bound=Decision)

Action = Literal[
    "grade", "accept", "pick", "partner", "upload", "rule", "mark", "rubric", "keep", "remove",
    "undo",
]  # fmt: skip

# These come along when text is pasted, and a file would not give them back as they were.
_ODD_SPACES = re.compile(r"[\0-\x08\x0b-\x1f\x7f\xa0]")


class Form(Struct):
    """The fields of any form. A field that was left empty is not sent."""

    action: Action
    version: int  # of the class as the tab showed it
    students: list[str] = []
    subject: str = ""  # a flag, a mistake, an answer, a rubric's item or a decision
    question: str = ""
    choice: str = ""
    items: list[str] = []
    numbers: dict[str, float] = {}
    scores: dict[str, float] = {}
    text: str = ""
    reason: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        for name in ("text", "reason", "note"):
            setattr(self, name, _ODD_SPACES.sub(" ", getattr(self, name)))


def carry_out(form: Form, session: Session) -> None:
    """Save what the form decides. Raises UsageError, with a message for the page."""
    with session.files.lock:
        session.follow_files()
        if session.problem:
            raise UsageError(f"First correct this: {session.problem}")
        if form.version < session.graded_at:
            raise UsageError("The class has been graded again. Reload the page, and look again.")
        if decisions := getattr(_Decider(form, session), form.action)():
            session.save(decisions)


class _Decider:
    """It has a method for each action, which returns the decisions to save."""

    def __init__(self, form: Form, session: Session) -> None:
        self._form, self._session, self._grades = form, session, session.grades
        self._in_force = session.grades.decisions.about
        self._rows = [session.row(key) for key in form.students]
        self._signature = {"by": session.reviewer, "at": datetime.now().astimezone()}

    def grade(self) -> list[Decision]:
        """Set scores, extra credit, the days late or the total, or only write a note."""
        form = self._form
        if not (form.numbers or form.scores or form.note):
            raise UsageError("Give a number, or a note.")
        reason = "" if form.numbers or form.scores else "A note"
        keys = {"scores": form.scores, **form.numbers}
        return [each for row in self._rows for each in self._override(row, reason, **keys)]

    def accept(self) -> list[Decision]:
        """Accept one flag. With none named, accept all of a kind that hold no grade back."""
        form = self._form
        texts: dict[Row, dict[str, None]] = {}
        for row in self._rows:
            for flag in row.open_flags:
                is_of_kind = not flag.holds and form.choice in ("", FLAG_LABELS[flag.kind])
                text = one_line(flag.text)
                is_meant = text == one_line(form.subject) if form.subject else is_of_kind
                if is_meant and flag.can_be_accepted:
                    # Two who may be partners have the same flag.
                    for each in [row, *(r for r in row.possible_partners if flag in r.flags)]:
                        texts.setdefault(each, {})[text] = None
        decisions = []
        for row, accepted in texts.items():
            keys = {"accept": list(accepted), "note": form.note if row in self._rows else ""}
            decisions += self._override(row, "Seen, and the grade stands", **keys)
        return decisions

    def pick(self) -> list[Decision]:
        row = self._rows[0]
        readings = dict(enumerate(row.work.readings if row.work else []))
        reading = readings.get(int(self._form.choice or -1))
        if reading is None:
            raise UsageError("Pick one of the copies.")
        return self._override(row, "Picked on the review page", use=reading.picks)

    def partner(self) -> list[Decision]:
        row = self._rows[0]
        if self._form.choice == NOBODY:
            return self._override(row, "They have no partner", partner=NOBODY)
        other = self._chosen_student(self._grades.directory)
        if other is row:
            raise UsageError("A student cannot be their own partner.")
        name = self._grades.name_for(other.person)
        *kept, new = self._override(row, "The partner is confirmed", partner=name)
        return kept + self._replacing(new, self._in_force(Override, other.person))

    def upload(self) -> list[Decision]:
        """Say whose an upload is."""
        owner = self._chosen_student(Directory(self._grades.class_list))
        return self._override(owner, "The upload is theirs", upload=self._form.subject)

    def rule(self) -> list[Decision]:
        form = self._form
        reason = "" if form.numbers else "A note"
        new = self._make(MistakeRuling, reason, mistake=form.subject, **form.numbers)
        return self._replacing(new, self._in_force(MistakeRuling, form.subject))

    def mark(self) -> list[Decision]:
        """Mark an answer. With nothing ticked it has no mark, which is not a mark of 0."""
        form = self._form
        answers = Answers(self._session, form.question)
        row, question = answers.row(form.subject), answers.question.name
        old = self._seen(marks_of(row, question, self._grades.decisions))
        replaces = [key for mark in old for key in (*mark.replaces, mark.id)]
        if not (form.items or form.numbers or form.choice):
            if form.note:
                raise UsageError("To save the note, tick an item, or “No points”.")
            return [self._make(Decision, replaces=replaces)] if old else []
        answer = row.answers[question]
        student = self._grades.name_for(answer.author.person)
        keys = {"items": form.items, "work": answer.id, "replaces": replaces, **form.numbers}
        return [self._make(Mark, student=student, question=question, **keys)]

    def rubric(self) -> list[Decision]:
        """Change an item of the rubric, or add one."""
        form = self._form
        if not form.text or "points" not in form.numbers:
            raise UsageError("An item needs its text and its points.")
        code = hashlib.sha256(form.text.encode()).hexdigest()[:4]
        item = form.subject or "_".join([*words(form.text)[:3], code])
        keys = {"question": form.question, "item": item, "text": form.text, **form.numbers}
        new = self._make(RubricChange, **keys)
        return self._replacing(new, self._in_force(RubricChange, new.question))

    def keep(self) -> list[Decision]:
        """Make a decision again: for the work as it is now, in place of those that disagree."""
        old, decisions = self._named_decision(), self._grades.decisions
        new = replace(old, reason=self._form.reason or old.reason, replaces=(old.id,))
        new = replace(new, note=self._form.note or old.note, **self._signature)
        if isinstance(new, MistakeRuling):
            return self._replacing(new, decisions.about(MistakeRuling, new.mistake))
        if isinstance(new, RubricChange):
            return self._replacing(new, decisions.about(RubricChange, new.question))
        row = self._row_of(old)
        if isinstance(new, Mark):
            new = replace(new, work=row.answers[new.question].id)
            return self._replacing(new, marks_of(row, new.question, decisions))
        new = replace(new, work=row.work_id)
        return self._replacing(new, decisions.about(Override, row.person))

    def remove(self) -> list[Decision]:
        return [self._make(Decision, replaces=[self._named_decision().id])]

    def undo(self) -> list[Decision]:
        """Remove what one save made, and make again what it replaced."""
        decisions, saved = self._grades.decisions, self._session.saves.get(int(self._form.subject))
        if not saved or any(each.id in decisions.replaced for each in saved):
            raise UsageError("That has been changed since, so it cannot be undone.")
        earlier = {key for each in saved for key in each.replaces} & decisions.by_id.keys()
        again = [replace(decisions.by_id[key], replaces=(key,)) for key in earlier]
        return [*again, self._make(Decision, replaces=[each.id for each in saved])]

    def _override(self, row: Row, usual_reason: str, **keys: Any) -> list[Decision]:
        student = self._grades.name_for(row.person)
        new = self._make(Override, usual_reason, student=student, work=row.work_id, **keys)
        return self._replacing(new, self._in_force(Override, row.person))

    def _make(self, kind: type[D], usual_reason: str = "", /, **keys: Any) -> D:
        """Make a decision, and check it just as one from a file is checked."""
        keys = {"reason": self._form.reason or usual_reason, "note": self._form.note} | keys
        try:
            decision = msgspec.convert(keys | self._signature, kind, strict=False)
            return decision.validated(self._session.manifest)
        except (msgspec.ValidationError, UsageError) as error:
            raise UsageError(f"This cannot be saved: {describe_mistake(error)}.") from None

    def _replacing(self, new: Decision, others: Sequence[Decision]) -> list[Decision]:
        """Let `new` replace those that settle the same thing. The rest of each is made again."""
        decisions: list[Decision] = []
        replaces = set(new.replaces)
        for old in self._seen(others):
            subjects = new.overlap(old)
            if subjects:
                replaces.add(old.id)
            if subjects and isinstance(old, Override) and old.without(subjects).values():
                row = self._row_of(old)
                is_stale = self._grades.first_uses.compare(old, row) == "changed"
                work = "unknown" if is_stale else row.work_id
                decisions.append(replace(old.without(subjects), work=work, replaces=(old.id,)))
        return [*decisions, replace(new, replaces=tuple(sorted(replaces)))]

    def _seen(self, decisions: Sequence[D]) -> list[D]:
        return [each for each in decisions if self._session.was_seen(each, self._form.version)]

    def _named_decision(self) -> Decision:
        decisions, key = self._grades.decisions, self._form.subject
        if key not in decisions.by_id or key in decisions.replaced:
            raise UsageError("Someone else has changed that decision meanwhile.")
        return decisions.by_id[key]

    def _row_of(self, decision: Decision) -> Row:
        student = self._grades.decisions.students.get(decision.id)
        if student is None:
            raise UsageError("There is no such student any more.")
        return self._grades.rows[student]

    def _chosen_student(self, directory: Directory) -> Row:
        """Return the student whose button was pressed, or else whose name was typed."""
        if self._form.choice:
            return self._session.row(self._form.choice)
        return self._grades.rows[directory.one(self._form.text, "This cannot be saved")]
