"""Rosters and gradebooks as Excel saves them."""

import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from autograder.staff.roster import tables
from autograder.support.errors import UsageError
from autograder.support.files import to_csv

HEADER = ["Student", "ID", "Section"]
ROWS = [["Müller, José", "101", "A"], ["O\u2019Vale; Zoë", "102", ""]]
CSV = 'Student,ID,Section\n"Müller, José",101,A\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "class"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tables.read_table(path, lambda row, below: "ID" in row)

    return read


def workbook(hidden=(), number_format=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["A2"].number_format = number_format
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def zipped(name, content):
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return result.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("saved", "imported"), [(",", ","), (";", ";"), ("\t", ","), ("|", ",")])
def test_text_in_any_encoding_with_any_separator(read, encoding, saved, imported):
    rows = [["CS 101, autumn; Q-learning"], ["", "", ""], HEADER, ROWS[0], [], HEADER, ROWS[1]]
    table = read(to_csv(rows, saved).encode(encoding))
    assert (table.header, table.rows) == (HEADER, {4: ROWS[0], 7: ROWS[1]})
    assert table.delimiter == imported


def test_typed_spaces_and_a_cell_of_two_lines(read):
    table = read('ID, Student, Note\n101, "Müller, José" , "two\nlines"\n102, Zoë\n')
    assert table.rows == {2: ["101", "Müller, José", "two\nlines"], 4: ["102", "Zoë", ""]}


def test_a_workbook_with_a_title_notes_and_other_sheets(read):
    rows = [["CS 101"], [], [None, *HEADER], [None, "Müller, José", 101, "A", "ask him"], []]
    rows += [[None, *ROWS[1]], [None, None, None, None, "checked"]]
    table = read(workbook(Notes=[["Read me"]], Old=[HEADER], Class=rows, hidden=["Old"]))
    assert (table.header, table.rows, table.delimiter) == (HEADER, {4: ROWS[0], 6: ROWS[1]}, ",")


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (202612345678901, "General", "202612345678901"),
        (101.0, "0.00", "101"),
        (12345, "0000000", "0012345"),
        ("0012345", "@", "0012345"),
        (0.1 + 0.2, "General", "0.3"),
        (1000, "#,##0.00", "1000"),
        (datetime(2026, 10, 6, 17, 1), "m/d/yy h:mm", "2026-10-06 17:01:00"),
        (datetime(2026, 10, 6, 17, 1), "dd/mm/yyyy", "2026-10-06 17:01:00"),
        (datetime(2026, 10, 6), "DD.MM.YYYY HH:MM", "2026-10-06 00:00:00"),
        (date(2026, 10, 6), "DD.MM.YYYY", "2026-10-06"),
    ],
)
def test_numbers_and_dates_become_text_again(read, value, number_format, text):
    assert read(workbook(Class=[["ID"], [value]], number_format=number_format)).rows == {2: [text]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + '"Ito, Ben,102,A\nCy Cruz,103,A\n', "line 3: a quote .* is never closed"),
        (CSV + "Ito, Ben,102,A\n", "line 3: too many cells"),
        (workbook(A=[HEADER, ROWS[0]], B=[HEADER, ROWS[1]]), "sheets 'A', 'B'; keep only one"),
        (workbook(A=[HEADER])[:2000], "nor a whole .xlsx file"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512), "save it as .xlsx or CSV"),  # an .xls
        (zipped("content.xml", "<office/>"), "save it as .xlsx or CSV"),  # an .ods
    ],
    ids=["open quote", "shifted row", "two sheets", "cut short", "xls", "ods"],
)
def test_a_doubtful_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x" * 2**21, "larger than the limit of 1 MB"),
        (zipped("xl/workbook.xml", " " * 2**21), "unpacks to more than 1 MB"),
        ("ID" + ",x" * 50 + "\n1" * 50, "more than 1,000 cells"),
        (workbook(Class=[["ID"], {"XFD": 1}]), "more than 1,000 cells"),
    ],
    ids=["text", "packed", "short rows", "far cell"],
)
def test_huge_input_is_refused(read, monkeypatch, content, message):
    monkeypatch.setattr(tables, "MAX_TABLE_MB", 1)
    monkeypatch.setattr(tables, "MAX_CELLS", 1000)
    with pytest.raises(UsageError, match=message):
        read(content)
