"""Reading partner files as students type them."""

import re
from typing import NamedTuple

from autograder.staff.roster.people import Directory, Person, either, words

MAX_WORDS = 200
MAX_NAME_WORDS = 6

_EMAIL = re.compile(r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_TOKEN = re.compile(r"[^\s,;:()<>\[\]/&\"]+")
_NO_PARTNER_WORDS = {
    "none", "no", "not", "nobody", "nil", "na", "alone", "solo", "myself", "individual",
    "individually", "without", "didnt", "dont", "never", "dropped",
}  # fmt: skip
_FILLER_WORDS = {
    "i", "my", "me", "we", "our", "partner", "partners", "teammate", "team", "pair", "is", "was",
    "are", "am", "and", "with", "worked", "work", "working", "together", "on", "this", "the", "a",
    "project", "assignment", "name", "login", "username", "netid", "id", "student", "email", "mail",
}  # fmt: skip


class PartnerFile(NamedTuple):
    """What a partner file says."""

    partner: Person | None = None
    doubt: str = ""  # why the text names no one clearly; empty if it says that there is no partner
    candidates: frozenset[Person] = frozenset()  # whom a doubtful text may mean


class _Mention(NamedTuple):
    people: set[Person]
    weak: bool  # one bare word, which may be a login only by chance


def read_partner_file(text: str, author: Person, directory: Directory) -> PartnerFile:
    """Find the one other student whom `author` names, or say why the text is unclear."""
    text = text.replace("\0", "").replace("\ufffd", "")
    if len(text) > 20 * MAX_WORDS or len(words(text)) > MAX_WORDS:
        return PartnerFile(doubt="is too long to read")
    mentions, unread = _mentions(re.sub(r"(?i)\bn\s*[/.]\s*a\b", "none", text), directory)
    denied = bool(_NO_PARTNER_WORDS & set(unread))
    if set(unread) - _FILLER_WORDS:
        strong = {person for mention in mentions if not mention.weak for person in mention.people}
        mentions = [m for m in mentions if not m.weak or m.people & strong]
    certain = {person for m in mentions if len(m.people) == 1 for person in m.people}
    others = certain - {author}
    for mention in mentions:
        if not mention.people & certain and not (others and author in mention.people):
            return PartnerFile(
                None, f"could mean {either(mention.people)}", frozenset(mention.people)
            )
    if len(others) > 1:
        return PartnerFile(None, "names more than one other student", frozenset(others))
    if others and denied:
        return PartnerFile(None, "both names a partner and denies having one", frozenset(others))
    if others:
        return PartnerFile(others.pop())
    if denied or not words(text):
        return PartnerFile()
    return PartnerFile(doubt="names no other student of the class")


def _mentions(text: str, directory: Directory) -> tuple[list[_Mention], list[str]]:
    """Return the students that are mentioned, and the words that are left over."""
    mentions, unread = [], []
    for address in _EMAIL.findall(text):
        people = directory.with_address(address)
        if people:
            mentions.append(_Mention(people, weak=False))
        else:
            unread.append(address)
    tokens: list[str] = []
    for token in _TOKEN.findall(_EMAIL.sub(" ", text)):
        login = token.strip(".!-*@")  # which may have dots or dashes of its own
        tokens += [login] if directory.with_alias(login) else words(token)
    while tokens:
        length, people = _longest_mention(tokens, directory)
        taken, tokens = words(" ".join(tokens[:length])), tokens[length:]
        if people:
            mentions.append(_Mention(people, weak=len(taken) == 1))
        else:
            unread += taken
    return mentions, unread


def _longest_mention(tokens: list[str], directory: Directory) -> tuple[int, set[Person]]:
    for length in range(min(len(tokens), MAX_NAME_WORDS), 0, -1):
        phrase = " ".join(tokens[:length])
        people = directory.called(phrase)
        if people and set(words(phrase)) - _FILLER_WORDS - _NO_PARTNER_WORDS:
            return length, people
    return 1, set()
