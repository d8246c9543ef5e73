"""The facts, sorted by student: whose each upload, decision, deadline and row of the export is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from autograder.staff.decisions.kinds import NOBODY, Decision, Mark, Override, listed
from autograder.staff.decisions.ledger import Ledger
from autograder.staff.decisions.typed import key_of
from autograder.staff.grades.facts import Facts, Outcome, Trial
from autograder.staff.grades.listed_times import ListedTimes, sort_times
from autograder.staff.grades.memory import Remembered, Team
from autograder.staff.grades.scope import MemberFinder, Scope
from autograder.staff.grades.teams import in_their_teams, joined_work, stand_ins
from autograder.staff.grades.waivers import require_known_checks
from autograder.staff.intake.hand_ins import HandIn, Part
from autograder.staff.intake.matching import Match, match_uploads
from autograder.staff.intake.partner_files import PartnerFile, read_partner_file
from autograder.staff.intake.partners import FileReader, pair_up
from autograder.staff.intake.works import Files, Work, code_id
from autograder.staff.lms.export import Row
from autograder.staff.lms.fetched import Student
from autograder.staff.lms.gradebook import Cell, Gradebook
from autograder.staff.policy.deadlines import Policy
from autograder.staff.roster.names import Names
from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.rosters import recognise
from autograder.support.errors import UsageError

_NOT_GRADED = Outcome(fault="These files have not been graded together yet.")

Links = Mapping[Person, frozenset[Person]]


@dataclass(frozen=True)
class Roll:
    """Making one, with `call_roll`, finds every mistake in the staff's files."""

    facts: Facts
    matches: dict[Person, Match]  # in order of name
    names: Names
    policy: Policy
    before: dict[Person, Remembered]
    gone: list[Remembered]  # those who are no longer here
    moved: dict[Person, Team]  # the class list's team, where it differs from the folder's
    joined: dict[Person, str]  # a code for that team's upload
    targets: dict[Person, Row]  # each one's row in the gradebook
    cells: dict[Person, Cell]  # what the newest export has for them
    excused: set[Person]
    stand_ins: dict[Person, Row | None]  # see `row_of_upload`
    times: ListedTimes
    read_partner_file: FileReader
    upload_names: dict[str, Person]
    find_member: MemberFinder
    links: Links  # between the students whose grades can depend on each other
    ledger: Ledger = field(default_factory=Ledger)

    def with_decisions(self, decisions: Sequence[Decision]) -> "Roll":
        """Add decisions. One that says whose an upload is needs a new roll instead."""
        ledger, pairs = self.ledger.with_added(decisions, self._student_of), []
        for decision in decisions:
            student = ledger.students.get(decision.id)
            if student and ledger.is_in_force(decision.id) and (other := self.partner_in(decision)):
                pairs.append([student, other])
        return replace(self, ledger=ledger, links=_linked(pairs, self.links))

    def with_linked(self, people: Iterable[Person]) -> list[Person]:
        """Add everyone whose grade or flags can depend on these students."""
        found, waiting = set(), list(people)
        while waiting:
            person = waiting.pop()
            if person not in found:
                found.add(person)
                waiting += self.links.get(person, ())
        return [person for person in self.matches if person in found]

    def hand_ins(self, people: Collection[Person]) -> dict[Person, HandIn]:
        """Return what counts for each of these students. All who are linked must come together."""
        matches = {person: self.matches[person] for person in people}
        parts, stated = {}, {}
        for person, match in matches.items():
            if match.work:
                picks = self.picks([person, *self.links.get(person, ())])
                parts[person] = Part(person, match.work, match.work.reading_with(picks))
            for override in self.ledger.about(Override, person):
                if override.partner is not None:
                    stated[person] = self.partner_in(override)
        return pair_up(matches, parts, stated, self.read_partner_file, self.facts.manifest.files)

    def picks(self, people: Iterable[Person]) -> set[str]:
        """Return the paths of the files that the staff have picked for these students."""
        overrides = [each for person in people for each in self.ledger.about(Override, person)]
        return {path for each in overrides for path in listed(each.use)}

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.facts, self.ledger, self.names, self.find_member, self.before, self.gone)

    def outcome_of(self, code: Files) -> Outcome:
        return self.facts.outcomes.get(code_id(code), _NOT_GRADED)

    def trial_of(self, hand_in: HandIn) -> Trial:
        """Return the trial with the largest gain, or else one that could not tell."""
        ids = [code_id(hand_in.code | copies) for copies in hand_in.copy_sets]
        trials = [self.facts.trials.get(each, Trial()) for each in ids]
        return max(trials, key=lambda trial: (trial.gain, bool(trial.copies)), default=Trial())

    def own_row(self, person: Person) -> Row | None:
        """Return the student's row in the export that came with the download."""
        return self.facts.export.rows.get(person.line) if self.facts.export else None

    def row_of_upload(self, person: Person) -> Row | None:
        """Return the row that tells of a student's upload. Their own may be a new group's now."""
        return self.stand_ins.get(person, self.own_row(person))

    def in_canvas(self, person: Person) -> Student | None:
        """Return what `fetch` found for a student."""
        return self.facts.fetch.student(person) if self.facts.fetch else None

    def exemption(self, person: Person) -> str:
        """Return why the student needs no grade, if the LMS or the staff say so."""
        decided = any(each.excused for each in self.ledger.about(Override, person))
        if decided or person in self.excused:
            return "excused"
        return self.cells.get(person, Cell()).exemption

    @cached_property
    def known_work(self) -> set[str]:
        """A code for each upload that the last run had."""
        return {student.own_work for student in self.facts.memory.students}

    def name_for(self, person: Person) -> str:
        """Return a name under which a decision finds this student, and no other."""
        for name in (person.id, *sorted(person.logins), *sorted(person.emails), person.name):
            if name and self.names.directory.called(name) == {person}:
                return name
        return _upload_name(self.matches[person]) or str(person)

    def partner_in(self, decision: Decision) -> Person | None:
        """Return the partner whom a decision names."""
        if not isinstance(decision, Override) or decision.partner is None:
            return None
        if str(decision.partner).casefold() == NOBODY:
            return None
        return _named(decision.partner, decision, self.names, self.facts)

    def _student_of(self, decision: Override | Mark, is_in_force: bool) -> Person | None:
        name = str(decision.student)
        if name.casefold() in self.upload_names and not self.names.directory.called(name):
            return self.upload_names[name.casefold()]
        try:
            return _named(decision.student, decision, self.names, self.facts)
        except UsageError:
            if is_in_force:
                raise
            return None


