"""Whom the staff mean by a name in a file, which may be older than the class list."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from autograder.staff.roster.people import Directory, Person
from autograder.staff.roster.rosters import recognise


class Names:
    """`former` has students as they were once listed, each with who that is now, if anyone.

    `elsewhere` has the students of the term's other lists.
    """

    def __init__(
        self,
        directory: Directory,
        former: Mapping[Person, Person | None],
        elsewhere: Sequence[Person] = (),
    ) -> None:
        self.directory, self._former, self._elsewhere = directory, former, elsewhere

    def find(self, name: str | float, where: str) -> Person | None:
        """Return the student, if they are here. `where` begins a message about several."""
        if person := self.directory.one_or_none(name, where):
            return person
        others = self._others.called(str(name))
        found = {self._former[each] for each in others if each in self._former}
        for other in () if found else others:
            found.update(recognise([other], self.directory.people).values())
        return found.pop() if len(found) == 1 else None

    def was_known(self, name: str | float) -> bool:
        """Tell a student who has left, or who joined later, from a typing mistake."""
        return bool(self._others.called(str(name)))

    @cached_property
    def _others(self) -> Directory:
        return Directory([*self._former, *self._elsewhere])
