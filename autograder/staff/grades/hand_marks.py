"""Hand grading: whose mark counts for whom, the rubric as it is now, and each mark's points."""

from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from typing import NamedTuple

from autograder.model.manifest import Question, RubricItem
from autograder.staff.decisions.kinds import Mark, RubricChange, in_conflict
from autograder.staff.decisions.ledger import Ledger
from autograder.staff.decisions.typed import IntendedWork
from autograder.staff.flags import Flag, short_code
from autograder.staff.grades.grade import Marked
from autograder.staff.grades.overrides import conflict, is_for_this_work
from autograder.staff.grades.roll import Roll
from autograder.staff.grades.steps import Step
from autograder.staff.intake.hand_ins import HandIn


class Rubric:
    """A question's items, as the manifest gives them and as the staff have changed them since."""

    def __init__(self, question: Question, ledger: Ledger) -> None:
        self.question = question
        self.items = {name.casefold(): item for name, item in question.rubric.items()}
        self.changes: dict[str, list[RubricChange]] = defaultdict(list)
        # One that is replaced still gives its item a place in the order, and so its key.
        for change in ledger.ever_about(RubricChange, question.name):
            in_force = [change] if ledger.is_in_force(change.id) else []
            self.changes[change.item.casefold()] += in_force
        for name, changes in self.changes.items():
            for change in changes:
                text = change.text or (self.items[name].text if name in self.items else name)
                self.items[name] = RubricItem(change.points, text)
        self.conflicts = {name: ledger.disputed(changes) for name, changes in self.changes.items()}

    def keeping(self, kept: Mapping[str, float]) -> "Rubric":
        """Return the rubric with the points that a student keeps, where those are more."""
        if not kept:
            return self
        theirs = copy(self)
        theirs.items = dict(self.items)
        for name, item in self.items.items():
            points = kept.get(f"{self.question.name}.{name}", item.points)
            if not self.changes.get(name):
                theirs.items[name] = RubricItem(max(points, item.points), item.text)
        return theirs

    def score(self, names: set[str], points: float) -> float:
        """Add up a mark. It is never below 0, or above the question's points."""
        total = points + sum(self.items[name].points for name in names if name in self.items)
        return round(min(max(total, 0), self.question.best_score), 4)


class Marking(NamedTuple):
    """One question's mark and its step, or else the reasons to doubt the mark."""

    marked: Marked | None = None
    step: Step | None = None
    flags: tuple[Flag, ...] = ()


def sharing_answer(hand_in: HandIn, companions: list[HandIn], question: Question) -> list[HandIn]:
    """Return the students whom one mark serves: partners or a team, with the same answer."""
    file = question.answer_file or ""
    answer = hand_in.answer(file).id
    return [hand_in, *(each for each in companions if each.answer(file).id == answer)]


def marks_of(
    sharing: list[HandIn], question: Question, roll: Roll
) -> tuple[list[Mark], list[Mark]]:
    """Return the marks in force for this answer, and those for an answer that it has replaced."""
    current: list[Mark] = []
    stale: list[Mark] = []
    for hand_in in sharing:
        for mark in roll.ledger.about(Mark, hand_in.person):
            if mark.question == question.name:
                (current if is_for_this_work(mark, hand_in, roll) else stale).append(mark)
    # A mark stays with its answer when the member under whose name it was saved has gone.
    answer = IntendedWork(sharing[0].answer(question.answer_file or "").id)
    for hand_in in sharing:
        for mark in roll.scope.borrowed_by(Mark, hand_in.person):
            is_lost = mark.question == question.name and mark not in current
            if is_lost and roll.scope.work_of(mark) == answer:
                current.append(mark)
    return current, stale


def take_mark(
    sharing: list[HandIn], rubric: Rubric, kept: Mapping[str, float], roll: Roll
) -> Marking:
    """Return the mark of the answer that these students share. The first has `kept` items."""
    question = rubric.question.name
    current, stale = marks_of(sharing, rubric.question, roll)
    if not current:
        return Marking(flags=(_stale(stale, sharing[0], rubric.question),) if stale else ())
    mark = current[0]
    names = sorted(mark.item_names)
    flags = conflict("marks-disagree", f"Marks for {question}", in_conflict(current), roll)
    if not flags and (unknown := mark.item_names - rubric.items.keys()):
        text = f"The mark for {question} has the item {min(unknown)}, which is not in the rubric."
        flags = [Flag("unknown-item", text, "", "Correct the mark.", tuple(m.id for m in current))]
    disputed = [each for name in names for each in rubric.conflicts.get(name, ())]
    what = f"Changes to the rubric of {question}"
    flags = flags or conflict("marks-disagree", what, disputed, roll)
    if flags:
        return Marking(flags=tuple(flags))

    rubric = rubric.keeping(kept)
    items = {name: item for name, item in rubric.items.items() if name in names}
    notes = list(dict.fromkeys(each.note for each in current if each.note))
    score = rubric.score(mark.item_names, mark.points)
    changed = [(name, each.points) for name in names for each in rubric.changes.get(name, [])[:1]]
    worth = tuple((name, item.points) for name, item in items.items())
    step = Step(
        "mark", score, question, grounds=short_code(names, mark.points, changed), items=worth
    )
    return Marking(Marked(score, items, mark.points, notes, [m.id for m in current]), step)


def _stale(marks: list[Mark], hand_in: HandIn, question: Question) -> Flag:
    answer = hand_in.answer(question.answer_file or "")
    advice = f'Mark it again, or put the line `work = "{answer.id}"` in the mark.'
    text = f"The answer to {question.name} may have changed since it was marked."
    return Flag("stale-mark", text, "", advice, tuple(mark.id for mark in marks))
