"""What every format needs to build a table: size limits, columns and their names."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.table import Column, Table, Words
from engine.errors import DataError
from engine.reading.cells import filled, read_number, tidy
from engine.wording import count

MOST_LINES = 5_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 100_000_000
# 50 million numbers take 1.3 GB when written at full precision.
MOST_BYTES = 2_000_000_000
IN_HOURS = "Read durations as hours."
# Real tables unpack to 3 to 30 times their size.
_MOST_GROWTH = 200
_ALWAYS_ALLOWED = 50_000_000
# A float holds every whole number up to this. Longer ones, such as IDs, are kept as text.
LARGEST_EXACT = 2**53
# On its own (5) may be a footnote or a column's number. Among numbers it is negative.
_OWED = re.compile(r" *\((\d{1,15})\) *")


def most_unpacked(size: int) -> int:
    """The bytes that a packed file of this size may unpack to."""
    return min(_ALWAYS_ALLOWED + _MOST_GROWTH * size, MOST_BYTES)


def check_size(name: str, *, size: int = 0, lines: int = 0, columns: int = 0) -> None:
    for amount, most, unit in (
        (size, MOST_BYTES, "bytes"),
        (lines, MOST_LINES, "lines"),
        (columns, MOST_COLUMNS, "columns"),
        (lines * columns, MOST_CELLS, "cells"),
    ):
        if amount > most:
            raise DataError(
                f"{name} has more than {most:,} {unit}, the most that groupup reads. "
                "Save a part of it, such as a random sample of the rows."
            )


def count_lines(text: bytes | memoryview) -> int:
    """Three times as fast as `text.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


class CellReader:
    """Reads one column block by block, and keeps each text that is not a number once."""

    def __init__(self, numbers: Floats, mark: str = ".") -> None:
        """`numbers` is to be filled."""
        self.numbers, self.mark, self.has_numbers = numbers, mark, False
        self.known: dict[str, int] = {}

    @cached_property
    def _codes(self) -> Ints:
        return np.full(len(self.numbers), -1, dtype=np.int8)

    def words(self, rows: int) -> Words | None:
        return Words(list(self.known), self._codes[:rows]) if self.known else None

    def read(self, rows: slice | Ints, cells: Words) -> None:
        """`cells` has a text for each of the rows."""
        texts, known = cells.texts, self.known
        numbers = np.array([read_number(text, self.mark) for text in texts])
        codes, unread = np.full(len(texts), -1), np.flatnonzero(np.isnan(numbers)).tolist()
        self.has_numbers |= len(unread) < len(texts)
        for place in unread:
            if self.has_numbers and (owed := _OWED.fullmatch(texts[place])):
                numbers[place] = -float(owed[1])
            else:
                codes[place] = known.setdefault(texts[place], len(known))
        self.numbers[rows] = numbers.take(cells.codes)
        if known:  # Most columns have few texts, and then a byte for each row is enough.
            self._codes = self._codes.astype(np.min_scalar_type(-1 - len(known)), copy=False)
            self._codes[rows] = codes.take(cells.codes)


def text_column(heading: str, cells: list[str]) -> Column:
    """Its cells are read as those of a file with decimal points."""
    found = CellReader(np.empty(len(cells)))
    found.read(slice(None), Words.of(cells))
    words = found.words(len(cells))
    return Column("", found.numbers, lambda r: [cells[i] for i in r], heading=heading, words=words)


def column_of(heading: str, values: list[Any]) -> Column:
    """From Python's objects. None is an empty cell."""
    if set(map(type, values)) <= {int, float, type(None)}:
        numbers = np.array(values, dtype=float)
        if not (np.abs(numbers) >= LARGEST_EXACT).any():
            return number_column(heading, numbers)
    return text_column(heading, list(map(_text, values)))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def number_column(heading: str, numbers: Floats) -> Column:
    """NaN is an empty cell."""
    missing = np.isnan(numbers)
    words = Words([""], missing.astype(np.int32) - 1) if missing.any() else None
    return Column("", numbers, heading=heading, words=words)


def build_table(name: str, columns: Iterable[Column], notes: tuple[str, ...] = ()) -> Table:
    """Columns are named after their headings. One with no heading and no values is dropped."""
    kept, taken, dropped = list[Column](), dict[str, int](), 0
    for column in columns:
        heading = column.heading or ""
        is_blank = column.words and not tidy(heading) and not filled(column.words.texts)
        if is_blank and np.isnan(column.numbers).all():
            dropped += 1
            continue
        unnamed = "x" if column.heading is None else "column "
        unique = stem = " ".join(heading.split()) or f"{unnamed}{len(kept) + 1}"
        while unique in taken:
            taken[stem] += 1
            unique = f"{stem} ({taken[stem]})"
        taken[unique] = 1
        kept.append(replace(column, name=unique))
    if not kept or not len(kept[0].numbers):
        raise no_rows(name)
    if dropped:
        notes += (f"Skipped {count(dropped, 'column')} with no name and no values.",)
    has_durations = any(column.declared == "measure" for column in kept)
    return Table(name, tuple(kept), notes=(*notes, IN_HOURS) if has_durations else notes)


def no_rows(name: str) -> DataError:
    return DataError(f"{name} holds no table: it has no rows.")
