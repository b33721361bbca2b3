"""From a file's text to a table: its dialect, its layout, its rows and its columns' names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from engine.data.arrays import Ints
from engine.data.table import Column, Table, Words
from engine.errors import DataError
from engine.progress import Progress
from engine.reading.body import Body
from engine.reading.columns import named
from engine.reading.decimals import find_marks
from engine.reading.dialect import Dialect, Record, find_dialect, line_end, line_number
from engine.reading.layout import Layout, excerpt, find_layout
from engine.reading.limits import check_size
from engine.reading.options import FileOptions
from engine.reading.totals import count_totals
from engine.reading.transposing import transposed
from engine.wording import count

_COUNTED_AT_ONCE = 1 << 22
_NESTED = re.compile(r'\s*(\[\s*[\[{]|\{\s*"|<\?xml|<!doctype|<html)', re.IGNORECASE)


def text_table(
    name: str, text: str, options: FileOptions, progress: Progress, is_workbook: bool = False
) -> Table:
    if options.delimiter is None and _NESTED.match(text):
        raise DataError(f"{name} holds JSON, XML or HTML, not a table. Save it as CSV.")
    lines = 1
    for offset in range(0, len(text), _COUNTED_AT_ONCE):
        progress("reading", 0)
        lines += text.count("\n", offset, offset + _COUNTED_AT_ONCE)
    check_size(name, lines=lines - 1)
    start = 0
    for _ in range(min(options.skip or 0, lines)):
        start = line_end(text, start)
    dialect = Dialect("\t") if is_workbook else find_dialect(text, start, options)
    notes: tuple[str, ...] = ()
    if options.transpose:
        text, dialect, notes = transposed(name, text, start, dialect, progress)
        start, lines = 0, text.count("\n") + 1
    layout = find_layout(name, text, start, dialect, options)
    width = len(layout.kinds)
    check_size(name, lines=lines - 1, columns=width)
    sample = layout.sample + _later_commas(text, layout, dialect)
    marks = find_marks(text, sample, width, dialect.delimiter, options.decimal, is_workbook)
    body = Body(text, lines, dialect, layout, marks.of_columns, bool(options.pad))
    body.read(progress)
    typed = body.typed_rows()
    header = layout.header
    columns, said = named(
        Column(
            "",
            body.numbers(place),
            partial(typed.cells, place),
            label=header.labels[place] if header else "",
            heading=header.headings[place] if header else None,
            words=body.words(place),
        )
        for place in range(width)
    )
    if not columns or not len(typed.starts):
        raise DataError(f"{name} holds no table: it has no rows.")
    notes += layout.notes + marks.notes + body.notes + said
    progress("reading", 1)
    if totals := _closing_rows(columns, text, dialect, typed.starts, options.totals):
        first = dialect.record(text, int(typed.starts[-totals]))
        notes += (
            f"Skipped {count(totals, 'closing row')} of totals or averages, from line "
            f"{line_number(text, first.start):,}: {excerpt(*first.cells)}.",
        )
        columns = tuple(_shortened(column, totals) for column in columns)
    typed.shrink(progress)
    delimiter = "" if is_workbook else dialect.delimiter
    return Table(name, columns, header is not None, notes, marks.of_file, delimiter)


def _later_commas(text: str, layout: Layout, dialect: Dialect) -> list[Record]:
    """Some rows from the first comma below the sample on: a sorted file starts with none."""
    if dialect.delimiter == "," or not layout.sample:
        return []
    comma = text.find(",", layout.sample[-1].end)
    start, rows = text.rfind("\n", 0, comma) + 1 if comma >= 0 else len(text), list[Record]()
    with suppress(DataError):  # It may have started within quotes.
        rows += islice(dialect.records(text, start), len(layout.sample))
    return [row for row in rows if len(row.cells) == len(layout.kinds)]


def _closing_rows(
    columns: Sequence[Column], text: str, dialect: Dialect, starts: Ints, chosen: bool | None
) -> int:
    if chosen is False or len(starts) < 2:
        return 0
    last = int(starts[-1])
    before = dialect.record(text, int(starts[-2]))
    found = count_totals(
        columns,
        after_gap=bool(chosen) or before.end < last,
        line=lambda row: line_number(text, int(starts[row])),
    )
    return max(found, bool(chosen))


def _shortened(column: Column, rows: int) -> Column:
    words = column.words and Words(column.words.texts, column.words.codes[:-rows])
    return replace(column, numbers=column.numbers[:-rows], words=words)
