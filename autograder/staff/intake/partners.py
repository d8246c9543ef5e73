"""Pairing the students who name each other, or whom the staff have confirmed as partners."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping

from autograder.staff.flags import Flag, short_code
from autograder.staff.intake.hand_ins import HandIn, Part
from autograder.staff.intake.matching import Match
from autograder.staff.intake.partner_files import PartnerFile
from autograder.staff.intake.works import Work
from autograder.staff.roster.people import Person
from autograder.support.files import printable

Stated = Mapping[Person, Person | None]  # by the staff; None means that they have no partner
FileReader = Callable[[str, Person], PartnerFile]  # given a partner file's text and its author


def pair_up(
    matches: Mapping[Person, Match],
    parts: Mapping[Person, Part],
    stated: Stated,
    read: FileReader,
    code_files: list[str],
) -> dict[Person, HandIn]:
    """Link the partners who agree, and flag the rest. A pair's files count for both."""
    pairing = _Pairing(matches, parts, _for_both(stated), read)
    return {person: pairing.hand_in(person, code_files) for person in matches}


class _Pairing:
    def __init__(
        self,
        matches: Mapping[Person, Match],
        parts: Mapping[Person, Part],
        stated: Stated,
        read: FileReader,
    ) -> None:
        self._matches, self._parts, self._stated, self._read = matches, parts, stated, read
        self._teams: dict[Work, list[Person]] = defaultdict(list)
        for person, part in parts.items():
            self._teams[part.work].append(person)
        self._partners: dict[Person, Person] = {}
        self._possible_partners: dict[Person, list[Person]] = defaultdict(list)
        self._possible_work: dict[Person, list[Work]] = defaultdict(list)
        self._flags: dict[Person, list[Flag]] = defaultdict(list)
        self._notes: dict[Person, list[str]] = defaultdict(list)
        self._pair(self._named_partners())

    def hand_in(self, person: Person, code_files: list[str]) -> HandIn:
        match, own, partner = (
            self._matches[person],
            self._parts.get(person),
            self._partners.get(person),
        )
        theirs = self._parts.get(partner) if partner else None
        return HandIn(
            match,
            own,
            teammates=self._teammates(person),
            partner=partner,
            partners_part=theirs,
            uses_partner_code=bool(theirs and theirs.has_code and self._has_nothing(person)),
            is_completed=bool(own and theirs and theirs.completes(own, code_files)),
            possible_partners=tuple(dict.fromkeys(self._possible_partners[person])),
            possible_work=(*match.possible_work, *self._possible_work[person]),
            flags=(*match.flags, *self._flags[person]),
            notes=tuple(self._notes[person]),
        )

    def _named_partners(self) -> dict[Person, Person]:
        named = {}
        for person in self._matches:
            partner = self._stated[person] if person in self._stated else self._in_file(person)
            if partner and partner not in (person, *self._teammates(person)):
                named[person] = partner
        return named

    def _in_file(self, person: Person) -> Person | None:
        if not self._matches[person].uploaded:  # the members of a team are already known
            return None
        text = self._parts[person].submission.partner_text
        file = self._read(text, person)
        if file.doubt:
            quoted = textwrap.shorten(printable(text[:200]), 100, placeholder=" ...")
            unclear = f'The partner is unclear: "{quoted}" {file.doubt}.'
            self._flags[person].append(Flag("partner-unclear", unclear))
            flag = Flag("partner-possible", f"May be the partner of {person}.", _subject(person))
            for other in sorted(file.candidates - {person} - self._stated.keys(), key=str):
                self._may_be_partners(person, other, flag)
        return file.partner

    def _pair(self, named: Mapping[Person, Person]) -> None:
        named_by: dict[Person, list[Person]] = defaultdict(list)
        for person, partner in named.items():
            named_by[partner].append(person)
        for person, partner in named.items():
            team = (person, *self._teammates(person))
            rivals = [other for other in named_by[partner] if other not in team]
            if named.get(partner) is person:
                self._partners[person] = partner
            elif partner in self._stated:
                self._overrule(
                    person, partner, is_disputed=partner in named or person in self._stated
                )
            elif partner in named:
                self._one_sided(person, partner, f"{partner} names {named[partner]}: a conflict.")
            elif rivals:
                self._one_sided(person, partner, f"so does {rivals[0]}: a conflict.")
            elif self._has_code(person) and self._is_silent(partner):
                self._partners |= {person: partner, partner: person}
                if partner in self._parts:
                    text = f"Uploaded no code and no partner file. {person} names them."
                    self._flags[partner].append(Flag("partner-silent", text, _subject(person)))
            else:
                self._one_sided(person, partner, f"{partner} does not name them: it is one-sided.")

    def _overrule(self, person: Person, partner: Person, *, is_disputed: bool) -> None:
        text = f"{person} names {partner} as partner. The staff have decided"
        if is_disputed:
            text = f"{text} otherwise for one of them."
            self._flags[person].append(Flag("partner-overruled", text, _subject(partner)))
            self._possible_partners[person].append(partner)
        else:
            self._notes[person].append(f"{text} that they are not.")

    def _one_sided(self, person: Person, partner: Person, but: str) -> None:
        text = f"{person} names {partner} as partner, but {but}"
        flag = Flag("partner-one-sided", text, _subject(person, partner))
        self._flags[person].append(flag)
        self._may_be_partners(person, partner, flag)

    def _may_be_partners(self, author: Person, other: Person, flag: Flag) -> None:
        """Note the possible pair. Flag `other` if they have no code, and so may share this."""
        self._possible_partners[author].append(other)
        self._possible_partners[other].append(author)
        if self._has_nothing(other) and author in self._parts:
            self._possible_work[other].append(self._parts[author].work)
            self._flags[other].append(flag)

    def _teammates(self, person: Person) -> tuple[Person, ...]:
        team = self._teams[self._parts[person].work] if person in self._parts else []
        return tuple(other for other in team if other is not person)

    def _has_code(self, person: Person) -> bool:
        return person in self._parts and self._parts[person].has_code

    def _has_nothing(self, person: Person) -> bool:
        return not self._has_code(person) and not self._matches[person].has_several

    def _is_silent(self, person: Person) -> bool:
        """Tell whether a student handed in neither code nor a partner file."""
        has_file = person in self._parts and self._parts[person].submission.partner_text
        return self._has_nothing(person) and not has_file


def _for_both(stated: Stated) -> Stated:
    """What the staff say of one partner outweighs the files of both, unless two are given one."""
    claims: dict[Person, list[Person]] = defaultdict(list)
    for person, other in stated.items():
        if other:
            claims[other].append(person)
    return {**{who: by[0] if len(by) == 1 else None for who, by in claims.items()}, **stated}


def _subject(*people: Person) -> str:
    return short_code(*(person.id or person.name for person in people))
