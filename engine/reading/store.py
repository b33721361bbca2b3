"""How cells that are more than a number are kept, without a string for each."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.reading.cells import read_number
from engine.reading.dialect import Dialect
from engine.table import Words

_CACHED_CELLS = 500_000


@dataclass(eq=False)
class TypedRows:
    """The file's own text, kept so that any cell can be given back as it was typed."""

    text: str
    dialect: Dialect
    width: int
    starts: Ints
    """(rows,) where each row starts in the text."""
    _last: tuple[bytes, list[list[str]]] = (b"", [])

    def cells(self, place: int, rows: Ints) -> list[str]:
        step, cells = max(_CACHED_CELLS // self.width, 1), []
        for first in range(0, len(rows), step):
            split = self._split(self.starts[rows[first : first + step]])
            cells += [row[place] if place < len(row) else "" for row in split]
        return cells

    def _split(self, starts: Ints) -> list[list[str]]:
        """Callers ask for the same rows of one column after another, so the last are kept."""
        key, split = self._last
        if key != starts.tobytes():
            split = [self.dialect.record(self.text, start).cells for start in starts.tolist()]
            self._last = (starts.tobytes(), split)
        return split


class WordsSoFar:
    """A column's texts that are no numbers, gathered while it is read."""

    def __init__(self, rows: int) -> None:
        self.known: dict[str, int] = {}
        self._rows = rows

    @cached_property
    def _codes(self) -> Ints:
        return np.full(self._rows, -1, dtype=np.int32)

    def words(self, rows: int) -> Words:
        return Words(list(self.known), self._codes[:rows])

    def read(self, cells: list[str], rows: slice, mark: str) -> Floats:
        """The cells' numbers. Cells that have none are recorded for these rows."""
        if (numbers := self._plain_numbers(cells, mark)) is None:
            distinct = {cell: read_number(cell, mark) for cell in dict.fromkeys(cells)}
            numbers = np.fromiter(map(distinct.__getitem__, cells), float, len(cells))
        gaps, known = np.flatnonzero(np.isnan(numbers)), self.known
        if len(gaps):
            self._codes[rows][gaps] = [
                known.setdefault(cells[i], len(known)) for i in gaps.tolist()
            ]
        return numbers

    def _plain_numbers(self, cells: list[str], mark: str) -> Floats | None:
        """The quick way, for numbers as Python writes them and gaps like those before."""
        joined, known = "\n".join(cells), self.known
        if "_" in joined or (mark != "." and "." in joined):
            return None
        if known:
            cells = ["nan" if cell in known else cell for cell in cells]
        if mark != ".":
            cells = [cell.replace(",", ".") for cell in cells]
        with suppress(ValueError):
            numbers = np.fromiter(map(float, cells), float, len(cells))
            return np.where(np.isfinite(numbers), numbers, np.nan)
        return None
