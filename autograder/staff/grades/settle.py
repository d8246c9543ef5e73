"""The grades of a class. After a decision, only the students whom it touches are settled again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import UsageError
from autograder.staff.decisions.kinds import (
    NOBODY,
    Decision,
    Decisions,
    Mark,
    MistakeRuling,
    Override,
    listed,
)
from autograder.staff.decisions.typed import FirstUses
from autograder.staff.folder.record import History, Inputs
from autograder.staff.folder.store import Files, Outcome, code_id
from autograder.staff.grades.grade import Row, Work
from autograder.staff.grades.importing import flag_import, scale_factor
from autograder.staff.grades.scoring import Scoring
from autograder.staff.intake.matching import make_rows
from autograder.staff.intake.partners import Partners
from autograder.staff.lms.gradebook import read_gradebook
from autograder.staff.policy.deadlines import Policy
from autograder.staff.policy.slip_days import read_excused
from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.rosters import merge, read_roster

_NOT_GRADED = Outcome(fault="These files have not been graded together yet.")


class ClassGrades:
    """Making one finds every mistake in the staff's files, before anything is graded."""

    def __init__(
        self,
        assignment: Assignment,
        inputs: Inputs,
        works: list[Work],
        files: Mapping[Path, list[Decision]],
        history: History,
    ) -> None:
        self.assignment, self._history = assignment, history
        self.gradebook = self.factor = None
        if inputs.gradebook:
            self.gradebook = read_gradebook(inputs.gradebook, assignment, inputs.column)
            self.factor = scale_factor(self.gradebook, assignment.manifest.points, inputs.scale)
        elif inputs.column or inputs.scale is not None:
            raise UsageError("--column and --scale go with --gradebook")
        self.sources = {each.id: path for path, decisions in files.items() for each in decisions}
        decisions = [each for file in files.values() for each in file]

        roster = read_roster(inputs.roster) if inputs.roster else []
        people = merge(list(self.gradebook.rows) if self.gradebook else [], roster)
        self.class_list = set(people)
        owners = self._owners(works, decisions, people)
        rows = make_rows(works, people, owners)
        uploaders = {row.person for row in rows if row.work or row.possible_work}
        if self.gradebook and uploaders.isdisjoint(self.gradebook.rows):
            raise UsageError(
                f"nobody in {inputs.input} is in {inputs.gradebook}: they are from different"
                " courses or assignments, or the download is anonymous"
            )
        self._matched = {row.person: row for row in rows}
        history.find(rows)
        self.directory = Directory(self._matched)
        self._other_names = _other_names(rows, owners)
        self.decisions = Decisions(self._student_of)
        self._partners = Partners(self.directory, assignment.manifest.files)
        self._links: dict[Person, set[Person]] = defaultdict(set)
        self.add(decisions)
        self.first_uses = FirstUses(inputs.overrides or history.default_overrides, history)
        self.policy = Policy(inputs.policy, self.directory, assignment.label)
        self.excused = read_excused(history.out, self.directory)
        self.excused.update(self.gradebook.excused if self.gradebook else [])
        self._scoring = Scoring(
            assignment.manifest,
            self.policy,
            self.gradebook,
            self.excused,
            self.decisions,
            self.first_uses,
        )
        self.outcomes: dict[str, Outcome] = {}
        self.rows: dict[Person, Row] = dict(self._matched)

    def add(self, decisions: list[Decision]) -> None:
        """Take in new decisions. Settle the students whom they touch afterwards."""
        self.decisions.add(decisions)
        for decision in decisions:
            student = self.decisions.students.get(decision.id)
            if student and decision.id not in self.decisions.replaced:
                self._link([student, self.partner_in(decision) or student])

    def picks(self, people: Iterable[Person]) -> set[str]:
        """Return the paths of the files that the staff have picked for these students."""
        return {path for each in self._overrides(people) for path in listed(each.use)}

    def settle(self, people: Iterable[Person] | None = None) -> list[Row]:
        """Work out the grades of these students and of all who are tied to them. Return those."""
        rows = self._pair_up(people)
        for work in filter(None, (row.work for row in rows)):
            is_held = work.submission.hold is not None
            work.outcome = Outcome() if is_held else self.outcome_of(code_id(work.code))
        self._scoring.settle(rows)
        for row in rows:
            if row.total is None and self._history.lost_work(row):
                row.flag(
                    "rerun", "An upload counted for them in an earlier run, but none does now."
                )
            if self.gradebook and self.factor:
                flag_import(row, self.gradebook, self.factor, self._history.totals(row))
        return rows

    def joint_code(self) -> list[Files]:
        """Return the code of each pair whose uploads complete each other, or would if confirmed."""
        joined = []
        for row in self._pair_up():
            for other in filter(None, [row.partner, *row.possible_partners]):
                if row.work and other.work and self._partners.completes(other, row):
                    joined.append(other.work.reading.code | row.work.reading.code)
        return joined

    def outcome_of(self, code: str) -> Outcome:
        return self.outcomes.get(code, _NOT_GRADED)

    def name_for(self, person: Person) -> str:
        """Return a name under which a decision finds this student, and no other."""
        for name in (person.id, *sorted(person.logins), *sorted(person.emails), person.name):
            if name and self.directory.called(name) == {person}:
                return name
        return _upload_name(self._matched[person]) or str(person)

    def warnings(self) -> list[str]:
        """Name the files and decisions that someone may think are in force, and that are not."""
        warnings = []
        if (policy := self._history.inputs.policy) and not policy.exists():
            warnings.append(f"There is no {policy} here, so the folder's own copy is used.")
        for key, student in self.decisions.students.items():
            decision, path = self.decisions.by_id[key], self.sources.get(key)
            assert isinstance(decision, Override | Mark)
            what = f"The decision for {decision.student} in {path and path.name}"
            if key not in self.decisions.replaced and student is None:
                warnings.append(f"{what} is not used: there is no such student any more.")
            elif key in self.decisions.replaced and decision.at is None:
                warnings.append(f"{what} was replaced on the review page, so you can delete it.")
        made = {mistake for outcome in self.outcomes.values() for mistake in outcome.mistakes}
        for key, decision in self.decisions.by_id.items():
            is_in_force = key not in self.decisions.replaced
            if is_in_force and isinstance(decision, MistakeRuling) and decision.mistake not in made:
                warnings.append(f"Not used, since nobody makes this mistake: {decision.mistake}")
        return warnings

    def _owners(
        self, works: list[Work], decisions: list[Decision], people: list[Person]
    ) -> dict[Work, set[Person]]:
        """Return the students to whom the staff have given an upload."""
        replaced = {key for decision in decisions for key in decision.replaces}
        given = [d for d in decisions if isinstance(d, Override) and d.upload]
        owners: dict[Work, set[Person]] = defaultdict(set)
        directory = Directory(people if given else [])
        by_entry = {entry: work for work in works for entry in work.upload.entries}
        for override in given:
            work = None if override.id in replaced else by_entry.get(override.upload or "")
            if work and (student := self._named(override.student, override, directory)):
                owners[work].add(student)
        return owners

    def _pair_up(self, people: Iterable[Person] | None = None) -> list[Row]:
        """Start afresh with these students and all who are tied to them, or else with everyone."""
        rows = [_afresh(self._matched[person]) for person in self._with_linked(people)]
        self.rows |= {row.person: row for row in rows}
        picks = self.picks(row.person for row in rows)
        teams: dict[Work, list[Row]] = defaultdict(list)
        stated = {}
        for row in rows:
            if row.work:
                row.work.pick(picks)
                teams[row.work].append(row)
            for override in self._overrides([row.person]):
                if override.partner is not None:
                    stated[row.person] = self.partner_in(override)
        for team in teams.values():
            for row in team:
                row.teammates = [other for other in team if other is not row]
        self._partners.pair_up(rows, stated)
        return rows

    def _overrides(self, people: Iterable[Person]) -> list[Override]:
        return [each for person in people for each in self.decisions.about(Override, person)]

    def _student_of(self, decision: Override | Mark) -> Person | None:
        other = self._other_names.get(str(decision.student).casefold())
        if other and not self.directory.called(str(decision.student)):
            return other
        return self._named(decision.student, decision, self.directory)

    def partner_in(self, decision: Decision) -> Person | None:
        """Return the partner whom a decision names."""
        partner = decision.partner if isinstance(decision, Override) else None
        if partner is None or str(partner).casefold() == NOBODY:
            return None
        return self._named(partner, decision, self.directory)

    def _named(self, name: str | float, decision: Decision, directory: Directory) -> Person | None:
        """A name that a person typed must fit. One from the page fitted once, so they have left."""
        if decision.at is not None and not directory.called(str(name)):
            return None
        return directory.one(name, str(self.sources.get(decision.id, "the decision")))

    def _link(self, people: Iterable[Person]) -> None:
        first, *others = people
        for other in others:
            self._links[first].add(other)
            self._links[other].add(first)

    def _with_linked(self, people: Iterable[Person] | None) -> list[Person]:
        """Add everyone whose grade or flags can depend on these students, in the class's order."""
        if people is None:
            self._link_class()
            return list(self._matched)
        found, waiting = set(), list(people)
        while waiting:
            person = waiting.pop()
            if person not in found:
                found.add(person)
                waiting += self._links.get(person, ())
        return [person for person in self._matched if person in found]

    def _link_class(self) -> None:
        sharing: dict[object, list[Person]] = defaultdict(list)
        for row in self._matched.values():
            self._link([row.person, *self._partners.mentioned_by(row)])
            for shared in filter(None, [row.work, *row.possible_work, row.canvas_group]):
                sharing[shared].append(row.person)
        for people in sharing.values():
            self._link(people)


def _afresh(matched: Row) -> Row:
    """Return a row that knows only what matching found."""
    row = Row(matched.person, matched.name, matched.work, list(matched.possible_work))
    row.uploaded, row.canvas_group = matched.uploaded, matched.canvas_group
    row.status, row.flags = matched.status, list(matched.flags)
    return row


def _other_names(rows: list[Row], given: Collection[Work]) -> dict[str, Person]:
    """What was decided about an upload goes with it, when the staff say whose it is."""
    names: dict[str, Person] = {}
    for row in rows:
        if row.work and row.uploaded:
            sender = row.work.upload.submitters[0]
            former = [sender.id, sender.name] if row.work in given else []
            names |= {name.casefold(): row.person for name in [_upload_name(row), *former] if name}
    return names


def _upload_name(row: Row) -> str:
    """Name a student by their upload, for when they have no id and their name is not unique."""
    return f"upload {row.work.upload.entries[0]}" if row.work and row.uploaded else ""
