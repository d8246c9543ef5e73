"""Which upload each row of the table of times is about."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autograder.staff.intake.matching import Match
from autograder.staff.intake.works import Work
from autograder.staff.roster.hand_in_times import HandInTime
from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.rosters import same_students
from autograder.staff.roster.times import Span


class ListedTimes(NamedTuple):
    """What the table says of each upload."""

    sure: dict[Work, list[Span]]
    possible: dict[Work, list[Span]]  # of rows that also fit someone else
    unused: list[HandInTime]  # these fit nobody


def sort_times(
    rows: Sequence[HandInTime], matches: Mapping[Person, Match], directory: Directory
) -> ListedTimes:
    """A row that names one member of a team is about the team's upload."""
    listed = ListedTimes(defaultdict(list), defaultdict(list), [])
    if not rows:
        return listed
    finder = _Finder([row.who for row in rows], matches, directory)
    for row in rows:
        people, is_sure = finder.find(row.who)
        works = {matches[person].work for person in people}
        if not people:
            listed.unused.append(row)
        for work in filter(None, works):
            (listed.sure if is_sure and len(works) == 1 else listed.possible)[work].append(row.span)
    return listed


class _Finder:
    def __init__(
        self, strangers: list[Person], matches: Mapping[Person, Match], directory: Directory
    ) -> None:
        self._directory = directory
        self._same = same_students(directory, [p for p in dict.fromkeys(strangers) if p.name])
        self._sharing: dict[str, set[Person]] = defaultdict(set)  # by a folder's or a group's name
        for person, match in matches.items():
            names = [person.group, person.folder]
            if match.work and match.work.upload.layout == "folders":
                names.append(match.work.upload.submitters[0].name)
            for name in filter(None, names):
                self._sharing[name.casefold()].add(person)

    def find(self, who: Person) -> tuple[set[Person], bool]:
        """Return those whom a row may mean, and whether nothing in it speaks against them."""
        directory, by_folder = self._directory, self._with_folder(who.folder)
        if not who.name:
            return by_folder or self._sharing.get(who.group.casefold(), set()), True
        if who.aliases <= {who.name}:  # one cell, which may hold a name of any kind
            found = directory.called(who.name) | self._with_folder(who.name)
            found = found or directory.with_address(who.name)
        else:
            found = {self._same[who]} if who in self._same else set()
        if found or by_folder:  # the folder may tell namesakes apart
            return (found & by_folder) or (found | by_folder), True
        return directory.with_name(who.name), False

    def _with_folder(self, name: str) -> set[Person]:
        return self._sharing.get(name.casefold(), set())
