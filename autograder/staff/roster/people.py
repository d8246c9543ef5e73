"""Students, and finding them by name, id, login or e-mail address."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from autograder.support.errors import UsageError


@dataclass(frozen=True, eq=False)
class Person:
    """A student, as a class list or a download describes them. Namesakes are not equal."""

    name: str
    id: str = ""
    lms: str = ""  # "Canvas" or "Moodle", if `id` is that system's own
    aliases: frozenset[str] = frozenset()  # logins, e-mail addresses and other ids
    logins: frozenset[str] = frozenset()
    sections: tuple[str, ...] = ()
    group: str = ""
    canvas_group: str = ""  # its id, if Canvas itself says that its members get one grade
    folder: str = ""  # their name in downloads, such as a git clone's, where nothing else tells
    line: int = 0  # of their row in the gradebook's export, if they have one

    def __str__(self) -> str:
        return self.name if self.id in ("", self.name) else f"{self.name} ({self.id})"

    @property
    def is_test_student(self) -> bool:
        """Canvas lists one in every course."""
        return set(words(self.name)) == {"student", "test"}

    @property
    def has_name(self) -> bool:
        """Where a list gives no name, a login, address or id takes its place."""
        return self.name not in self.aliases

    @property
    def emails(self) -> set[str]:
        return {identifier(alias) for alias in self.aliases if "@" in alias}


def words(text: str) -> list[str]:
    """Split text into words, ignoring letter case, accents and punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", "".join(letters).casefold()))


def identifier(text: str) -> str:
    """Return the form in which ids are compared. Spreadsheets drop leading zeros."""
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    return (text.lstrip("0") or "0") if text.isdigit() else text


def is_rounded(text: str) -> bool:
    """Tell whether this is a long id as a spreadsheet shows it, such as 2.02612E+11."""
    return re.fullmatch(r"\d([.,]\d+e\+?|e\+)\d+", identifier(text)) is not None


def either(people: Iterable[Person]) -> str:
    """Return "Ana (1) or Ben (2)"."""
    return " or ".join(sorted(map(str, people)))


# What a person can be found by.
_KEYS: dict[str, Callable[[Person], list[str]]] = {
    "id": lambda person: _identifiers([person.id]),
    "alias": lambda person: _identifiers(person.aliases),
    "login": lambda person: _identifiers(person.logins),
    "folder": lambda person: _identifiers([person.folder]),
    "name": lambda person: _spellings(words(person.name)),
    "short name": lambda person: _spellings(_without_middle_names(person.name)),
    "word": lambda person: words(person.name),
}


