"""CSV files as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.errors import UsageError

MAX_TABLE_MB = 50
MAX_TITLE_ROWS = 20

HeaderTest = Callable[[list[str], list[str]], bool]  # given a row's and the next row's filled cells


@dataclass(frozen=True)
class Table:
    path: Path
    delimiter: str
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
    return "".join(filter(str.isalnum, title.casefold()))


def read_table(path: Path, is_header: HeaderTest) -> Table | None:
    """Read the table under the first row that `is_header` accepts, if there is one."""
    text = _read_text(path)
    csv.field_size_limit(MAX_TABLE_MB * 2**20)
    readings = []
    for delimiter in "|\t;,":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        rows = [(line, row) for line, row in rows if any(row)]
        filled = [list(filter(None, row)) for _, row in rows[: MAX_TITLE_ROWS + 1]]
        for index, (row, below) in enumerate(zip(filled, [*filled[1:], []], strict=False)):
            if is_header(row, below):
                readings.append((len(row), delimiter, rows[index:]))
                break
    if not readings:
        return None
    _, delimiter, [(_, header), *rows] = max(readings, key=lambda reading: reading[0])
    return _under(header, rows, path, delimiter)


def to_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. A lone dash is none."""
    return f"'{cell}" if re.match(r"\s*[=+@-].|[\t\r]", cell, re.DOTALL) else cell


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TABLE_MB * 2**20:
        raise UsageError(f"{path} is larger than the limit of {MAX_TABLE_MB} MB")
    try:
        return path.read_bytes().decode("utf-8-sig").replace("\0", "")
    except UnicodeError:
        raise UsageError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None


def _under(
    header: list[str], rows: list[tuple[int, list[str]]], path: Path, delimiter: str
) -> Table:
    titled = [index for index, title in enumerate(header) if title]
    table = Table(path, delimiter, [header[index] for index in titled], {})
    for line, row in rows:
        if any(row[len(header) :]):
            raise table.error(line, f"too many cells; put quotes around any with {delimiter!r}")
        if row != header:
            table.rows[line] = [row[index] if index < len(row) else "" for index in titled]
    return table
