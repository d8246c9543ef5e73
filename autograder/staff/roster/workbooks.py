"""The cells of an Excel workbook, as the text that they stand for."""

import re
import warnings
from datetime import datetime, time
from pathlib import Path
from zipfile import ZipFile

import openpyxl
from openpyxl.styles.numbers import is_datetime

from autograder.support.errors import UsageError

Sheet = list[tuple[int, list[str]]]  # the rows that are not empty, each with its number


def read_sheets(path: Path, max_mb: int, max_cells: int) -> dict[str, Sheet]:
    """Return the visible sheets by name. A formula gives the value that Excel last showed."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_mb * 2**20:
                raise UsageError(f"{path} unpacks to more than {max_mb} MB; save it as CSV")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and features that we do not read
            return _read_sheets(path, max_cells)
    except UsageError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UsageError(
            f"{path} is damaged or is not an .xlsx workbook; save it as .xlsx or CSV"
        ) from error


def _read_sheets(path: Path, max_cells: int) -> dict[str, Sheet]:
    sheets: dict[str, Sheet] = {}
    cells_read = 0
    with path.open("rb") as file:  # given a path, openpyxl would insist on its suffix
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs state a wrong size, which would drop rows
            sheets[sheet.title] = []
            for number, row in enumerate(sheet.iter_rows(), start=1):
                cells_read += len(row) or 1
                if cells_read > max_cells:
                    raise UsageError(f"{path} has more than {max_cells:,} cells")
                cells = [_text(cell.value, cell.number_format or "") for cell in row]
                if any(cells):
                    sheets[sheet.title].append((number, cells))
    return sheets


def _text(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        is_whole_day = value.time() == time.min and is_datetime(number_format.lower()) == "date"
        return str(value.date()) if is_whole_day else value.isoformat(" ", "seconds")
    if isinstance(value, float):
        value = f"{value:.15g}"  # Excel keeps 15 digits
    if re.fullmatch("0+", number_format) and str(value).isdecimal():  # an id such as 0012345
        return str(value).zfill(len(number_format))
    return str(value).strip()