def call_roll(facts: Facts) -> Roll:
    """Sort the facts by student."""
    require_known_checks(facts)
    people, teams = in_their_teams(facts)
    given = _given_uploads(people, facts)
    leavers = facts.memory.leavers(people)
    found = match_uploads(list(facts.works), people, given, leavers)
    matches = {match.person: match for match in found}
    names, before, gone = _known_as({p: match.name for p, match in matches.items()}, facts)
    read = _partner_reader(names.directory, leavers)
    moved = {ours: teams[listed] for listed, ours in recognise(list(teams), list(matches)).items()}
    targets = _rows_in(facts.gradebook, list(matches), facts)
    cells = _cells(facts.gradebook, targets)
    cells |= _cells(facts.newer, _rows_in(facts.newer, list(matches), facts))
    upload_names = _upload_names(matches.values(), given)
    roll = Roll(
        facts,
        matches,
        names,
        Policy(facts.rules, names, facts.memory.sections, facts.fetch),
        before,
        gone,
        moved,
        joined_work(found, moved),
        targets,
        cells,
        excused=set(recognise(facts.excused, list(matches)).values()),
        stand_ins=stand_ins(matches, moved, facts),
        times=sort_times(facts.times or (), matches, names.directory),
        read_partner_file=read,
        upload_names=upload_names,
        find_member=_member_finder(names, upload_names),
        links=_linked(_groups(matches.values(), read), {}),
    )
    return roll.with_decisions(facts.decisions)


def _partner_reader(directory: Directory, leavers: Sequence[Person]) -> FileReader:
    """A name in a partner file may mean a student who has left, and not their namesake."""
    with_leavers = Directory([*directory.people, *leavers])

    @cache
    def read(text: str, author: Person) -> PartnerFile:
        file = read_partner_file(text, author, directory)
        if leavers and file.partner:
            wider = read_partner_file(text, author, with_leavers)
            if wider.candidates:
                return wider._replace(candidates=wider.candidates.difference(leavers))
        return file

    return read


