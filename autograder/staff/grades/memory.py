"""What a folder remembers of its earlier runs. It is a fact like any other."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from autograder.staff.grades.steps import Step
from autograder.staff.intake.hand_ins import NO_WORK
from autograder.staff.roster.people import Directory, Person


class Source(Struct, frozen=True, omit_defaults=True):
    """An upload as one run saw it."""

    label: str  # whom the download gave it to
    digest: str
    stamp: str = ""  # its time, or Canvas's number for it. A later upload's sorts higher
    is_own: bool = False  # and not a partner's or a team's

    def is_older_than(self, other: "Source") -> bool:
        return bool(self.stamp) and self.stamp < other.stamp


class Settled(Struct, frozen=True, omit_defaults=True):
    """A grade that could go out, and what it was made of."""

    total: float
    steps: tuple[Step, ...]
    work: str  # the `HandIn.id`
    decisions: tuple[str, ...]  # the ids of those that changed it
    rules: str  # the `Rules.id`
    code: str = ""  # the `code_id`
    content: str = ""  # a code for that, and for the answers that are marked
    sources: tuple[Source, ...] | None = None  # None if an earlier release did not record them
    choices: str = ""  # a code for what the staff had said about which files count
    out_of: dict[str, float] = {}  # the questions' points, if they were recorded
    maximum: float = 0  # and the assignment's, which leaves out extra points
    answers: tuple[str, ...] = ()  # the ids of the decisions that settled its falls, or hide them
    before_fall: "Settled | None" = None  # it counts again if one of those is taken back


class LastRun(Struct, frozen=True, omit_defaults=True):
    """A student as the last run showed them, settled or not."""

    status: str = "missing"
    total: float | None = None
    held: bool = False
    penalty: float = 0
    work: str = NO_WORK  # empty in a folder of release 0.1.0, which did not record it
    checked_scores: dict[str, float] | None = None
    answers: dict[str, str] = {}  # the id of each answer that is marked by hand
    marks: dict[str, float] = {}
    decisions: tuple[str, ...] = ()  # the ids of those that bear on it
    exemption: str | None = None  # None if it was not recorded
    slip_days: int | None = 0  # that were spent; None was not known
    shown: str = ""  # a code for all else that their feedback and the import show

    @property
    def has_work(self) -> bool:
        if not self.work:
            return self.checked_scores is not None
        return self.work != NO_WORK and self.status != "missing"


class Team(NamedTuple):
    """What in a class list makes students share an upload."""

    group: str = ""
    folder: str = ""


class CountedFrom(Struct, frozen=True, omit_defaults=True):
    """A student's deadline, for which the staff have said how many days late the work is."""

    decisions: tuple[str, ...]  # the ids of those that say so
    deadline: str
    own_rules: str  # a code for their extensions, and for the LMS's word that they are late

    def has_moved(self, now: "CountedFrom") -> bool:
        deadlines = {self.deadline, now.deadline} - {""}
        is_other = len(deadlines) > 1 or self.own_rules != now.own_rules
        return is_other and self.decisions == now.decisions


class Remembered(Struct, frozen=True, omit_defaults=True):
    """One student."""

    student: str  # as the outputs name them
    id: str = ""
    names: tuple[str, ...] = ()  # all that they have had
    aliases: tuple[str, ...] = ()  # likewise
    is_listed: bool = True  # and not known only from an upload
    has_left: bool = False
    last: LastRun = LastRun()
    settled: Settled | None = None  # the latest
    totals: tuple[float, ...] = ()  # every one that they have had
    had_work: bool = False
    own_work: str = ""  # a code for the latest code that they or their team uploaded
    outlived: tuple[str, ...] = ()  # the ids of the overrides that newer work has put in doubt
    borrowed: tuple[str, ...] = ()  # the ids of others' overrides and marks that counted for them
    companions: dict[str, tuple[str, ...]] = {}  # by the id of work: who first handed it in too
    was_excused: bool = False
    was_missing: bool = False
    work_has_changed: bool = False
    trusted: tuple[Source, ...] = ()  # their uploads, when time and files last agreed
    confirmed: tuple[Source, ...] = ()  # those that the staff have accepted since
    exported_work: str = ""  # release 0.2.0 gave it a grade, before we asked about Canvas's policy
    team: Team | None = None
    team_work: str = ""  # the `HandIn.id` when the class list last agreed with `team`
    joined: tuple[Team, str] | None = None  # the class list's other team, and its work then
    counted_from: CountedFrom | None = None  # when their `days_late` was first read
    offered: tuple[str, ...] | None = None  # digests of the uploads that the staff chose between

    def as_people(self) -> list[Person]:
        """Return the student under each of their names."""
        names = dict.fromkeys([*self.names, self.student])
        return [Person(name, self.id, aliases=frozenset(self.aliases)) for name in names]


class Memory(Struct, frozen=True, omit_defaults=True):
    students: tuple[Remembered, ...] = ()
    sections: tuple[str, ...] = ()  # all that have had students
    canvas_is_off: bool = False  # a decision here says so, and the term's other folders may ask
    typed: tuple[str, ...] = ()  # every decision that overrides.toml has had, `as_written`
    checks: tuple[str, ...] = ()  # every rule that the assignment has had, which a waiver may name
    shows_hidden: bool = False  # the feedback has the hidden cases
    before_reveal: tuple[str, ...] | None = None  # a code for each upload, when it first had one

    def of(self, names: Mapping[Person, str]) -> tuple[dict[Person, Remembered], list[Remembered]]:
        """Find these students, given with their names in the outputs. Return the others too."""
        by_label = {(name, person.id): person for person, name in names.items()}
        # A new roster or a first upload can change how a student is named. Exact matches go first.
        exact = [each for each in self.students if (each.student, each.id) in by_label]
        renamed = [each for each in self.students if (each.student, each.id) not in by_label]
        directory = Directory(names if renamed else ())
        ids_agree = any(each.id and each.is_listed for each in exact)
        found, others = {}, []
        for student in exact + renamed:
            person = by_label.get((student.student, student.id))
            person = person or _renamed(student, directory, ids_agree=ids_agree)
            if person is None or person in found:
                others.append(student)
            else:
                found[person] = student
        return found, others

    def leavers(self, people: Sequence[Person]) -> list[Person]:
        """Return those who have left the class list, where one who is on it has their name."""
        _, others = self.of({person: person.name for person in people})
        directory = Directory(people)
        left = [each.as_people()[0] for each in others if each.is_listed and each.id]
        return [person for person in left if directory.with_name(person.name)]


def _renamed(student: Remembered, directory: Directory, *, ids_agree: bool) -> Person | None:
    """While the list keeps its kind of id, a namesake with another one is another student."""
    by_alias = set().union(*map(directory.with_alias, student.aliases))
    by_name = set().union(*map(directory.called, [student.student, *student.names]))
    if ids_agree and student.id and student.is_listed:
        by_name = {person for person in by_name if not person.id}
    found = directory.with_id(student.id) or by_alias or by_name
    return found.pop() if len(found) == 1 else None
