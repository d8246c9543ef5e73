"""The answers to one question that is marked by hand, each once for all who share it."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from autograder.staff.decisions.kinds import Mark
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.hand_marks import Rubric, marks_of, sharing_answer
from autograder.staff.grades.settle import Grades
from autograder.staff.roster.people import Person
from autograder.support.errors import UsageError, choose

HIDDEN_NAME = "\N{MEDIUM SHADE}" * 5


class Answers:
    """An answer's key tells nothing of its author, and neither does the order of the keys."""

    def __init__(self, grades: Grades, student_keys: Mapping[Person, str], question: str) -> None:
        questions = {each.name: each for each in grades.roll.facts.manifest.marked_questions}
        self.question = questions[choose("question to mark", question, questions)]
        self.rubric = Rubric(self.question, grades.roll.ledger)
        self._grades, self._student_keys = grades, student_keys

    @cached_property
    def by_key(self) -> dict[str, list[Grade]]:
        """The students who share each answer. Whoever handed in nothing has nothing to mark."""
        name, groups = self.question.name, {}
        taken: set[Grade] = set()
        for person, grade in self._grades.by_person.items():
            if grade not in taken and (grade.checked_scores or grade.answers[name].files):
                sharing = groups[_disguised(self._student_keys[person])] = self.sharing(grade)
                taken.update(sharing)
        return {key: groups[key] for key in sorted(groups)}

    def sharing(self, grade: Grade) -> list[Grade]:
        """Return the students whom one mark serves."""
        by_person = self._grades.by_person
        companions = [by_person[person].hand_in for person in grade.hand_in.companions]
        sharing = sharing_answer(grade.hand_in, companions, self.question)
        return [by_person[hand_in.person] for hand_in in sharing]

    def marks(self, grade: Grade) -> tuple[list[Mark], list[Mark]]:
        """Return the marks in force for a student's answer, and those for an earlier one."""
        hand_ins = [each.hand_in for each in self.sharing(grade)]
        return marks_of(hand_ins, self.question, self._grades.roll)

    def grade(self, key: str) -> Grade:
        if key not in self.by_key:
            raise UsageError("There is no such answer any more.")
        return self.by_key[key][0]

    def key_of(self, grade: Grade) -> str | None:
        return next((key for key, sharing in self.by_key.items() if grade in sharing), None)

    @cached_property
    def to_mark(self) -> list[str]:
        """The keys of the answers for which a grade still waits."""
        return [key for key, sharing in self.by_key.items() if not all(map(self._is_done, sharing))]

    @cached_property
    def by_item(self) -> dict[str, list[str]]:
        """The keys of the answers that have each item of the rubric."""
        keys: dict[str, list[str]] = {item: [] for item in self.rubric.items}
        for key, sharing in self.by_key.items():
            mark = sharing[0].marks.get(self.question.name)
            for item in mark.items if mark else ():
                keys[item].append(key)
        return keys

    def _is_done(self, grade: Grade) -> bool:
        return self.question.name in grade.scores or grade.status == "overridden"


def without_names(text: str, people: Iterable[Person]) -> str:
    """Hide these students' full names, logins, ids and addresses. A lone Max may be no name."""
    patterns = []
    for person in people:
        for alias in sorted({person.id, *person.aliases}, key=len, reverse=True):
            if len(alias) > 2:
                patterns.append(re.escape(alias))
        if parts := "|".join(map(re.escape, re.findall(r"[^\s,]+", person.name))):
            patterns.append(rf"(?:{parts})(?:,? +(?:{parts}))+")
    if not patterns:
        return text
    return re.sub(rf"(?i)(?<!\w)(?:{'|'.join(patterns)})(?!\w)", HIDDEN_NAME, text)


@cache
def _disguised(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:12]
