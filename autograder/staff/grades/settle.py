"""`settle`: facts in, grades out. The same facts always give the same grades."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.staff.grades.calculation import Scoring
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.falls import kept_by_others, with_fall
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.hand_marks import Rubric
from autograder.staff.grades.importing import (
    absences,
    obstacles,
    replacements,
    with_groups_agreeing,
)
from autograder.staff.grades.lateness import with_open_questions
from autograder.staff.grades.roll import Roll, call_roll
from autograder.staff.grades.waivers import waivers_in
from autograder.staff.policy.slip_days import Balance
from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.rosters import recognise

_UNGRADED = "The grades of {} are not here. Grade it, or merge this copy into the term's folder."
_STRANGER = (
    "They may be a late student of {}, who has another id or address there. Run `batch` there with"
    " today's class list."
)


@dataclass(frozen=True)
class Grades:
    """One assignment's grades. Iterating gives them in order of name."""

    roll: Roll
    earlier: Sequence["Grades | None"]  # of the term; None where one is not graded
    balances: dict[Person, Balance]  # each one's slip days before this assignment
    by_person: dict[Person, Grade]

    def __iter__(self) -> Iterator[Grade]:
        return iter(self.by_person.values())

    def to_import(self) -> dict[int, float]:
        """Return each number to enter, by the student's line in the gradebook."""
        gradebook, numbers = self.roll.facts.gradebook, {}
        for grade in self:
            number = grade.entered(gradebook.factor) if gradebook and grade.is_imported else None
            if number is not None:
                numbers[self.roll.targets[grade.person].person.line] = number
        return numbers


def settle(facts: Facts, earlier: Sequence[Grades | None] = ()) -> Grades:
    """Return an assignment's grades. `earlier` has those of the term's assignments before it."""
    roll = call_roll(facts)
    return settle_students(Grades(roll, earlier, _balances(roll, earlier), {}), list(roll.matches))


def settle_term(term: Iterable[Facts | None]) -> list[Grades | None]:
    """Return the grades of each assignment of a term. None stands for one that is not graded."""
    settled: list[Grades | None] = []
    for facts in term:
        settled.append(settle(facts, tuple(settled)) if facts else None)
    return settled


def settle_students(grades: Grades, people: Collection[Person]) -> Grades:
    """Work out the grades of these students. All who are linked must be among them."""
    roll = grades.roll
    hand_ins = roll.hand_ins(people)
    rubrics = [Rubric(each, roll.ledger) for each in roll.facts.manifest.marked_questions]
    waivers = waivers_in(roll.ledger, roll.facts.manifest)
    scoring, new = Scoring(roll, hand_ins, rubrics, waivers), {}
    for person, hand_in in hand_ins.items():
        balance = grades.balances.get(person, Balance())
        grade = with_fall(scoring.grade(hand_in, balance), balance, roll)
        grade = grade.flagged([*kept_by_others(grade, roll), *obstacles(grade, roll)])
        new[person] = with_open_questions(grade, balance, roll)
    for person, grade in with_groups_agreeing(new).items():
        new[person] = grade.flagged([*replacements(grade, roll), *absences(grade)])
    return replace(grades, by_person=grades.by_person | new)


def _balances(roll: Roll, earlier: Sequence[Grades | None]) -> dict[Person, Balance]:
    """Follow each student's slip days through the earlier assignments."""
    rules, people = roll.facts.rules, list(roll.matches)
    if not rules.term or not rules.has_slip_days:
        return {}
    balances = dict.fromkeys(people, Balance())
    padded = [*earlier, *[None] * rules.place]
    for entry, grades in zip(rules.term.assignments[: rules.place], padded, strict=False):
        found, unknown = _in_earlier(balances, grades) if grades else ({}, people)
        balances |= found
        doubt = _UNGRADED.format(entry.name) if grades is None else _STRANGER.format(entry.name)
        for person in unknown:
            before, budget = balances[person], roll.policy.slip_days(person)
            most = min(max(before.used) + rules.term.slip_limit(entry), max(budget, *before.used))
            balances[person] = before.after(range(min(before.used), most + 1), doubt)
    return balances


def _in_earlier(
    before: Mapping[Person, Balance], grades: Grades
) -> tuple[dict[Person, Balance], list[Person]]:
    """Return the balances after an earlier assignment, and the students whose balance is in doubt.

    One who joined later was not late, unless they may be a late stranger of that list.
    One who has gone from that list has spent what they spent.
    """
    people = list(before)
    same = recognise(list(grades.by_person), people)
    found: dict[Person, Balance] = {}
    in_doubt, strangers = set(), []
    for grade in grades:
        balance = grade.slip_days.balance
        if person := same.get(grade.person):
            if found.setdefault(person, balance).used != balance.used:
                in_doubt.add(person)
        elif grade.slip_days.spent != 0:
            strangers.append(grade)
    gone = {each.as_people()[0]: each.last.slip_days for each in grades.roll.gone}
    for former, person in recognise(list(gone), [p for p in people if p not in found]).items():
        if (spent := gone[former]) is None:
            in_doubt.add(person)
        elif spent:
            found[person] = before[person].after((n + spent for n in before[person].used), "")
    absent = Directory(person for person in people if strangers and person not in found)
    for stranger in strangers:
        is_listed = stranger.hand_in.match.is_listed
        in_doubt.update(absent.with_name(stranger.person.name) if is_listed else absent.people)
    return {p: balance for p, balance in found.items() if p not in in_doubt}, list(in_doubt)
