"""All decisions of a folder, by what they are about. Their order makes no difference."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.staff.decisions.kinds import (
    D,
    Decision,
    Mark,
    MistakeRuling,
    Override,
    RubricChange,
    in_conflict,
)
from autograder.staff.roster.people import Person

Subject = Person | str | None  # a student, a question's rubric, a mistake, or the whole class
# Returns the student, or None for one who has left. It is told whether the decision still counts.
Finder = Callable[[Override | Mark, bool], Person | None]


@dataclass(frozen=True)
class Ledger:
    by_id: dict[str, Decision] = field(default_factory=dict)
    replaced: frozenset[str] = frozenset()
    students: dict[str, Person | None] = field(default_factory=dict)  # of each override and mark
    _by_subject: dict[tuple[type, Subject], tuple[Any, ...]] = field(default_factory=dict)

    def with_added(self, decisions: Iterable[Decision], find: Finder) -> "Ledger":
        """Return a ledger with these too. One that is known already changes nothing."""
        new = {each.id: each for each in decisions if each.id not in self.by_id}
        replaced = self.replaced.union(*(each.replaces for each in new.values()))
        students, by_subject = dict(self.students), dict(self._by_subject)
        for decision in new.values():
            subject: Subject = None
            if isinstance(decision, Override | Mark):
                subject = students[decision.id] = find(decision, decision.id not in replaced)
            elif isinstance(decision, RubricChange):
                subject = decision.question
            elif isinstance(decision, MistakeRuling):
                subject = decision.mistake
            key = type(decision), subject
            by_subject[key] = tuple(sorted([*by_subject.get(key, ()), decision], key=_age))
        return Ledger(self.by_id | new, replaced, students, by_subject)

    def is_in_force(self, key: str) -> bool:
        return key in self.by_id and key not in self.replaced

    def about(self, kind: type[D], subject: Subject) -> list[D]:
        """Return the decisions in force, the oldest first."""
        return [each for each in self.ever_about(kind, subject) if each.id not in self.replaced]

    def ever_about(self, kind: type[D], subject: Subject) -> tuple[D, ...]:
        return self._by_subject.get((kind, subject), ())

    def disputed(self, decisions: Sequence[D], typed_here: Collection[str] = ()) -> list[D]:
        """Return those that disagree with another of them, or with a removal."""
        clashing = in_conflict(decisions, typed_here)
        return [each for each in decisions if each in clashing or self.removals_against(each)]

    def removals_against(self, decision: Decision) -> list[Decision]:
        """Return the removals, from other copies of the folder, of what this decision has kept."""
        removals = []
        for key in decision.replaces:
            if key in self._removals and decision.keeps_some_of(self.by_id[key]):
                removals += self._removals[key]
        return removals

    def were_saved_together(self, one: Decision, other: Decision) -> bool:
        """Tell whether one press of a button made both, or those that they replace."""
        return not self._signatures(one).isdisjoint(self._signatures(other))

    def marks_with(self, item: str) -> list[Mark]:
        """Return the marks that have this item of a rubric."""
        marks = [each for each in self.by_id.values() if isinstance(each, Mark)]
        return [mark for mark in marks if item.casefold() in mark.item_names]

    @cached_property
    def _removals(self) -> dict[str, list[Decision]]:
        """The removals in force, by the id of the decision that each reviewer meant to remove."""
        removals: dict[str, list[Decision]] = {}
        for removal in self.about(Decision, None):
            named = [self.by_id[key] for key in removal.replaces if key in self.by_id]
            earlier = {key for each in named if each.values() for key in each.replaces}
            for key in {each.id for each in named} - earlier:
                removals.setdefault(key, []).append(removal)
        return removals

    def _signatures(self, decision: Decision) -> set[tuple[str, str]]:
        line = [decision, *filter(None, map(self.by_id.get, decision.replaces))]
        return {(each.by, str(each.at)) for each in line if each.at}


def _age(decision: Decision) -> tuple[str, str]:
    return str(decision.at or ""), decision.id
