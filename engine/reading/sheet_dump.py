"""A program: a workbook on standard input, one sheet as tab-separated text on standard output.

It runs in a process of its own, with capped memory, because the library lays a sheet out in full:
two far-apart cells in a tiny file can ask for gigabytes. Of groupup it imports only the module
beside it, so that it starts quickly. The last line of output is JSON: the sheets' names, the one
that was written, if any, and what there is to say about it.
"""

import csv
import io
import json
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TextIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

if TYPE_CHECKING:
    from engine.reading.sheet_details import Details, Place, sheet_details
else:
    sys.path.append(os.path.dirname(__file__))
    from sheet_details import Details, Place, sheet_details

# A sheet with less than this share of the largest one's cells is a cover or a code book.
_COVER_SHARE = 0.1
_NO_DATA = re.compile(
    r"code ?book|(data )?dictionary|variables|read ?me|info|about|notes|legend|meta ?data|cover"
    r"|instructions|contents|summary",
    re.IGNORECASE,
)


def _choose(book: CalamineWorkbook, names: list[str], wanted: str) -> str | None:
    if wanted:
        numbered = {str(place): name for place, name in enumerate(names, 1)}
        named = {name.strip().casefold(): name for name in names}
        return (numbered | named).get(wanted.strip().casefold())
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = [name for name in names if name in shown] or names
    names = [name for name in names if not _NO_DATA.fullmatch(name.strip())] or names
    if len(names) < 2:
        return next(iter(names), None)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sizes = [sheet.height * sheet.width for sheet in sheets]
    return next(
        n for n, size in zip(names, sizes, strict=True) if size >= _COVER_SHARE * max(sizes)
    )


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, timedelta):
        cell = round(cell / timedelta(hours=1), 8)
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell)


def _sheet(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[tuple[Place, Place]]]:
    """With the corners of its merged cells, which the library does not know in an ods file."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _details(content: io.BytesIO, name: str) -> Details:
    """None are known of the other formats, or of an xlsx file with its parts in odd places."""
    try:
        return sheet_details(zipfile.ZipFile(content), name)
    except (zipfile.BadZipFile, LookupError, SyntaxError, ValueError, OverflowError):
        return Details()


def _rows(
    sheet: CalamineSheet, merges: list[tuple[Place, Place]], details: Details
) -> Iterator[list[Any]]:
    """The rows from the sheet's first, as they are shown. A merged cell holds for its rows."""
    left = sheet.start[1] if sheet.start else 0
    replaced: dict[int, dict[int, Any]] = {}
    for (row, column), text in (details.shown | dict.fromkeys(details.uncalculated, "")).items():
        replaced.setdefault(row, {})[column - left] = text
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, right) in merges:
        if column == right:  # A wider one is a title, or heads a group of columns.
            merged.setdefault(top, []).append((column - left, bottom))
    for number, cells in enumerate(sheet.iter_rows()):
        for place, value in replaced.pop(number, {}).items():
            if 0 <= place < len(cells):
                cells[place] = value
        for place, bottom in merged.pop(number, ()):
            if number < bottom and 0 <= place < len(cells):
                replaced.setdefault(number + 1, {})[place] = cells[place]
                merged.setdefault(number + 1, []).append((place, bottom))
        yield cells


def _cap_memory(memory: int) -> None:
    try:
        import resource
    except ImportError:  # On Windows only the library's own limit on a sheet's cells holds.
        return
    for limit, amount in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
        with suppress(ValueError, OSError):  # A lower limit is already in force.
            resource.setrlimit(limit, (amount, amount))


def _dump(out: TextIO, wanted: str, mark: str, most_text: int) -> dict[str, Any]:
    content = io.BytesIO(sys.stdin.buffer.read())
    book = CalamineWorkbook.from_filelike(content)
    names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    if (chosen := _choose(book, names, wanted)) is None:
        return {"sheets": names, "chosen": None}
    sheet, merges = _sheet(book, chosen)
    details = _details(content, chosen)
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
    hidden_rows, types = 0, set[type]()
    for number, cells in enumerate(_rows(sheet, merges, details) if sheet.height else ()):
        hidden_rows += number in details.hidden_rows and any(cell != "" for cell in cells)
        types.update(map(type, cells))
        most_text -= writer.writerow([_text(cell, mark) for cell in cells])
        if most_text < 0:
            sys.exit(1)
    used = range(sheet.start[1], sheet.start[1] + sheet.width) if sheet.start else ()
    return {
        "sheets": names,
        "chosen": chosen,
        "hidden_rows": hidden_rows,
        "hidden_columns": [c for c in used if any(c in span for span in details.hidden_columns)],
        "uncalculated": sorted({column for _, column in details.uncalculated}),
        "has_durations": timedelta in types,
        "has_numbers": bool(types & {int, float}),
    }


def main(wanted: str, mark: str, memory: int, most_text: int) -> None:
    _cap_memory(memory)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="") as out:
        try:
            found = _dump(out, wanted, mark, most_text)
        except CalamineError as error:
            found = {"error": str(error)}
        out.write(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
