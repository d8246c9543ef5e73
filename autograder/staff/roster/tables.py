"""Tables as spreadsheets save them: text with separators, or an Excel workbook."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from autograder.support.errors import UsageError
from autograder.support.files import decode_text, is_unicode

MAX_TABLE_MB = 50
MAX_CELLS = 5_000_000
MAX_TITLE_ROWS = 20

Row = tuple[int, list[str]]  # a line number and its cells
HeaderTest = Callable[[list[str], list[str]], bool]  # given a row's and the next row's filled cells


@dataclass(frozen=True)
class Table:
    """A header and the filled rows under it. Every cell is text."""

    path: Path
    delimiter: str  # for a file made from this one: "," or ";", the two that Canvas imports
    header: list[str]
    rows: dict[int, list[str]]  # by line number, each as long as the header

    def column(self, *names: str) -> int | None:
        """Return the column with the first of these names that occurs, however it is spelt."""
        return next((self._columns[n] for n in map(plain, names) if n in self._columns), None)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {plain(title): at for at, title in reversed(list(enumerate(self.header)))}

    def error(self, line: int, problem: str) -> UsageError:
        return UsageError(f"{self.path}, line {line}: {problem}")


def plain(title: str) -> str:
    """Return only the letters and digits, in lower case."""
    return "".join(filter(str.isalnum, title.casefold()))


def read_table(path: Path, is_header: HeaderTest) -> Table | None:
    """Read the table under the first row that `is_header` accepts, if there is one."""
    if path.stat().st_size > MAX_TABLE_MB * 2**20:
        raise UsageError(f"{path} is larger than the limit of {MAX_TABLE_MB} MB")
    if zipfile.is_zipfile(path):
        return _read_workbook(path, is_header)
    return _read_csv(path, is_header)


def encoding_warning(path: Path, shown_as: Path) -> str:
    """Return a line for a text file whose encoding had to be assumed."""
    if zipfile.is_zipfile(path) or is_unicode(path.read_bytes()):
        return ""
    return (
        f"{shown_as} is not in Unicode, so it was read as Windows-1252 (Western European)."
        ' If names look wrong, save it as "CSV UTF-8" or .xlsx.'
    )


def _read_workbook(path: Path, is_header: HeaderTest) -> Table | None:
    from autograder.staff.roster.workbooks import read_sheets  # openpyxl is slow to import

    tables = {}
    for name, rows in read_sheets(path, MAX_TABLE_MB, MAX_CELLS).items():
        header = _find_header(rows, is_header)
        if header:
            width = len(header[1])  # a note to the right of the table is no part of it
            inside = [(line, cells[:width]) for line, cells in rows if any(cells[:width])]
            tables[name] = _table_under(header, inside, path, ",")
    if len(tables) > 1:
        sheets = ", ".join(map(repr, tables))
        raise UsageError(f"{path} has a table on each of the sheets {sheets}; keep only one")
    return next(iter(tables.values()), None)


def _read_csv(path: Path, is_header: HeaderTest) -> Table | None:
    text = decode_text(path.read_bytes())
    if "\0" in text:
        raise UsageError(f"{path} is neither text nor a whole .xlsx file; save it as .xlsx or CSV")
    # The separator is the one that gives a known header. csv.Sniffer cannot see past a title.
    headers = {}
    for delimiter in ",;\t|":
        header = _find_header(_csv_rows(text, delimiter), is_header)
        if header:
            headers[delimiter] = header
    if not headers:
        return None
    delimiter = max(headers, key=lambda delimiter: len(headers[delimiter][1]))
    table = _table_under(headers[delimiter], _csv_rows(text, delimiter), path, delimiter)
    if text.count('"') % 2:  # an open quote takes the lines below it into its cell
        for line, row in table.rows.items():
            if "\n" in "".join(row):
                raise table.error(line, 'a quote (") is never closed')
    return table


def _csv_rows(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_TABLE_MB * 2**20)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def _find_header(rows: Iterable[Row], is_header: HeaderTest) -> Row | None:
    top = list(islice(rows, MAX_TITLE_ROWS + 2))
    filled = [list(filter(None, cells)) for _, cells in top] + [[]]
    for index, row in enumerate(top[: MAX_TITLE_ROWS + 1]):
        if is_header(filled[index], filled[index + 1]):
            return row
    return None


def _table_under(header: Row, rows: Iterable[Row], path: Path, delimiter: str) -> Table:
    """Keep the columns that have a title, and skip a header that is repeated."""
    header_line, titles = header
    titled = [index for index, title in enumerate(titles) if title]
    table = Table(path, ";" if delimiter == ";" else ",", [titles[at] for at in titled], {})
    for line, row in rows:
        if line <= header_line or row == titles:
            continue
        if any(row[len(titles) :]):
            raise table.error(line, f"too many cells; put quotes around any with {delimiter!r}")
        table.rows[line] = [row[index] if index < len(row) else "" for index in titled]
        if len(table.rows) * len(titled) > MAX_CELLS:
            raise UsageError(f"{path} has more than {MAX_CELLS:,} cells")
    return table
