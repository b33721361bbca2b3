"""Which rows name the columns, and what the names are."""

from dataclasses import dataclass

import numpy as np

from engine.reading.cells import folded, is_number, read_number, tidy
from engine.reading.dialect import ALIGNED, SPACES, Dialect, Record
from engine.reading.kinds import TOP_ROWS, Kind, filled, fit, is_comment, is_rule

# With fewer rows below it, a row of numbers cannot be told to be unlike them.
_FEWEST_TO_COMPARE = 5
_YEARS = (1800, 2100)
# A further header row with a cell this long holds questions; a shorter one holds units.
_SHORTEST_WORDING = 15


@dataclass(frozen=True)
class Header:
    headings: list[str]
    labels: list[str]
    """Longer wordings, such as a survey's questions; "" where there is none."""
    row: int
    """Which of the header's rows gave the headings."""


def head_rows(
    text: str, above: list[Record], sample: list[Record], kinds: list[Kind], dialect: Dialect
) -> list[Record]:
    """Those of the rows above the data that make the header, each brought to the table's width."""
    heads: list[Record] = []
    width, passed = len(kinds), 0
    for record in reversed(above):
        if is_rule(record.cells):
            continue
        row = _as_header(text[record.start : record.end].strip("\n"), record.cells, width, dialect)
        # Over two columns, one word is a title, unless it and the row names have R's quotes.
        is_quoted = all(text[line.start] == '"' for line in (record, *sample[:1]))
        if len(row) == width - 1 and (width > 2 or is_quoted) and not heads:
            if kinds[-1] is Kind.BLANK:
                row = [*row, ""]
            elif _has_row_names(sample):
                row = ["", *row]
        fits = len(row) == width and (width == 1 or len(filled(row)) > bool(row[0].strip()))
        if fits and sample and record is above[-1] and record.end < sample[0].start:
            fits = not _is_sentence(row) or _is_sentence(sample[0].cells)
        if is_comment(record.cells) and not (fits and record is above[-1] and _alone(above, width)):
            passed += bool(heads)
        elif not fits or (heads and (passed or not _adjoins(record, heads[0], kinds))):
            if heads or len(filled(row)) > 1:
                break
        else:
            heads.insert(0, Record(record.start, record.end, row))
    return heads


def _is_sentence(row: list[str]) -> bool:
    """A title that was split at its commas has a space after each."""
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])


def _adjoins(upper: Record, lower: Record, kinds: list[Kind]) -> bool:
    """Whether a row above the header is more of it, and not a title or an export's details."""
    if len(kinds) <= 2:
        return len(kinds) == 2 and upper.end == lower.start and not fit(upper.cells, kinds).values
    return upper.end == lower.start or len(filled(upper.cells)) == len(kinds)


def _alone(above: list[Record], width: int) -> bool:
    """A comment names the columns, as NumPy writes them, only if no other row does."""
    return not any(len(filled(r.cells)) == width and not is_comment(r.cells) for r in above)


def _as_header(line: str, row: list[str], width: int, dialect: Dialect) -> list[str]:
    names_a_column = row[0].strip() == "#" and len(row) == width
    if is_comment(row) and not names_a_column:
        row = dialect.split(line := line.lstrip("#/% "))
    if dialect.delimiter == SPACES and len(row) > width:
        row = Dialect(ALIGNED).split(line)
    return row if filled(row[width:]) else row[:width]


def _has_row_names(sample: list[Record]) -> bool:
    """R writes them as a first column with no heading."""
    names = [row.cells[0].strip() for row in sample]
    return len(set(names)) == len(names) and all(n.isdigit() or not is_number(n) for n in names)


def read_header(rows: list[list[str]]) -> Header:
    """The names come from the first row that tells the columns apart best."""
    distinct = [len({folded(cell) for cell in [row[0], *filled(row)]}) for row in rows]
    best = distinct.index(max(distinct))
    others = rows[best + 1 :] + rows[:best]
    others = [row for row in others if not any(cell.startswith('{"') for cell in row)]
    headings = [
        next(iter(filled(list(cells))), cells[0]) if place else cells[0]
        for place, cells in enumerate(zip(rows[best], *others, strict=True))
    ]
    wordings = (row for row in others if max(map(len, row)) >= _SHORTEST_WORDING)
    labels = [
        "" if folded(label).replace(" ", "") == folded(heading).replace(" ", "") else tidy(label)
        for label, heading in zip(next(wordings, headings), headings, strict=True)
    ]
    return Header(headings, labels, best)


@np.errstate(all="ignore")
def looks_like_header(row: list[str], body: list[list[str]], kinds: list[Kind]) -> bool:
    """For a row that could be data: is it words over words, or years, or 0 1 2?"""
    if not body:
        return not any(map(is_number, row))
    first_column = [other[0].strip() for other in body]
    names = [cell.strip() for cell in row]
    if len(row) < len(kinds):
        return names == first_column or not any(kind.typed for kind in kinds)
    if names[1:] == first_column and not is_number(row[0]):
        return True  # A matrix with the same names down its side.
    if not any(kind.typed for kind in kinds):
        recurring = sum(
            cell in below for cell, below in zip(row, zip(*body, strict=True), strict=False)
        )
        return 2 * recurring <= len(row)
    places = [i for i, kind in enumerate(kinds) if kind is Kind.NUMBER and is_number(row[i])]
    if len(places) < 2 or _is_distance_matrix([row, *body]):
        return False
    mine = np.array([read_number(row[i]) for i in places])
    counts = all(names[i].isdigit() for i in places) and bool((np.diff(mine) == 1).all())
    if counts and _is_distance_matrix(body):
        return True
    if len(body) < _FEWEST_TO_COMPARE:
        return False
    below = np.array([[read_number(other[i]) for i in places] for other in body[:TOP_ROWS]])
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    is_named = bool(fit(row, kinds).words) or not names[0]
    if counts and mine[0] <= 1:  # How pandas and MATLAB name columns.
        outside = mine[-1] > 2 * high[-1] or (mine[0] == 0 < low[0] and mine[-1] >= low[-1])
        unlike = outside and len(places) > 2 and len(body) >= TOP_ROWS
        # A few points typed by hand may well start with 1, 2.
        is_odd_one = (below % 1 > 0).mean() > 0.8 and (mine[0] == 0 or len(body) >= TOP_ROWS / 2)
        return bool((is_named and len(places) > 2) or unlike or is_odd_one)
    has_more = len(places) > 2 or not is_number(row[0])
    if counts and has_more and _YEARS[0] < mine[0] < _YEARS[1]:
        return not (np.diff(below) == 1).all()
    far = ((mine < 3 * low - 2 * high) | (mine > 3 * high - 2 * low)).all()
    return bool(far and (is_named or (has_more and (np.diff(mine) > 0).all() and mine[0] >= 100)))


def _is_distance_matrix(rows: list[list[str]]) -> bool:
    width = len(rows[0])
    is_square = len(rows) == width or TOP_ROWS <= len(rows) < width
    return is_square and all(read_number(row[i]) == 0 for i, row in enumerate(rows))
