"""A table as an Excel workbook: numbers as numbers, dates as dates, and text as text.

The sheet's XML (ECMA-376) is streamed into the archive. Libraries either hold the whole sheet in
memory or put it in temporary files, which a killed process leaves behind with the user's data.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

from engine.data.table import Table
from engine.progress import Progress
from engine.reading.cells import WITH_SIGNS, column_letters
from engine.writing.saving import Destination

# Excel's own limits. The header takes one of its 1,048,576 rows.
MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767

# Excel has no earlier dates, and takes 1900 for a leap year.
_FIRST_DATE, _DAY_ZERO = datetime(1900, 3, 1), datetime(1899, 12, 30)
# Only forms that cannot be read two ways: 03/01/2025 stays text.
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,3}0*)?)?)?|\d\d?\.\d\d?\.\d{4}")
# As a number, a code would lose its leading zeros or its digits past the fifteenth.
_CODE = re.compile(r"0\d+|\d{16,}")
# What XML cannot hold is written as _x001B_, so text of that form needs escaping too.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# In characters. A date too wide for its column would show as ####.
_NARROWEST, _WIDEST = 10, 40
_ROWS_MEASURED = 100
# A larger sheet may pass 2 GB and need Zip64, which older spreadsheets cannot open.
_MOST_CELLS_IN_PLAIN_ZIP = 10_000_000
# Styles 0 and 1 are plain and bold. Excel's own number formats end at 163.
_FIRST_STYLE, _FIRST_FORMAT = 2, 164

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINK = f"{_SCHEMAS}/officeDocument/2006/relationships"
_LINKS = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
_TYPE = 'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml'
_FIXED_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default '
    'Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    f'<Override PartName="/xl/workbook.xml" {_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" {_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" {_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'{_LINKS}<Relationship Id="rId1" Type="{_LINK}/officeDocument" '
    'Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINK}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Groups" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f'{_LINKS}<Relationship Id="rId1" Type="{_LINK}/worksheet" '
    f'Target="worksheets/sheet1.xml"/><Relationship Id="rId2" Type="{_LINK}/styles" '
    'Target="styles.xml"/></Relationships>',
}


def save_workbook(destination: Destination, table: Table, progress: Progress) -> None:
    _check(destination, len(table), MOST_ROWS, "a sheet", "rows")
    _check(destination, len(table.columns), MOST_COLUMNS, "a sheet", "columns")
    sheet = _SheetWriter(destination)
    is_huge = len(table) * len(table.columns) > _MOST_CELLS_IN_PLAIN_ZIP
    with destination.writing() as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as book:
        for name, xml in _FIXED_PARTS.items():
            book.writestr(name, xml)
        with book.open("xl/worksheets/sheet1.xml", "w", force_zip64=is_huge) as part:
            for xml in sheet.xml(table, progress):
                part.write(xml.encode("utf-8", "replace"))
        book.writestr("xl/styles.xml", sheet.styles())


def _check(destination: Destination, amount: int, most: int, holder: str, unit: str) -> None:
    if amount > most:
        raise destination.refusal(
            f"{holder} holds {most:,} {unit}, and this one needs {amount:,}. End the name in .csv."
        )


class _SheetWriter:
    def __init__(self, destination: Destination) -> None:
        self._destination, self._formats = destination, dict[str, int]()

    def xml(self, table: Table, progress: Progress) -> Iterator[str]:
        yield (
            f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" '
            'topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        )
        yield "<cols>"
        top = next(table.blocks())[:_ROWS_MEASURED]
        for place, column in enumerate(table.columns, 1):
            width = min(max(_NARROWEST, *map(len, [column.name, *column.cells(top)])), _WIDEST) + 2
            yield f'<col min="{place}" max="{place}" width="{width}" customWidth="1"/>'
        lettered = [(column_letters(place), column) for place, column in enumerate(table.columns)]
        names = "".join(f'<c r="{at}1" s="1"{self._text(c.name)}</c>' for at, c in lettered)
        yield f'</cols><sheetData><row r="1">{names}</row>'
        for rows in table.blocks():
            progress("writing the rows", rows[0] / len(table))
            lines = (rows + 2).tolist()
            columns = []
            for at, column in lettered:
                cells = map(self._cell, column.cells(rows), column.numbers[rows].tolist())
                columns.append(
                    [c and f'<c r="{at}{n}"{c}</c>' for n, c in zip(lines, cells, strict=True)]
                )
            whole = zip(lines, map("".join, zip(*columns, strict=True)), strict=True)
            yield "".join(f'<row r="{line}">{cells}</row>' for line, cells in whole)
        yield "</sheetData></worksheet>"

    def styles(self) -> str:
        codes = dict(enumerate(map(escape, self._formats), _FIRST_FORMAT))
        formats = "".join(f'<numFmt numFmtId="{n}" formatCode="{c}"/>' for n, c in codes.items())
        styles = "".join(f'<xf numFmtId="{n}" applyNumberFormat="1"/>' for n in codes)
        font = '<sz val="11"/><name val="Calibri"/></font>'
        return (
            f"<styleSheet {_MAIN}>{formats and f'<numFmts>{formats}</numFmts>'}"
            f"<fonts><font>{font}<font><b/>{font}</fonts><fills><fill><patternFill/></fill>"
            '<fill><patternFill patternType="gray125"/></fill></fills><borders><border/>'
            '</borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/>'
            f'<xf numFmtId="0" fontId="1" applyFont="1"/>{styles}</cellXfs><cellStyles>'
            '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
        )

    def _cell(self, cell: str, number: float) -> str:
        """A cell's XML from after its place, or "" for an empty one."""
        typed = cell.strip()
        if math.isfinite(number) and not _CODE.fullmatch(typed):
            is_plain = typed[:1] in "-0123456789" and typed[1:2] in ".0123456789"
            found = None if is_plain and typed[-1:].isdigit() else re.fullmatch(WITH_SIGNS, typed)
            if not (found and (found[2] or found[4])):
                return f"><v>{number!r}</v>"
            shown = f'"{found[2]}"General"{found[4]}"'
        elif date := _date(typed):
            shown = "yyyy-mm-dd hh:mm:ss" if ":" in typed else "yyyy-mm-dd"
            number = (date - _DAY_ZERO) / timedelta(days=1)
        else:
            return cell and self._text(cell)
        style = _FIRST_STYLE + self._formats.setdefault(shown, len(self._formats))
        return f' s="{style}"><v>{number!r}</v>'

    def _text(self, text: str) -> str:
        _check(self._destination, len(text), MOST_CHARACTERS, "a cell", "characters")
        text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
        return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _date(cell: str) -> datetime | None:
    if _DATE.fullmatch(cell):
        with suppress(ValueError):
            is_iso = "-" in cell
            date = datetime.fromisoformat(cell) if is_iso else datetime.strptime(cell, "%d.%m.%Y")
            return date if date >= _FIRST_DATE else None
    return None
