"""A table as an Excel workbook: numbers as numbers, dates as dates, and text as text."""

import math
import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from engine.data.table import Table
from engine.progress import Progress
from engine.writing.saving import Destination

# Excel's own limits. The header takes one of its 1,048,576 rows.
MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767

# Excel has no earlier dates, and takes 1900 for a leap year.
_FIRST_DATE = datetime(1900, 3, 1)
# Only forms that cannot be read two ways: 03/01/2025 stays text.
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,3}0*)?)?)?|\d\d?\.\d\d?\.\d{4}")
# As a number, a code would lose its leading zeros or its digits past the fifteenth.
_CODE = re.compile(r"0\d+|\d{16,}")
_SIGNS = re.compile(r"-?([$€£¥]?).*?( ?[%$€£¥])?")
# In characters. A date too wide for its column would show as ####.
_NARROWEST, _WIDEST = 10, 40
_ROWS_MEASURED = 100


def save_workbook(destination: Destination, table: Table, progress: Progress) -> None:
    """Rows pass through a temporary file, so memory does not grow with the table."""
    _check(destination, len(table), MOST_ROWS, "a sheet", "rows")
    _check(destination, len(table.columns), MOST_COLUMNS, "a sheet", "columns")
    with destination.writing() as file, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _SheetWriter(book, destination)
        try:
            sheet.write_table(table, progress)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.release()


def _check(destination: Destination, amount: int, most: int, holder: str, unit: str) -> None:
    if amount > most:
        raise destination.refusal(
            f"{holder} holds {most:,} {unit}, and this one needs {amount:,}. End the name in .csv."
        )


class _SheetWriter:
    def __init__(self, book: Any, destination: Destination) -> None:
        self._sheet, self._destination = book.add_worksheet("Groups"), destination
        self._bold = book.add_format({"bold": True})
        self._shown_as = cache(lambda pattern: book.add_format({"num_format": pattern}))

    def write_table(self, table: Table, progress: Progress) -> None:
        self._sheet.freeze_panes(1, 0)
        top = next(table.blocks())[:_ROWS_MEASURED]
        for place, column in enumerate(table.columns):
            longest = max(_NARROWEST, *map(len, [column.name, *column.cells(top)]))
            self._sheet.set_column(place, place, min(longest, _WIDEST) + 2)
            self._text(0, place, column.name, self._bold)
        for rows in table.blocks():
            progress("writing the rows", rows[0] / len(table))
            pairs = [
                zip(column.cells(rows), column.numbers[rows].tolist(), strict=True)
                for column in table.columns
            ]
            for row, cells in enumerate(zip(*pairs, strict=True), int(rows[0]) + 1):
                for place, (cell, number) in enumerate(cells):
                    self._cell(row, place, cell, number)

    def release(self) -> None:
        """The library leaves its temporary file open if the book is never closed."""
        self._sheet.row_data_fh.close()

    def _cell(self, row: int, place: int, cell: str, number: float) -> None:
        typed = cell.strip()
        if math.isfinite(number) and not _CODE.fullmatch(typed):
            signs = None if typed[:1].isdigit() and typed[-1].isdigit() else _SIGNS.fullmatch(typed)
            pattern = signs and any(signs.groups()) and '"{}"General"{}"'.format(*signs.groups(""))
            self._sheet.write_number(row, place, number, self._shown_as(pattern or "General"))
        elif date := _date(typed):
            pattern = "yyyy-mm-dd hh:mm:ss" if ":" in typed else "yyyy-mm-dd"
            self._sheet.write_datetime(row, place, date, self._shown_as(pattern))
        elif cell:
            self._text(row, place, cell)

    def _text(self, row: int, place: int, text: str, *style: Any) -> None:
        _check(self._destination, len(text), MOST_CHARACTERS, "a cell", "characters")
        text = text.encode("utf-8", "replace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):
            # The library would copy such text into the file as XML. In pieces it is escaped.
            self._sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
        else:
            self._sheet.write_string(row, place, text, *style)


def _date(cell: str) -> datetime | None:
    if _DATE.fullmatch(cell):
        with suppress(ValueError):
            is_iso = "-" in cell
            date = datetime.fromisoformat(cell) if is_iso else datetime.strptime(cell, "%d.%m.%Y")
            return date if date >= _FIRST_DATE else None
    return None
