"""The file's own rows with their clusters, as CSV that a spreadsheet opens rightly."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np

from engine.analysis.report import Report
from engine.data.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.table import Column
from engine.progress import Progress, unwatched
from engine.reading.cells import read_with, tidy

ADDED = ("cluster", "distance_to_centre")

_CELLS_AT_ONCE = 20_000
_ROWS_LOOKED_AT = 100
# Without it Excel takes UTF-8 for a local encoding. Plain ASCII goes without, for scripts' sake.
_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# What starts like a formula but is none: a number, or the dashes that stand for no answer.
_HARMLESS = re.compile(r" *([+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?|-+) *", re.ASCII)
_BREAKS = {",": re.compile(r"([;\t\r\n])"), ";": re.compile(r"([,\t\r\n])")}
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def added_names(taken: Sequence[str], own: Sequence[str] = ()) -> list[str]:
    """The new columns' names, the method's `own` last. All get a number if any is taken."""
    used = {name.strip().casefold() for name in taken}
    names = [*ADDED, *(f"cluster_{name}" for name in own)]
    suffixes = chain([""], (f"_{number}" for number in count(2)))
    suffix = next(s for s in suffixes if not any((name + s).casefold() in used for name in names))
    return [name + suffix for name in names]


def rows_as_csv(report: Report, progress: Progress = unwatched) -> Iterator[str]:
    """Every row and column of the file in order, then what the result adds; a piece at a time.

    A file with decimal commas keeps them, and so gets semicolons: its owner's spreadsheet would
    take 1.5 for a date.
    """
    data, source = report.data, report.data.source
    columns, headings = _columns(data)
    decimal = source.table.decimal if source else "."
    delimiter = ";" if decimal == "," else ","
    length = len(columns[0].numbers)
    own = report.result.row_columns
    values = (report.result.labels, report.distances, *own.values())
    added = np.full((len(values), length), np.nan)
    added[:, source.rows if source else slice(None)] = values
    headings += added_names([*headings, *(column.name for column in columns)], list(own))
    header = delimiter.join(_text_cell(heading, delimiter) for heading in headings)
    step = max(_CELLS_AT_ONCE // len(columns), 1)
    yield f"{'' if _is_ascii(header, columns) else _BYTE_ORDER_MARK}{header}\r\n"
    for start in range(0, length, step):
        progress("writing the rows", start / length)
        rows = np.arange(start, min(start + step, length))
        cells = [_cells(column, rows, decimal, delimiter) for column in columns]
        cells += [_written(numbers[rows], decimal) for numbers in added]
        yield "\r\n".join(map(delimiter.join, zip(*cells, strict=True))) + "\r\n"


def _columns(data: Dataset) -> tuple[list[Column], list[str]]:
    """The columns, and their headings as typed unless the user gave them names."""
    if data.source is None:
        values = data.scaling.undo(data.values)
        return [*map(Column, data.columns, values.T)], list(data.columns)
    columns = [use.column for use in data.source.uses]
    return columns, [c.name if c.heading is None else c.heading for c in columns]


def _is_ascii(header: str, columns: Sequence[Column]) -> bool:
    """Of the numbers only the first are looked at, for a currency sign."""
    first = np.arange(min(len(columns[0].numbers), _ROWS_LOOKED_AT))
    texts = (
        text for c in columns for text in chain(c.cells(first), c.words.texts if c.words else ())
    )
    return header.isascii() and all(map(str.isascii, texts))


def _written(numbers: Floats, decimal: str) -> list[str]:
    texts = Column("", numbers).cells(np.arange(len(numbers)))
    return texts if decimal == "." else [text.replace(".", decimal) for text in texts]


def _cells(column: Column, rows: Ints, decimal: str, delimiter: str) -> list[str]:
    cells, numbers = column.cells(rows), column.numbers[rows]
    if _are_plain(cells, numbers, decimal):
        return cells
    safe = {
        cell: _text_cell(cell, delimiter) if math.isnan(n) else _number_cell(cell, n, decimal)
        for cell, n in dict(zip(cells, numbers.tolist(), strict=True)).items()
    }
    return [safe[cell] for cell in cells]


def _are_plain(cells: list[str], numbers: Floats, decimal: str) -> bool:
    """The usual case, told at once for a whole block: bare numbers that say what was read."""
    if np.isnan(numbers).any() or re.search(f"[^0-9eE+{decimal}-]", "".join(cells)):
        return False
    pointed = cells if decimal == "." else [cell.replace(decimal, ".") for cell in cells]
    try:
        return [*map(float, pointed)] == numbers.tolist()
    except ValueError:
        return False


def _number_cell(cell: str, number: float, decimal: str) -> str:
    """12 % and 1,200 keep their form. A typeset minus, or the other decimal mark, would not do."""
    typed = tidy(cell).replace("−", "-").replace("–", "-")
    if read_with(typed, decimal) != number:
        return _written(np.array([number]), decimal)[0]
    return f'"{typed}"' if "," in typed and decimal != "," else typed


def _text_cell(text: str, delimiter: str) -> str:
    """An apostrophe keeps a formula text, also where another region's spreadsheet would split.

    Such a spreadsheet does not see a quote in mid-line, so a line break in the cell ends its row.
    """
    if not _HARMLESS.fullmatch(text):
        first, *rest = _BREAKS[delimiter].split(text)
        text = f"'{first}" if _is_formula(first) or text[:1] in ("\t", "\r") else first
        for mark, part in zip(rest[::2], rest[1::2], strict=True):
            is_prose = part[:1] == " " and mark in ",;"
            text += f"{mark}'{part}" if _is_formula(part) and not is_prose else mark + part
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _is_formula(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _HARMLESS.fullmatch(text)
