"""Hand grading: whose answer counts for whom, the rubric as it is now, and each mark's points."""

from collections import defaultdict

from autograder.manifest import Question, RubricItem
from autograder.staff.decisions.kinds import Decisions, Mark, RubricChange, in_conflict
from autograder.staff.decisions.typed import FirstUses
from autograder.staff.grades.grade import Answer, Marked, Row
from autograder.staff.grades.overrides import flag_conflict


class Rubric:
    """A question's items, as the manifest gives them and as the staff have changed them since."""

    def __init__(self, question: Question, decisions: Decisions) -> None:
        self.question = question
        self.items = {name.casefold(): item for name, item in question.rubric.items()}
        self.changes: dict[str, list[RubricChange]] = defaultdict(list)
        for change in decisions.ever_about(RubricChange, question.name):
            self.changes[
                change.item.casefold()
            ] = []  # so that an item keeps its place, and its key
        for change in decisions.about(RubricChange, question.name):
            self.changes[change.item.casefold()].append(change)
        for name, changes in self.changes.items():
            for change in changes:
                text = change.text or (self.items[name].text if name in self.items else name)
                self.items[name] = RubricItem(change.points, text)

    def conflict(self, item: str) -> list[RubricChange]:
        return in_conflict(self.changes.get(item, []))

    def score(self, names: set[str], points: float) -> float:
        """Add up a mark. It is never below 0, or above the question's points."""
        total = points + sum(self.items[name].points for name in names)
        return round(min(max(total, 0), self.question.best_score), 4)


def find_answer(row: Row, question: Question) -> None:
    """Note which file the student is marked on: their own, or else their partner's."""
    name = question.answer_file or ""
    authors = [each for each in (row, row.partner) if each and each.work]
    for author in authors:
        assert author.work
        reading = author.work.reading
        if name not in reading.submission.missing:  # though it may be one of two, or refused
            row.answers[question.name] = Answer((reading.code | reading.texts).get(name), author)
            return
    row.answers[question.name] = Answer(None, authors[0] if authors else row)


def sharing_answer(row: Row, question: str) -> list[Row]:
    """Return the students whom one mark serves: partners or a team, with the same answer."""
    own = row.answers[question].id
    return [row, *(other for other in row.companions if other.answers[question].id == own)]


def marks_of(row: Row, question: str, decisions: Decisions) -> list[Mark]:
    """Return the marks in force, whichever of the students who share the answer they name."""
    rows = sharing_answer(row, question)
    marks = [mark for each in rows for mark in decisions.about(Mark, each.person)]
    return [mark for mark in marks if mark.question == question]


def take_mark(row: Row, rubric: Rubric, decisions: Decisions, first_uses: FirstUses) -> None:
    """Give the row its mark for one question. A mark that is in doubt is flagged instead."""
    question = rubric.question.name
    marks = marks_of(row, question, decisions)
    current = [mark for mark in marks if first_uses.compare(mark, row) != "changed"]
    if not current:
        if marks:
            line = f'`work = "{row.answers[question].id}"`'
            advice = f"Mark it again, or put the line {line} in the mark."
            text = f"The answer to {question} has changed since it was marked."
            row.flag("mark", text, holds=True, advice=advice, about=marks)
        return
    mark = current[0]
    names = mark.item_names
    disputed = [change for name in sorted(names) for change in rubric.conflict(name)]
    if clashing := in_conflict(current):
        flag_conflict(row, f"Marks for {question}", clashing)
    elif unknown := names - rubric.items.keys():
        text = f"The mark for {question} has the item {min(unknown)}, which is not in the rubric."
        row.flag("mark", text, holds=True, advice="Correct the mark.", about=current)
    elif disputed:
        flag_conflict(row, f"Changes to the rubric of {question}", disputed)
    else:
        items = {name: item for name, item in rubric.items.items() if name in names}
        notes = list(dict.fromkeys(each.note for each in current if each.note))
        row.marks[question] = Marked(rubric.score(names, mark.points), items, mark.points, notes)