class Directory:
    """An index of people. Each search returns everyone who fits."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.people = list(people)
        self._indexes: dict[str, dict[str, set[Person]]] = {}

    def with_id(self, text: str) -> set[Person]:
        return self._find("id", [identifier(text)])

    def with_alias(self, text: str) -> set[Person]:
        return self._find("alias", [identifier(text)])

    def with_login(self, text: str) -> set[Person]:
        return self._find("login", [identifier(text)])

    def with_address(self, address: str) -> set[Person]:
        """If the class list has no address for a student, compare it with their login."""
        by_login = self.with_alias(address.partition("@")[0])
        return self.with_alias(address) or {person for person in by_login if not person.emails}

    def with_folder(self, text: str) -> set[Person]:
        return self._find("folder", [identifier(text)])

    def with_full_name(self, name: str) -> set[Person]:
        """Find exactly this name, with the family name first or last."""
        return self._find("name", _spellings(words(name)))

    def with_name(self, name: str) -> set[Person]:
        """Find everyone who may use this name: "Maria Garcia" also finds Maria Elena Garcia."""
        parts = words(name)
        found = self.with_full_name(name) | self._find("short name", _spellings(parts))
        if found:
            found |= set.intersection(*(self._find("word", [part]) for part in parts))
        return found

    def called(self, text: str) -> set[Person]:
        """Find everyone whom the text could mean, as an id, a login, an address or a name."""
        found = self.with_id(text) | self.with_alias(text)
        both = re.fullmatch(r"(.+?)[\s_(<-]+([^\s_(<]+?)[)>]?", text)  # Sam Lee (4021)
        if both and not found:
            found = (self.with_id(both[2]) | self.with_alias(both[2])) & self.with_name(both[1])
        return found or self.with_name(text)

    def one(self, key: str | float, where: str) -> Person:
        """Return the student whom the staff name. `where` begins the message if there is none."""
        if person := self.one_or_none(key, where):
            return person
        raise UsageError(f"{where}: no student is called {str(key)!r}")

    def one_or_none(self, key: str | float, where: str) -> Person | None:
        """Like `one`, for a file that may name someone who has left the class."""
        text = f"{key:.5E}" if isinstance(key, float) else str(key)
        if is_rounded(text):
            raise UsageError(f"{where}: a spreadsheet has rounded an id to {text}; give all of it")
        found = self.called(text)
        exact = found & self.with_full_name(text) if len(found) > 1 else found
        if exact and not any(person.id or person.aliases for person in exact):
            found = exact  # there is no other way to name them
        if len(found) > 1 and found == self.with_id(text):
            # An upload under another name has the id of a student in the gradebook.
            found = {person for person in found if person.line} or found
        if len(found) > 1:
            raise UsageError(f"{where}: {text!r} could be {either(found)}; give the id or login")
        return found.pop() if found else None

    def resembling(self, text: str) -> set[Person]:
        """Find those whose name, id, login or address the text may be, with a typing mistake."""
        kinds = ("id", "alias", "name", "word")
        known = sorted({value for kind in kinds for value in self._index(kind)})
        spellings = {identifier(text), "".join(words(text))}
        close = [
            match for each in spellings for match in get_close_matches(each, known, cutoff=0.8)
        ]
        return set().union(*(self._find(kind, close) for kind in kinds))

    def _find(self, kind: str, values: Iterable[str]) -> set[Person]:
        index = self._index(kind)
        return {person for value in values for person in index.get(value, ())}

    def _index(self, kind: str) -> dict[str, set[Person]]:
        """Each is built when it is first needed, since most searches are by id alone."""
        if kind not in self._indexes:
            index = defaultdict(set)
            for person in self.people:
                for key in _KEYS[kind](person):
                    index[key].add(person)
            self._indexes[kind] = index
        return self._indexes[kind]


def match_by_name(strangers: list[Person], directory: Directory) -> dict[Person, set[Person]]:
    """For each stranger, find the people of that name whom no id, login or address rules out.

    Two lists may use different kinds of id, such as Canvas's and the registrar's. We assume so
    only if several namesakes have ids in both lists, and the ids never agree.
    """
    pairs = [(a, b) for a in strangers for b in directory.with_name(a.name)]
    ruled_out = set()
    for keys_of in (_ids, _user_names):
        comparable = [(a, b) for a, b in pairs if keys_of(a) and keys_of(b)]
        different = [(a, b) for a, b in comparable if not keys_of(a) & keys_of(b)]
        if len(different) < len(comparable) or len({b for _, b in comparable}) == 1:
            ruled_out.update(different)
    matches: dict[Person, set[Person]] = {stranger: set() for stranger in strangers}
    for a, b in pairs:
        if (a, b) not in ruled_out and not contradict(a, b):
            matches[a].add(b)
    return matches


def contradict(a: Person, b: Person) -> bool:
    """Tell whether two people have different logins or different e-mail addresses."""
    if a.emails and b.emails and not a.emails & b.emails:
        return True
    return bool(a.logins and b.logins and not _user_names(a) & _user_names(b))


def _ids(person: Person) -> set[str]:
    ids = {alias for alias in person.aliases - person.logins if "@" not in alias}
    if person.id and person.lms != "Moodle":  # Moodle's number is for one assignment only
        ids.add(person.id)
    return set(_identifiers(ids))


def _identifiers(texts: Iterable[str]) -> list[str]:
    """Many ids round to the same text, so a rounded one identifies nobody."""
    return [key for key in map(identifier, texts) if key and not is_rounded(key)]


def _user_names(person: Person) -> set[str]:
    return {identifier(name.partition("@")[0]) for name in person.logins | person.emails}


def _spellings(name: list[str]) -> list[str]:
    """Return a name without spaces, with the family name first and with it last."""
    return ["".join(name[cut:] + name[:cut]) for cut in range(len(name))]


def _without_middle_names(name: str) -> list[str]:
    family, comma, given = name.partition(",")
    if comma:
        return words(given)[:1] + words(family)
    parts = words(name)
    return [parts[0], parts[-1]] if len(parts) > 2 else []
