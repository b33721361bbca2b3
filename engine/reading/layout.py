"""Where a table's data starts, below titles, comments and the header."""

from collections import Counter
from dataclasses import dataclass

from engine.errors import DataError
from engine.reading.cells import is_number
from engine.reading.dialect import SPACES, Dialect, Record, line_number
from engine.reading.header import Header, head_rows, looks_like_header, read_header
from engine.reading.kinds import TOP_ROWS, Kind, column_kinds, filled, fit, is_comment, kind_of
from engine.reading.limits import check_size
from engine.reading.options import FileOptions
from engine.wording import count, printable

_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 30_000
_MOST_COMMENTS = 10_000
_QUOTED_CHARACTERS = 40


@dataclass(frozen=True)
class Layout:
    start: int
    """The offset of the first row of data."""
    kinds: list[Kind]
    header: Header | None
    sample: list[Record]
    """The first rows of data that have the table's width."""
    notes: tuple[str, ...]


def excerpt(*cells: str) -> str:
    """The start of some cells, in quotes, for a note or a refusal."""
    text = printable(" ".join(" ".join(cells).split()))
    return f'"{text[:_QUOTED_CHARACTERS]}..."' if len(text) > _QUOTED_CHARACTERS else f'"{text}"'


def find_layout(name: str, text: str, start: int, dialect: Dialect, options: FileOptions) -> Layout:
    records = first_records(name, text, start, dialect)
    rows = [record for record in records if not is_comment(record.cells)]
    if len(rows) < 2:  # Every row may be named like #12.
        rows = [r for r in records if not is_comment(r.cells, [Kind.WORD] * len(r.cells))]
    if not rows:
        raise DataError(f"{name} holds no table: it has no rows.")
    width = usual_width(rows)
    kinds = column_kinds([row.cells for row in rows if len(row.cells) == width])
    rows = [record for record in records if not is_comment(record.cells, kinds)]

    def split_at(first: int) -> tuple[list[Record], list[Record], list[Record]]:
        """What lies above the data, the header's rows among it, and a sample of the data."""
        if first >= len(rows):
            raise DataError(f"{name} has a header but no rows of data.")
        above = [record for record in records if record.start < rows[first].start]
        sample = [row for row in rows[first:] if len(row.cells) == width]
        heads = [] if options.header is False else head_rows(text, above, sample, kinds, dialect)
        return above, heads, sample

    first = _first_data_row(rows, kinds, options)
    while first and _recurs(rows[first - 1].cells, [row.cells for row in rows[first:]], width):
        first -= 1
    above, heads, sample = split_at(first)
    if not heads or is_comment(above[-1].cells) or len(filled(heads[-1].cells)) <= width // 2:
        body = [row.cells for row in sample if row is not rows[first]]
        asked = options.header and not heads
        if asked or (options.header is None and looks_like_header(rows[first].cells, body, kinds)):
            above, heads, sample = split_at(first := first + 1)
    if first and not heads and options.header is not False and dialect.delimiter != SPACES:
        _refuse_misfit(text, rows[first - 1], rows[first], width)
    header = read_header([head.cells for head in heads]) if heads else None
    notes = []
    if titles := [r for r in above if r.start not in {head.start for head in heads}]:
        skipped = count(len(titles), "line")
        notes.append(f"Skipped {skipped} above the table, from {excerpt(*titles[0].cells)}.")
    if header is None:
        notes.append("No row names the columns, so the first row is data.")
    elif 2 * sum(map(is_number, header.headings)) > width:
        notes.append(
            f"Took {excerpt(*header.headings)} as the header. If it is data, give --no-header."
        )
    elif len(heads) > 1:
        source = "joined" if header.row is None else f"from row {header.row + 1}"
        notes.append(f"The header has {len(heads)} rows; the names are {source}.")
    return Layout(rows[first].start, kinds, header, sample, tuple(notes))


def usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in reversed(rows))
    return max(widths, key=lambda each: (each > 1, widths[each]), default=1)


def first_records(name: str, text: str, start: int, dialect: Dialect) -> list[Record]:
    records, rows, cells = [], 0, 0
    for record in dialect.records(text, start):
        check_size(name, columns=len(record.cells))
        if filled(record.cells):
            records.append(record)
            if not is_comment(record.cells):
                rows, cells = rows + 1, cells + len(record.cells)
        enough = rows >= _SAMPLE_ROWS or (rows > TOP_ROWS and cells > _SAMPLE_CELLS)
        if enough or len(records) > _MOST_COMMENTS:
            break
    return records


def _first_data_row(rows: list[Record], kinds: list[Kind], options: FileOptions) -> int:
    """The first row that can be data. It may yet be a header of numbers, or of words over words."""
    width, typed = len(kinds), sum(kind.typed for kind in kinds)
    if options.skip is not None and options.header is not None:
        return 0
    full = next((i for i, row in enumerate(rows) if 2 * len(filled(row.cells)) > width), 0)
    if not typed or options.header is False:
        return next((i for i in range(full, len(rows)) if len(rows[i].cells) >= width - 1), 0)
    fits = [fit(row.cells, kinds) for row in rows[:TOP_ROWS]]
    begin = _after_details(rows, [words == typed for _, words in fits], width)
    plain = (i for i, (values, words) in enumerate(fits) if values > words and 2 * values >= typed)
    first = next((index for index in plain if index >= begin), None)
    if first is None:  # Every row at the top has gaps or words, so the header is all words.
        return next((i for i, (values, _) in enumerate(fits) if values), full)
    # Rows with gaps come before it. One that holds only a name may be a title instead.
    top = first
    while top and len(rows[top - 1].cells) == width and fits[top - 1].values >= fits[top - 1].words:
        top -= 1
    if not top or len(filled(rows[top - 1].cells)) < 2:
        while not fits[top].values and Kind.WORD in map(kind_of, rows[top].cells):
            top += 1
    return top


def _recurs(row: list[str], below: list[list[str]], width: int) -> bool:
    """Whether most of its cells are words that other rows have there too, as categories are."""
    others = [other for other in below if len(other) == width and other != row]
    columns = zip(row, zip(*others, strict=True), strict=False)
    recurring = sum(cell in column and kind_of(cell) is Kind.WORD for cell, column in columns)
    return len(row) == width and 2 * recurring > width


def _after_details(rows: list[Record], wordy: list[bool], width: int) -> int:
    """Details such as "Rows,150" look like data, but are narrow or have a gap before the header."""
    heads = (i for i, is_wordy in enumerate(wordy) if is_wordy)
    head = next((i for i in heads if len(filled(rows[i].cells)) == width), 0)
    if not 0 < head < len(rows) - 1:
        return 0
    narrow = all(len(filled(row.cells)) < width for row in rows[:head])
    return head if narrow or rows[head - 1].end < rows[head].start else 0


def _refuse_misfit(text: str, above: Record, first: Record, width: int) -> None:
    """A header of another width than the rows means that they were split wrongly."""
    names = filled(above.cells)
    is_title = len(names) < 2 or above.end < first.start or any(n[0] == " " for n in names)
    if not is_title and len(above.cells) != width:
        line = line_number(text, above.start)
        raise DataError(
            f"Line {line:,} has {len(above.cells)} names, but the rows below have "
            f"{count(width, 'value')}. If it is a title, give --skip {line}. Otherwise name the "
            "separator with --delimiter, or put quotes around the values that hold it."
        )
