"""A table's text turned over, so that its columns become its rows."""

from collections.abc import Iterator
from itertools import islice

from engine.errors import DataError
from engine.progress import Progress
from engine.reading.cells import is_number
from engine.reading.dialect import Dialect, Record, line_number
from engine.reading.header import looks_like_header
from engine.reading.kinds import column_kinds, filled, is_comment
from engine.reading.layout import excerpt, first_records, usual_width
from engine.reading.limits import MOST_COLUMNS
from engine.wording import count

_CELLS_AT_ONCE = 100_000


def transposed(
    name: str, text: str, start: int, dialect: Dialect, progress: Progress
) -> tuple[str, Dialect, tuple[str, ...]]:
    """The new text, its dialect, and notes. It is then read as if it had been saved that way."""
    top = list(filter(_is_row, first_records(name, text, start, dialect)))
    width = usual_width(top)
    mark = dialect.delimiter if dialect.delimiter in (",", ";") else "\t"
    skipped: list[Record] = []
    rows = _rows(text, dialect.records(text, start), width, skipped, progress)
    rows = _with_worded_names(rows, [r.cells for r in top if len(r.cells) == width])
    lines: list[list[str]] = [[] for _ in range(width)]
    taken = 0
    while block := list(islice(rows, _CELLS_AT_ONCE // width + 1)):
        if (taken := taken + len(block)) > MOST_COLUMNS:
            raise DataError(
                f"Transposed, {name} has more than {MOST_COLUMNS:,} columns, the most that "
                "groupup reads. Save a part of it, such as the rows that vary most."
            )
        for pieces, cells in zip(lines, zip(*block, strict=True), strict=True):
            pieces.append(mark.join(_quoted(cell, mark) for cell in cells))
    notes = ["Transposed: each column of the file is a row here."]
    if skipped:
        amount = count(len(skipped), "line")
        notes.append(f"Skipped {amount} outside the table, from {excerpt(*skipped[0].cells)}.")
    return "\n".join(map(mark.join, lines)), Dialect(mark), tuple(notes)


def _is_row(record: Record) -> bool:
    return len(filled(record.cells)) > 1 and not is_comment(record.cells)


def _rows(
    text: str, records: Iterator[Record], width: int, skipped: list[Record], progress: Progress
) -> Iterator[list[str]]:
    is_first = True
    for record in records:
        progress("transposing", record.start / len(text))
        row = record.cells
        if not filled(row):
            continue
        if is_first and len(row) == width - 1 > 1:  # R leaves out the heading of its row names.
            row = ["", *row]
        fits = len(row) >= width and not filled(row[width:])
        if fits and (_is_row(record) or width == 1):
            is_first = False
            yield row[:width]
        elif is_first or not _is_row(record):
            skipped.append(record)
        else:
            raise DataError(
                f"Line {line_number(text, record.start):,} has {count(len(row), 'value')} where "
                f"the table has {width}, so it cannot be transposed."
            )


def _with_worded_names(rows: Iterator[list[str]], top: list[list[str]]) -> Iterator[list[str]]:
    """Numbers that name the columns, such as times, must not become a column to cluster on."""
    for first in islice(rows, 1):
        below = [row for row in top if row != first]
        is_header = bool(below) and looks_like_header(first, below, column_kinds(below))
        yield [f"column {c.strip()}" if is_header and is_number(c) else c for c in first]
    yield from rows


def _quoted(cell: str, mark: str) -> str:
    is_bare = mark not in cell and '"' not in cell and "\n" not in cell
    return cell if is_bare else '"' + cell.replace('"', '""') + '"'
