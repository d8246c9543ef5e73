"""Giving a partner who uploaded no code the pair's grade. Nobody's own grade is ever touched."""

import textwrap

from autograder.intake.entries import printable
from autograder.staff.batch.claims import read_claim
from autograder.staff.batch.people import Directory
from autograder.staff.batch.rows import Row


def pair_up(rows: list[Row], directory: Directory) -> None:
    named = _read_claims(rows, directory)
    claimants: dict[Row, list[Row]] = {}
    for row, partner in named.items():
        claimants.setdefault(partner, []).append(row)
    for row, partner in named.items():
        mutual = named.get(partner) is row
        rivals = [other for other in claimants[partner] if other.work is not row.work]
        if not mutual and partner in named:
            _tell(row, partner, f"{partner.person} names {named[partner].person}: a conflict.")
        elif not mutual and rivals:
            _tell(row, partner, f"so does {rivals[0].person}: a conflict.")
        elif _has_code(row) and _has_nothing(partner) and (mutual or not _has_spoken(partner)):
            partner.partner = row
            partner.notes.append(f"Has the grade of their partner, {row.person}.")
            row.notes.append(f"Their partner, {partner.person}, has this grade too.")
        elif not mutual:
            _tell(row, partner, f"{partner.person} does not name them: one-sided.")
        elif _has_code(row):
            _compare(row, partner)


def _read_claims(rows: list[Row], directory: Directory) -> dict[Row, Row]:
    by_person = {row.person: row for row in rows}
    named = {}
    for row in rows:
        if row.work is None or len(row.work.upload.submitters) > 1:  # a team is already known
            continue
        text = row.work.submission.partner_text
        partner, doubt = read_claim(text, row.person, directory)
        if doubt:
            quoted = textwrap.shorten(printable(text[:200]), 100, placeholder=" ...")
            row.attention.append(f'Unclear partner: "{quoted}" {doubt}.')
        elif partner and by_person[partner].work is not row.work:
            named[row] = by_person[partner]
    return named


def _has_code(row: Row) -> bool:
    return row.work is not None and row.work.submission.hold != "no files"


def _has_nothing(row: Row) -> bool:
    return row.status in ("missing", "no files")


def _has_spoken(row: Row) -> bool:
    return row.work is not None and bool(row.work.submission.partner_text)


def _tell(row: Row, partner: Row, but: str) -> None:
    message = f"{row.person} names {partner.person} as partner, but {but}"
    row.attention.append(message)
    if _has_nothing(partner):
        partner.attention.append(message)


def _compare(row: Row, partner: Row) -> None:
    assert row.work and partner.work
    if row.work.scores == partner.work.scores:
        row.notes.append(f"Worked with {partner.person}.")
    else:
        row.attention.append(
            f"Worked with {partner.person}, whose upload scores differently. Each keeps their own."
        )
