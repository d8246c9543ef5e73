"""Students, and finding them by what people call them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.errors import UsageError


@dataclass(eq=False)
class Person:
    name: str
    id: str = ""
    lms: str = ""  # "Canvas" or "Moodle", if `id` is that system's own
    aliases: set[str] = field(default_factory=set)  # logins, e-mail addresses and other ids
    sections: list[str] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)  # a Moodle worksheet's cells, the team among them
    submitted: str = ""  # the time in a Moodle worksheet

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


def words(text: str) -> list[str]:
    """Split text into words, less case, accents and punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", "".join(letters).casefold()))


def spellings(name: list[str]) -> set[str]:
    """Return a name run together, with the family name first and with it last."""
    return {"".join(name[cut:] + name[:cut]) for cut in range(len(name))}


def identifier(text: str) -> str:
    """Return the form in which ids are compared. Spreadsheets drop leading zeros."""
    text = text.strip().casefold()
    return text.lstrip("0") or text if text.isdigit() else text


class Directory:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = list(people)
        self._by_id: dict[str, set[Person]] = {}
        self._by_alias: dict[str, set[Person]] = {}
        self._by_name: dict[str, set[Person]] = {}
        self._by_short_name: dict[str, set[Person]] = {}
        for person in self.people:
            _file(person, self._by_id, [identifier(person.id)])
            _file(person, self._by_alias, map(identifier, person.aliases))
            _file(person, self._by_name, spellings(words(person.name)))
            _file(person, self._by_short_name, spellings(_without_middle_names(person.name)))

    def with_id(self, text: str) -> set[Person]:
        return self._by_id.get(identifier(text), set())

    def with_alias(self, text: str) -> set[Person]:
        return self._by_alias.get(identifier(text), set())

    def with_name(self, name: str) -> set[Person]:
        """Return those of that name, in either order. A full name beats one less its middle."""
        keys = spellings(words(name))
        for index in (self._by_name, self._by_short_name):
            if found := {person for key in keys for person in index.get(key, ())}:
                return found
        return set()

    def called(self, text: str) -> set[Person]:
        """Return those whom the text could mean, as an id, a login, an address or a name."""
        if found := self.with_id(text) | self.with_alias(text):
            return found
        if match := re.fullmatch(r"(.+?)[\s_(<-]+([^\s_(<]+?)[)>]?", text):  # Sam Lee (4021)
            identified = self.with_id(match[2]) | self.with_alias(match[2])
            if found := identified & self.with_name(match[1]):
                return found
        return self.with_name(text)

    def one(self, text: str, where: str) -> Person:
        """Return the student whom an instructor's file names."""
        found = self.called(text)
        if not found:
            raise UsageError(f"{where}: no student is called {text!r}")
        if len(found) > 1:
            raise UsageError(f"{where}: {text!r} could be {either(found)}; give the id")
        return next(iter(found))


def either(people: Iterable[Person]) -> str:
    return " or ".join(sorted(map(str, people)))


def _file(person: Person, index: dict[str, set[Person]], keys: Iterable[str]) -> None:
    for key in filter(None, keys):
        index.setdefault(key, set()).add(person)


def _without_middle_names(name: str) -> list[str]:
    family, comma, given = name.partition(",")
    if comma:
        return words(given)[:1] + words(family)
    parts = words(name)
    return [parts[0], parts[-1]] if len(parts) > 2 else []
