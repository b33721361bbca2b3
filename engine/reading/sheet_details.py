"""What an xlsx sheet says beyond its values, which the library that reads those leaves out."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from xml.etree import ElementTree

Place = tuple[int, int]
"""A cell's row and column, from 0."""

_BUILT_IN_DATES = dict.fromkeys(("14", "15", "16", "17", "22"), "d")
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_PADDED = re.compile(r"0{2,}(-0+)*")
_CELL = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)(\d+)")'
_VALUE = rb"<(?:\w+:)?v>([^<]*)<"
_FORMULA = rb"<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*"
_HIDDEN = rb'<(?:\w+:)?%b ([^>]*\bhidden="(?:1|true)"[^>]*)>'


@dataclass(frozen=True)
class Details:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)
    """Formulas that a program wrote and no spreadsheet has worked out."""
    shown: dict[Place, str] = field(default_factory=dict)
    """Cells whose format is part of what they say: codes such as 00520, and dates before 1900."""


def sheet_details(archive: zipfile.ZipFile, name: str) -> Details:
    """The sheet is searched as text: parsing it again would take ten times as long as reading."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = archive.read(_sheet_part(archive, book, name))
    is_1904 = any(e.get("date1904") in ("1", "true") for e in book.iterfind("{*}workbookPr"))
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
    return Details(
        {_number(b"r", tag) - 1 for tag in re.findall(_HIDDEN % b"row", sheet)},
        [
            range(_number(b"min", tag) - 1, _number(b"max", tag))
            for tag in re.findall(_HIDDEN % b"col", sheet)
        ],
        _uncalculated(sheet, book),
        dict(_shown(sheet, _number_formats(archive), epoch)),
    )


def _sheet_part(archive: zipfile.ZipFile, book: ElementTree.Element, name: str) -> str:
    sheets = {sheet.get("name"): sheet for sheet in book.iterfind("{*}sheets/{*}sheet")}
    ids = [value for key, value in sheets[name].items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return posixpath.normpath(posixpath.join("/xl", targets[ids[0]])).lstrip("/")


def _number(attribute: bytes, tag: bytes) -> int:
    found = re.search(rb'\b%b="(\d+)"' % attribute, tag)
    return int(found[1]) if found else 0


def _place(letters: bytes, row: bytes) -> Place:
    column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(row) - 1, column - 1


def _uncalculated(sheet: bytes, book: ElementTree.Element) -> list[Place]:
    """They have no value; or all have 0, in a book that asks to be calculated when opened."""
    if not re.search(rb"[<:]f[ >/]", sheet):
        return []
    cells = re.findall(_CELL + rb"([^>]*)>\s*" + _FORMULA + rb"(?:%b)?" % _VALUE, sheet)
    asks = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    all_zero = asks and all(value == b"0" for *_, value in cells)
    return [
        _place(letters, row)
        for letters, row, tag, value in cells
        if all_zero or (not value and b't="str"' not in tag)
    ]


def _number_formats(archive: zipfile.ZipFile) -> list[str]:
    """The format of each style, by the style's number."""
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_DATES | {e.get("numFmtId", ""): e.get("formatCode", "") for e in own}
    used = (style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return [codes.get(number, "").replace("\\-", "-") for number in used]


def _shown(sheet: bytes, formats: list[str], epoch: datetime) -> Iterator[tuple[Place, str]]:
    padded = {style for style, code in enumerate(formats) if _PADDED.fullmatch(code)}
    dates = {s for s, code in enumerate(formats) if {*"dy"} & {*_LITERAL.sub("", code).lower()}}
    if not padded and not (dates and b"v>-" in sheet):
        return
    styles = "|".join(map(str, padded | dates)).encode()
    cell = _CELL + rb'(?![^>]*\bt="[^n])[^>]*?\bs="(%b)"[^>]*>\s*(?:%b)?' % (styles, _FORMULA)
    for found in re.finditer(cell + _VALUE, sheet):
        letters, row, style, value = found.groups()
        if int(style) in padded and value.isdigit():
            yield _place(letters, row), _with_zeros(value.decode(), formats[int(style)])
        elif int(style) in dates and value.startswith(b"-"):
            moment = epoch + timedelta(seconds=round(float(value) * 86_400))
            yield _place(letters, row), str(moment).removesuffix(" 00:00:00")


def _with_zeros(digits: str, code: str) -> str:
    """520 in the format 00000 is 00520, and in 00-000 it is 00-520."""
    if len(digits) > code.count("0"):
        return digits
    left = iter(digits.zfill(code.count("0")))
    return "".join(next(left) if sign == "0" else sign for sign in code)
