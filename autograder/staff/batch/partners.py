"""Pairing students by their partner files. Nobody's own code is ever replaced."""

import textwrap
from collections import defaultdict

from autograder.intake.entries import printable
from autograder.staff.batch.claims import read_claim
from autograder.staff.batch.people import Directory
from autograder.staff.batch.rows import Row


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
        claim = read_claim(text, row.person, directory)
        if claim.doubt:
            quoted = textwrap.shorten(printable(text[:200]), 100, placeholder=" ...")
            row.flag("partner", f'The partner is unclear: "{quoted}" {claim.doubt}.')
            for person in claim.candidates - {row.person}:
                _flag_if_waiting(by_person[person], row, f"May be the partner of {row.person}.")
        elif claim.partner and by_person[claim.partner].work is not row.work:
            named[row] = by_person[claim.partner]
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
