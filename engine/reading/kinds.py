"""A first look at the top rows: what kind of cell each column holds, and which rows fit that."""

import re
from collections import Counter
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from engine.reading.answers import is_answer
from engine.reading.cells import (
    folded,
    is_blank,
    is_date,
    is_non_answer,
    is_number,
    is_sequence,
    with_unit,
)

TOP_ROWS = 25
"""Titles and headers are looked for within this many rows."""

_JUDGED_ROWS = 50
_RULE = re.compile(r"[-=_:+|\s]*")


class Kind(Enum):
    """What a cell is, or most cells of a column."""

    BLANK = auto()
    NUMBER = auto()
    MEASURE = auto()
    ANSWER = auto()
    DATE = auto()
    SEQUENCE = auto()
    WORD = auto()

    @property
    def typed(self) -> bool:
        """Whether a heading can be told from a value of this kind."""
        return self not in (Kind.BLANK, Kind.WORD)


class Fit(NamedTuple):
    values: int
    """How many of a row's cells are of their typed column's kind."""
    words: int
    """How many are something else in its place."""


@lru_cache(maxsize=1024)
def kind_of(cell: str) -> Kind:
    if is_number(cell):
        return Kind.NUMBER
    word = folded(cell)
    tests = (
        (is_non_answer, Kind.BLANK),
        (with_unit, Kind.MEASURE),
        (is_answer, Kind.ANSWER),
        (is_date, Kind.DATE),
        (is_sequence, Kind.SEQUENCE),
    )
    return next((kind for test, kind in tests if test(word)), Kind.WORD)


def column_kinds(rows: list[list[str]]) -> list[Kind]:
    """The commonest kind in each column, below the rows that may be a header."""
    kinds = []
    for cells in zip(*rows[min(len(rows) // 2, TOP_ROWS) :][:_JUDGED_ROWS], strict=True):
        found = Counter(kind for kind in map(kind_of, cells) if kind is not Kind.BLANK)
        kinds.append(found.most_common(1)[0][0] if found else Kind.BLANK)
    return kinds


def fit(row: list[str], kinds: list[Kind]) -> Fit:
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row, kinds, strict=False) if kind.typed]
    values = sum(found in (kind, Kind.NUMBER) for found, kind in pairs)
    return Fit(values, sum(found is not Kind.BLANK for found, _ in pairs) - values)


def filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def is_rule(row: list[str]) -> bool:
    """Whether the row is a line drawn across the table."""
    first = next((cell for cell in row if cell.strip()), "")
    return ("---" in first or "===" in first) and bool(_RULE.fullmatch("".join(row)))


def is_comment(row: list[str], kinds: list[Kind] | None = None) -> bool:
    """Given the columns' kinds, a full row that is named like #12 is no comment."""
    first = row[0].lstrip() if row else ""
    if not first.startswith(("#", "//", "% ")) or is_blank(folded(first)):
        return is_rule(row)
    if kinds and kinds[0] is Kind.WORD and len(row) == len(kinds):
        return not (re.match(r"#\w", first) and len(filled(row)) > 1)
    return True
