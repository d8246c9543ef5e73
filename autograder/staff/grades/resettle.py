"""The review page cannot wait for a whole class. These give what `settle` would, but sooner."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.staff.decisions.kinds import (
    CanvasSetting,
    Decision,
    Mark,
    MistakeRuling,
    Override,
    RubricChange,
    Waiver,
)
from autograder.staff.decisions.typed import IntendedWorks
from autograder.staff.grades.memory import Memory
from autograder.staff.grades.remembering import last_run
from autograder.staff.grades.settle import Grades, settle, settle_students
from autograder.staff.roster.people import Person


def with_decisions(grades: Grades, decisions: Sequence[Decision]) -> Grades:
    """Return the grades with more decisions. Those that they cannot touch are the same objects."""
    facts, known = grades.roll.facts, grades.roll.ledger
    facts = replace(facts, decisions=[*facts.decisions, *decisions])
    replaced = [known.by_id[k] for new in decisions for k in new.replaces if known.is_in_force(k)]
    involved = [*decisions, *replaced]
    if any(isinstance(each, Override) and each.upload for each in involved):
        return settle(facts, grades.earlier)  # the class itself is another now
    grades = replace(grades, roll=replace(grades.roll, facts=facts).with_decisions(decisions))
    touched = {person for each in involved for person in _touched_by(each, grades) if person}
    return settle_students(grades, grades.roll.with_linked(touched))


def with_memory(grades: Grades, memory: Memory, intended_works: IntendedWorks) -> Grades:
    """Return the grades after a run has written what it remembers of these same uploads."""
    old, names = grades.roll, {grade.person: grade.name for grade in grades}
    facts = replace(old.facts, memory=memory, intended_works=intended_works)
    before, gone = memory.of(names)
    roll = replace(old, facts=facts, before=before, gone=gone)
    touched = []
    for person, student in before.items():
        # To remember a grade does not change it. But the run may have seen an earlier one.
        is_new = student != old.before.get(person)
        if is_new and student.last != last_run(grades.by_person[person], roll):
            touched.append(person)
    return settle_students(replace(grades, roll=roll), roll.with_linked(touched))


def _touched_by(decision: Decision, grades: Grades) -> Iterable[Person | None]:
    roll, mistakes = grades.roll, grades.roll.facts.mistakes
    if isinstance(decision, Override | Mark):
        return [roll.ledger.students[decision.id], *roll.scope.borrowers.get(decision.id, ())]
    if isinstance(decision, RubricChange):
        marks = roll.ledger.marks_with(decision.item)
        return [person for mark in marks for person in _touched_by(mark, grades)]
    if isinstance(decision, MistakeRuling):
        ids = {key for key, mistake in mistakes.items() if decision.mistake in mistake.names}
        return [grade.person for grade in grades if not ids.isdisjoint(grade.outcome.mistakes)]
    return grades.by_person if isinstance(decision, CanvasSetting | Waiver) else []
