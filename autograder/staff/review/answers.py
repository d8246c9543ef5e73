"""The answers to one question that is marked by hand, each once for all who share it."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache, cached_property

from autograder.errors import UsageError, choose
from autograder.staff.grades.grade import Row
from autograder.staff.grades.marks import Rubric, sharing_answer
from autograder.staff.review.session import Session
from autograder.staff.roster.people import Person

HIDDEN_NAME = "\N{MEDIUM SHADE}" * 5


class Answers:
    """An answer's key tells nothing of its author, and neither does the order of the keys."""

    def __init__(self, session: Session, question: str) -> None:
        questions = {each.name: each for each in session.manifest.marked_questions}
        self.question = questions[choose("question to mark", question, questions)]
        self.rubric = Rubric(self.question, session.grades.decisions)
        self._session = session

    @cached_property
    def by_key(self) -> dict[str, list[Row]]:
        """The students who share each answer. Whoever handed in nothing has nothing to mark."""
        name, groups = self.question.name, {}
        taken: set[Row] = set()
        for row in self._session.rows:
            if row not in taken and (row.answers[name].file or row.checked_scores):
                rows = groups[_disguised(self._session.keys[row.person])] = sharing_answer(
                    row, name
                )
                taken.update(rows)
        return dict(sorted(groups.items()))

    def row(self, key: str) -> Row:
        if key not in self.by_key:
            raise UsageError("There is no such answer any more.")
        return self.by_key[key][0]

    def key_of(self, row: Row) -> str | None:
        return next((key for key, rows in self.by_key.items() if row in rows), None)

    def to_mark(self) -> list[str]:
        """Return the keys of the answers for which a grade still waits."""
        return [key for key, rows in self.by_key.items() if not all(map(self._is_done, rows))]

    def with_item(self, item: str) -> list[str]:
        keys = []
        for key, rows in self.by_key.items():
            mark = rows[0].marks.get(self.question.name)
            if mark and item in mark.items:
                keys.append(key)
        return keys

    def _is_done(self, row: Row) -> bool:
        name = self.question.name
        return name in row.marks or name in (row.scores or {}) or row.status == "overridden"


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