def _member_finder(names: Names, upload_names: Mapping[str, Person]) -> MemberFinder:
    @cache
    def find(name: str) -> Person | None:
        with suppress(UsageError):  # the name fits several students now
            return names.find(name, "") or upload_names.get(name.casefold())
        return None

    return find


def _known_as(
    people: Mapping[Person, str], facts: Facts
) -> tuple[Names, dict[Person, Remembered], list[Remembered]]:
    before, gone = facts.memory.of(people)
    former: dict[Person, Person | None] = {}
    for person, student in before.items():
        if student.names != (person.name,) or not person.aliases.issuperset(student.aliases):
            former |= dict.fromkeys(student.as_people(), person)
    for student in gone:
        former |= dict.fromkeys(student.as_people())
    return Names(Directory(people), former, facts.elsewhere), before, gone


def _named(
    name: str | float, decision: Override | Mark, names: Names, facts: Facts
) -> Person | None:
    """A name that a person has just typed must fit. One that fitted once is of one who has left."""
    where = str(facts.sources.get(decision.id, "the decision"))
    student = names.find(name, where)
    if student or decision.at or names.was_known(name) or key_of(decision) in facts.intended_works:
        return student
    return names.directory.one(name, where)


def _given_uploads(people: list[Person], facts: Facts) -> dict[Work, set[Person]]:
    """Return the students to whom the staff have given each upload."""
    gifts = [d for d in facts.decisions_in_force() if isinstance(d, Override) and d.upload]
    if not gifts:
        return {}
    names, _, _ = _known_as({person: person.name for person in people}, facts)
    by_entry = {entry: work for work in facts.works for entry in work.upload.entries}
    owners: dict[Work, set[Person]] = defaultdict(set)
    for override in gifts:
        work = by_entry.get(override.upload or "")
        if work and (student := _named(override.student, override, names, facts)):
            owners[work].add(student)
    return dict(owners)


def _rows_in(gradebook: Gradebook | None, people: list[Person], facts: Facts) -> dict[Person, Row]:
    if gradebook is None:
        return {}
    rows = gradebook.export.rows
    if gradebook.export is facts.export:
        return {person: rows[person.line] for person in people if person.line}
    same = recognise(people, gradebook.export.people)
    claims = Counter(same.values())  # two who may be one student must not share a grade's cell
    return {ours: rows[theirs.line] for ours, theirs in same.items() if claims[theirs] == 1}


def _cells(gradebook: Gradebook | None, rows: Mapping[Person, Row]) -> dict[Person, Cell]:
    return {person: gradebook.cell(row) for person, row in rows.items()} if gradebook else {}


def _upload_names(matches: Iterable[Match], given: Collection[Work]) -> dict[str, Person]:
    """What was decided about an upload goes with it, when the staff say whose it is."""
    names: dict[str, Person] = {}
    for match in matches:
        if match.work and match.uploaded:
            sender = match.work.upload.submitters[0]
            former = [sender.id, sender.name] if match.work in given else []
            for name in filter(None, [_upload_name(match), *former]):
                names[name.casefold()] = match.person
    return names


def _upload_name(match: Match) -> str:
    """Name a student by their upload, for when they have no id and their name is not unique."""
    return f"upload {match.work.upload.entries[0]}" if match.work and match.uploaded else ""


def _groups(matches: Iterable[Match], read: FileReader) -> list[list[Person]]:
    """Return those who share an upload or a Canvas group, or who mention each other."""
    sharing: dict[object, list[Person]] = defaultdict(list)
    groups = []
    for match in matches:
        for shared in filter(None, [match.work, *match.possible_work, match.canvas_group]):
            sharing[shared].append(match.person)
        for reading in match.work.readings if match.work and match.uploaded else ():
            file = read(reading.submission.partner_text, match.person)
            groups += [[match.person, each] for each in (file.partner, *file.candidates) if each]
    return groups + list(sharing.values())


def _linked(groups: Iterable[list[Person]], links: Links) -> Links:
    linked = dict(links)
    for group in groups:
        for person in group if len(group) > 1 else ():
            linked[person] = linked.get(person, frozenset()).union(group)
    return linked
