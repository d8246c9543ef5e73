"""Pairing the students who name each other, or whom the staff have confirmed as partners."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial

from autograder.staff.archives import printable
from autograder.staff.grades.grade import Row
from autograder.staff.intake.partner_files import read_partner_file
from autograder.staff.roster.people import Directory, Person

Stated = Mapping[Person, Person | None]  # by the staff; None means that they have no partner


class Partners:
    def __init__(self, directory: Directory, code_files: list[str]) -> None:
        self._read = cache(partial(read_partner_file, directory=directory))
        self._code_files = code_files

    def mentioned_by(self, row: Row) -> Iterator[Person]:
        """Yield everyone whom any of the student's partner files could mean."""
        for reading in row.work.readings if row.work and row.uploaded else ():
            file = self._read(reading.submission.partner_text, row.person)
            yield from filter(None, [file.partner, *file.candidates])

    def pair_up(self, rows: list[Row], stated: Stated) -> None:
        """Link the partners who agree, and flag the rest. A pair's files count for both."""
        stated = _for_both(stated)
        named = self._named_partners(rows, stated)
        named_by: dict[Row, list[Row]] = defaultdict(list)
        for row, partner in named.items():
            named_by[partner].append(row)
        for row, partner in named.items():
            rivals = [other for other in named_by[partner] if other.work is not row.work]
            if named.get(partner) is row:
                self._link(row, partner)
            elif partner.person in stated:
                text = f"{row.person} names {partner.person} as partner."
                if partner in named or row.person in stated:
                    row.flag("partner", f"{text} The staff have decided otherwise for one of them.")
                    row.possible_partners.append(partner)
                else:
                    row.notes.append(f"{text} The staff have decided that they are not.")
            elif partner in named:
                _flag(row, partner, f"{partner.person} names {named[partner].person}: a conflict.")
            elif rivals:
                _flag(row, partner, f"so does {rivals[0].person}: a conflict.")
            elif _has_code(row) and _has_nothing(partner) and not _has_partner_file(partner):
                self._link(partner, row)
                if partner.work:
                    text = f"Uploaded no code and no partner file. {row.person} names them."
                    partner.flag("partner", text)
            else:
                _flag(row, partner, f"{partner.person} does not name them: it is one-sided.")

    def completes(self, partner: Row, row: Row) -> bool:
        """Tell whether the partner handed in a file of code that the student lacks."""
        if not row.work or not partner.work:
            return False
        own, other = row.work.submission, partner.work.submission
        lacking = (own.missing.keys() - other.missing.keys()) & set(self._code_files)
        return bool(lacking) and not own.hold and not other.hold

    def _named_partners(self, rows: list[Row], stated: Stated) -> dict[Row, Row]:
        by_person = {row.person: row for row in rows}
        named = {}
        for row in rows:
            if row.person in stated:
                partner = stated[row.person]
            else:
                partner = self._named_in_file(row, by_person, stated)
            if partner and by_person[partner] not in (row, *row.teammates):
                named[row] = by_person[partner]
        return named

    def _named_in_file(
        self, row: Row, by_person: Mapping[Person, Row], stated: Stated
    ) -> Person | None:
        if row.work is None or not row.uploaded:  # the members of a team are already known
            return None
        text = row.work.submission.partner_text
        file = self._read(text, row.person)
        if file.doubt:
            quoted = textwrap.shorten(printable(text[:200]), 100, placeholder=" ...")
            row.flag("partner", f'The partner is unclear: "{quoted}" {file.doubt}.')
            for person in sorted(file.candidates - {row.person} - stated.keys(), key=str):
                _may_be_partners(row, by_person[person], f"May be the partner of {row.person}.")
        return file.partner

    def _link(self, row: Row, partner: Row) -> None:
        """Make them partners, and let `row` use the code that only `partner` handed in."""
        row.partner, partner.partner = partner, row
        if _has_nothing(row) and _has_code(partner):
            row.uses_partner_code = True
        elif row.work and self.completes(partner, row):
            row.work.completed_by = partner.work


def _for_both(stated: Stated) -> Stated:
    """What the staff say of one partner outweighs the files of both, unless two are given one."""
    claims: dict[Person, list[Person]] = defaultdict(list)
    for person, other in stated.items():
        if other:
            claims[other].append(person)
    return {**{who: by[0] if len(by) == 1 else None for who, by in claims.items()}, **stated}


def _flag(row: Row, partner: Row, but: str) -> None:
    text = f"{row.person} names {partner.person} as partner, but {but}"
    row.flag("partner", text)
    _may_be_partners(row, partner, text)


def _may_be_partners(author: Row, other: Row, text: str) -> None:
    """Note the possible pair. Flag `other` if they have no code, and may have a share in this."""
    author.possible_partners.append(other)
    other.possible_partners.append(author)
    if _has_nothing(other) and author.work:
        other.possible_work.append(author.work)
        other.flag("partner", text)


def _has_code(row: Row) -> bool:
    return row.work is not None and row.work.submission.hold != "no files"


def _has_nothing(row: Row) -> bool:
    return not _has_code(row) and row.status != "ambiguous"


def _has_partner_file(row: Row) -> bool:
    return row.work is not None and bool(row.work.submission.partner_text)
