"""How far a decision reaches: to which work, and to which members of a pair or a team.

The review page writes both into the decision. For one that was typed, the earlier runs tell.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from autograder.staff.decisions.kinds import D, Mark, Override
from autograder.staff.decisions.ledger import Ledger
from autograder.staff.decisions.typed import UNKNOWN_WORK, IntendedWork, key_of, split_key
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.memory import Remembered
from autograder.staff.intake.hand_ins import NO_WORK
from autograder.staff.roster.names import Names
from autograder.staff.roster.people import Directory, Person
from autograder.support.errors import UsageError

MemberFinder = Callable[[str], Person | None]


@dataclass(frozen=True)
class Scope:
    facts: Facts
    ledger: Ledger
    names: Names
    find_member: MemberFinder
    before: Mapping[Person, Remembered]
    gone: Sequence[Remembered]

    def work_of(self, decision: Override | Mark) -> IntendedWork | None:
        """Return the work that a decision was made for, if it or an earlier run tells."""
        if decision.work:
            return IntendedWork(decision.work.strip().casefold())
        if recorded := self._recorded_work(decision):
            return recorded
        before = self.remembered(decision)
        if before is None:
            return None
        # It may have been typed in a copy of the folder, or long ago, for work that is replaced.
        last, is_zero = before.last, isinstance(decision, Override) and decision.total == 0
        is_from_elsewhere = decision.id not in self.facts.typed_here
        if before.work_has_changed and (is_from_elsewhere or (is_zero and before.was_missing)):
            return IntendedWork(UNKNOWN_WORK if last.has_work else last.work)
        # The staff decided on what the last run showed them, even if new files have come since.
        work = last.work
        if isinstance(decision, Mark):
            work = last.answers.get(decision.question, "" if last.has_work else NO_WORK)
        return IntendedWork(work) if work else None

    def remembered(self, decision: Override | Mark) -> Remembered | None:
        """Return what is known of the student whom a decision names, even if they have left."""
        if student := self.ledger.students[decision.id]:
            return self.before.get(student)
        found = self._leavers.called(str(decision.student))
        records = {self._gone[each].student: self._gone[each] for each in found}
        return records.popitem()[1] if len(records) == 1 else None

    def borrowed_by(self, kind: type[D], person: Person) -> list[D]:
        """Return the decisions about others that were for this student too, and still stand."""
        keys = sorted(self._borrowed.get(person, ()))
        in_force = [self.ledger.by_id[key] for key in keys if self.ledger.is_in_force(key)]
        return [each for each in in_force if isinstance(each, kind)]

    def came_before(self, override: Override, person: Person) -> bool:
        """Tell whether it was decided for a team that the student has joined since."""
        is_theirs = person in self.borrowers.get(override.id, ())
        return bool(override.shared and self._members(override)) and not is_theirs

    @cached_property
    def borrowers(self) -> dict[str, set[Person]]:
        """By a decision's id, those whom it was for, beside the student whom it names."""
        people = defaultdict(set)
        for person, student in self.before.items():
            for key in student.borrowed:
                people[key].add(person)
        for key, decision in self.ledger.by_id.items():
            if isinstance(decision, Override | Mark) and (members := self._members(decision)):
                people[key].update(filter(None, map(self.find_member, members)))
        return dict(people)

    @cached_property
    def _borrowed(self) -> dict[Person, list[str]]:
        keys = defaultdict(list)
        for key, people in self.borrowers.items():
            for person in people:
                keys[person].append(key)
        return keys

    def _members(self, decision: Override | Mark) -> Sequence[str]:
        """Unless a decision names the others, they are those who first handed in that work."""
        before = None if decision.others else self.remembered(decision)
        if not (before and before.companions and decision.is_for_a_team):
            return decision.others
        # To confirm a typed decision for new work does not give it to a new team.
        intended = self._recorded_work(decision) or self.work_of(decision)
        if intended and intended.work != UNKNOWN_WORK:
            return before.companions.get(intended.work, ())
        return [name for names in before.companions.values() for name in names]

    def _recorded_work(self, decision: Override | Mark) -> IntendedWork | None:
        """Return the work that a typed decision was made for, however it named its student then."""
        key, student = key_of(decision), self.ledger.students[decision.id]
        if key in self.facts.intended_works or student is None:
            return self.facts.intended_works.get(key)
        works = self._works_by_student.get((student, split_key(key)[1]), set())
        return IntendedWork(UNKNOWN_WORK) if len(works) > 1 else next(iter(works), None)

    @cached_property
    def _works_by_student(self) -> dict[tuple[Person | None, str], set[IntendedWork]]:
        works = defaultdict(set)
        for key, intended in self.facts.intended_works.items():
            name, decided = split_key(key)
            with suppress(UsageError):  # the name fits several students now
                works[self.names.find(name, ""), decided].add(intended)
        return works

    @cached_property
    def _gone(self) -> dict[Person, Remembered]:
        return {person: each for each in self.gone for person in each.as_people()}

    @cached_property
    def _leavers(self) -> Directory:
        return Directory(self._gone)
