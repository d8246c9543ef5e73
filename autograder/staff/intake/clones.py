"""Whose a folder is by the roster's `folder` column, as for git clones called hw-1-ana-lee."""

from collections import Counter
from collections.abc import Callable

from autograder.staff.roster.people import Directory, Person


class Clones:
    """The roster may have a folder's whole name, or only what follows the assignment's prefix."""

    def __init__(
        self, folders: list[str], directory: Directory, team_named: Callable[[str], set[Person]]
    ) -> None:
        self._directory, self._team_named = directory, team_named
        self._prefix = self._find_prefix(folders)

    def owners(self, folder: str) -> set[Person]:
        """Return those to whom the roster gives this folder. Several are a team."""
        owners = self._directory.with_folder(folder)
        if owners or not self._prefix or not folder.casefold().startswith(self._prefix):
            return owners
        return self._named(folder[len(self._prefix) :])

    def _named(self, name: str) -> set[Person]:
        return self._directory.with_folder(name) or self._team_named(name)

    def _find_prefix(self, folders: list[str]) -> str:
        """Return the "hw-1-" of hw-1-ana-lee. Both halves may hold hyphens, so the class votes."""
        votes: Counter[str] = Counter()
        for folder in folders:
            for end, letter in enumerate(folder, start=1):
                if letter in "-_" and self._named(folder[end:]):
                    votes[folder[:end].casefold()] += 1
        (prefix, most), (_, second) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
        sharing = sum(folder.casefold().startswith(prefix) for folder in folders)
        return prefix if most > max(1, second) and 2 * sharing > len(folders) else ""
