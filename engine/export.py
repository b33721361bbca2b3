"""The file's own rows with their clusters, as CSV that a spreadsheet opens rightly."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from engine.analysis.report import Report
from engine.arrays import Floats, Ints
from engine.dataset import Dataset
from engine.progress import Progress, unwatched
from engine.table import Column

ADDED = ("cluster", "distance_to_centre")

_CELLS_AT_ONCE = 100_000
# Without it Excel takes UTF-8 for a local encoding. Plain ASCII goes without, for scripts' sake.
_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# What starts like a formula but is none: a number, or the dashes that stand for no answer.
_HARMLESS = re.compile(r" *([+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?|-+) *", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def added_names(taken: Sequence[str]) -> list[str]:
    """The two new columns' names; both get a number if either is taken."""
    used = {name.strip().casefold() for name in taken}
    suffixes = (f"_{number}" * (number > 1) for number in count(1))
    suffix = next(s for s in suffixes if not any(name + s in used for name in ADDED))
    return [name + suffix for name in ADDED]


def rows_as_csv(report: Report, progress: Progress = unwatched) -> Iterator[str]:
    """Every row and column of the file in order, then cluster and distance; a piece at a time.

    A file with decimal commas keeps them, and so gets semicolons: its owner's spreadsheet would
    take 1.5 for a date.
    """
    data, source = report.data, report.data.source
    columns, headings = _columns(data)
    decimal = source.table.decimal if source else "."
    delimiter = ";" if decimal == "," else ","
    length = len(columns[0].numbers)
    added = np.full((len(ADDED), length), np.nan)
    added[:, source.rows if source else slice(None)] = report.result.labels, report.distances
    headings += added_names([*headings, *(column.name for column in columns)])
    header = delimiter.join(_text_cell(heading, delimiter) for heading in headings)
    step = max(_CELLS_AT_ONCE // len(columns), 1)
    blocks = [range(start, min(start + step, length)) for start in range(0, length, step)]
    is_ascii = header.isascii() and _all_ascii(columns, blocks, progress)
    yield f"{_BYTE_ORDER_MARK * (not is_ascii)}{header}\r\n"
    for block in blocks:
        progress("writing the rows", block.start / length)
        rows = np.arange(block.start, block.stop)
        cells = [_cells(column, rows, decimal, delimiter) for column in columns]
        cells += [_written(numbers[rows], decimal) for numbers in added]
        yield "\r\n".join(map(delimiter.join, zip(*cells, strict=True))) + "\r\n"


def _columns(data: Dataset) -> tuple[list[Column], list[str]]:
    """The columns, and their headings as typed unless the user gave them names."""
    if data.source is None:
        values = data.scaling.undo(data.values)
        return [*map(Column, data.columns, values.T)], list(data.columns)
    columns = [use.column for use in data.source.uses]
    return columns, [column.name for column in columns]


def _all_ascii(columns: Sequence[Column], blocks: Sequence[range], progress: Progress) -> bool:
    for block in blocks:
        progress("looking through the rows", block.start / blocks[-1].stop)
        for column in columns:
            texts = block.start + np.flatnonzero(np.isnan(column.numbers[block.start : block.stop]))
            if not "".join(column.cells(texts)).isascii():
                return False
    return True


def _written(numbers: Floats, decimal: str) -> list[str]:
    texts = Column("", numbers).cells(np.arange(len(numbers)))
    return texts if decimal == "." else [text.replace(".", decimal) for text in texts]


def _cells(column: Column, rows: Ints, decimal: str, delimiter: str) -> list[str]:
    cells, numbers = column.cells(rows), column.numbers[rows]
    is_number = np.isfinite(numbers)
    has_other_marks = re.compile(f"[^0-9eE+{decimal}-]").search
    doubtful = (
        np.flatnonzero(~is_number) if not has_other_marks("".join(cells)) else range(len(rows))
    )
    safe: dict[str, str] = {}  # Answers repeat.
    for row in doubtful:
        cell = cells[row]
        if cell not in safe:
            if is_number[row] and not has_other_marks(cell):
                continue
            if is_number[row] and not _reads_as_typed(cell, decimal):
                safe[cell] = _written(numbers[row : row + 1], decimal)[0]
            else:
                safe[cell] = _text_cell(cell, delimiter)
        cells[row] = safe[cell]
    return cells


def _reads_as_typed(number: str, decimal: str) -> bool:
    """12 % and 1,200 keep their form. A sign before them, or a typeset minus, would not do."""
    other_mark = decimal == "," and "." in number and "," not in number
    return number.isascii() and not other_mark and not _FORMULA_START.match(number)


def _text_cell(text: str, delimiter: str) -> str:
    """An apostrophe keeps a formula text, also where another region's spreadsheet would split."""
    other = ";" if delimiter == "," else ","
    parts = [text] if _HARMLESS.fullmatch(text) else text.split(other)
    text = other.join(
        f"'{part}" if _is_formula(part) and not (index and part[0] == " ") else part
        for index, part in enumerate(parts)
    )
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _is_formula(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _HARMLESS.fullmatch(text)
