"""Reading partner files as students type them, and pairing the students who agree."""

import re
import textwrap
from collections import defaultdict
from typing import NamedTuple

from autograder.intake.entries import printable
from autograder.staff.batch.people import Directory, Person, either, words
from autograder.staff.batch.rows import Row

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
        people = _with_address(address, directory)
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


def _with_address(address: str, directory: Directory) -> set[Person]:
    """If the class list has no address for a student, compare it with their login."""
    by_login = directory.with_alias(address.partition("@")[0])
    return directory.with_alias(address) or {person for person in by_login if not person.emails}


def pair_up(rows: list[Row], directory: Directory, code_files: list[str]) -> None:
    """Link the partners who agree, and flag the rest. A pair's files count for both."""
    named = _named_partners(rows, directory)
    named_by: dict[Row, list[Row]] = defaultdict(list)
    for row, partner in named.items():
        named_by[partner].append(row)
    for row, partner in named.items():
        rivals = [other for other in named_by[partner] if other.work is not row.work]
        if named.get(partner) is row:
            _link(row, partner, code_files)
        elif partner in named:
            _flag(row, partner, f"{partner.person} names {named[partner].person}: a conflict.")
        elif rivals:
            _flag(row, partner, f"so does {rivals[0].person}: a conflict.")
        elif _has_code(row) and _has_nothing(partner) and not _has_partner_file(partner):
            _link(partner, row, code_files)
        else:
            _flag(row, partner, f"{partner.person} does not name them: it is one-sided.")


def _named_partners(rows: list[Row], directory: Directory) -> dict[Row, Row]:
    by_person = {row.person: row for row in rows}
    named = {}
    for row in rows:
        if row.work is None or not row.uploaded:  # the members of a team are already known
            continue
        text = row.work.submission.partner_text
        file = read_partner_file(text, row.person, directory)
        if file.doubt:
            quoted = textwrap.shorten(printable(text[:200]), 100, placeholder=" ...")
            row.flag("partner", f'The partner is unclear: "{quoted}" {file.doubt}.')
            for person in file.candidates - {row.person}:
                _flag_if_waiting(by_person[person], row, f"May be the partner of {row.person}.")
        elif file.partner and by_person[file.partner].work is not row.work:
            named[row] = by_person[file.partner]
    return named


def _link(row: Row, partner: Row, code_files: list[str]) -> None:
    """Make them partners, and let `row` use the code that only `partner` handed in."""
    row.partner, partner.partner = partner, row
    if _has_nothing(row) and _has_code(partner):
        row.uses_partner_code = True
    elif row.work and partner.work:
        own, other = row.work.submission, partner.work.submission
        lacking = (own.missing.keys() - other.missing.keys()) & set(code_files)
        if lacking and not own.hold and not other.hold:
            row.work.completed_by = partner.work


def _flag(row: Row, partner: Row, but: str) -> None:
    text = f"{row.person} names {partner.person} as partner, but {but}"
    row.flag("partner", text)
    _flag_if_waiting(partner, row, text)


def _flag_if_waiting(row: Row, author: Row, text: str) -> None:
    """Flag a student who has no code, and who may have a share in the code of `author`."""
    if _has_nothing(row) and author.work:
        row.possible_work.append(author.work)
        row.flag("partner", text)


def _has_code(row: Row) -> bool:
    return row.work is not None and row.work.submission.hold != "no files"


def _has_nothing(row: Row) -> bool:
    return not _has_code(row) and row.status != "ambiguous"


def _has_partner_file(row: Row) -> bool:
    return row.work is not None and bool(row.work.submission.partner_text)
