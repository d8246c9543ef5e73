"""A gradebook that has been through Excel still gives a file that Canvas imports."""

import io

import openpyxl
import pytest

from autograder.support.files import to_csv

EXPORT = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Sums (51)"],
    ["    Points Possible", None, None, None, None, 10],
    ["Müller, Zoë", 11, 202612345678, "zm", "=A", None],
]


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in EXPORT:
        book.active.append(row)
    book.active["E3"].data_type = "s"  # text, not a formula
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "export",
    [to_csv(EXPORT).encode("cp1252"), to_csv(EXPORT, "\t").encode("utf-16"), workbook()],
    ids=["CSV", "Unicode Text", "xlsx"],
)
def test_the_import_is_utf_8_with_commas(batch, code, out, export):
    batch({"müllerzoë_11_1_sums.py": code.six}, gradebook=export)
    assert (out / "gradebook-import.csv").read_text("utf-8").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Sums (51)",
        "    Points Possible,,,,,10",
        '"Müller, Zoë",11,202612345678,zm,\'=A,6.00',
    ]
