"""How cells that are more than a number are kept, without a string for each."""

import math
import re
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from string import whitespace

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.table import Words
from engine.progress import Progress
from engine.reading.cells import read_number
from engine.reading.dialect import Dialect

# On its own (5) may be a footnote or a column's number. Among numbers it is a debt.
_OWED = re.compile(r" *\((\d{1,15})\) *")
_CACHED_CELLS = 500_000
_PACKED_AT_ONCE = 1 << 20


class _Packed:
    """Text of nothing but numbers, at two characters to a byte: it has only 16 different ones."""

    def __init__(self, text: str, start: int, delimiter: str, progress: Progress) -> None:
        """Raises ValueError at any other character."""
        signs = f".-+e\n{delimiter}"
        self._start, self._to_text = start, str.maketrans("abcdef", signs)
        to_hex = str.maketrans(dict.fromkeys(f"abcdefABCDEF{whitespace}", "?"))
        to_hex |= str.maketrans(dict(zip(signs, "abcdef", strict=True)))
        self._bytes = bytearray()
        for first in range(start, len(text), _PACKED_AT_ONCE):
            progress("reading", 1)
            piece = text[first : first + _PACKED_AT_ONCE]
            self._bytes += bytes.fromhex((piece + "\n" * (len(piece) % 2)).translate(to_hex))

    def line(self, start: int, end: int) -> str:
        """The line that starts at `start`, and ends by `end`."""
        first, last = start - self._start, end - self._start
        digits = self._bytes[first // 2 : last // 2 + 1].hex()[first % 2 :]
        return digits.translate(self._to_text).partition("\n")[0]


class TypedRows:
    """The file's own text, kept so that any cell can be given back as it was typed."""

    def __init__(self, text: str, dialect: Dialect, width: int, starts: Ints) -> None:
        """`starts` is (rows,): where each row starts in the text."""
        self._text: str | _Packed = text
        self._dialect, self._width, self._length, self.starts = dialect, width, len(text), starts
        self._last: tuple[bytes, list[tuple[str, ...]]] = (b"", [])

    def shrink(self, progress: Progress) -> None:
        """Halve the text if it can be packed. It is the largest part of a table of numbers."""
        if isinstance(self._text, str):
            with suppress(ValueError):
                start = int(self.starts[0])
                self._text = _Packed(self._text, start, self._dialect.delimiter, progress)

    def cells(self, place: int, rows: Ints) -> list[str]:
        step, cells = max(_CACHED_CELLS // self._width, 1), list[str]()
        for first in range(0, len(rows), step):
            cells += self._columns(np.asarray(rows[first : first + step], dtype=np.intp))[place]
        return cells

    def _columns(self, rows: Ints) -> list[tuple[str, ...]]:
        """Callers ask for the same rows of one column after another, so the last are kept."""
        key, columns = self._last
        if key != rows.tobytes():
            # One more row, of full width, stands for the cells that short rows lack.
            padded = zip_longest(*self._split(rows), [""] * self._width, fillvalue="")
            columns = [cells[:-1] for cells in padded]
            self._last = (rows.tobytes(), columns)
        return columns

    def _split(self, rows: Ints) -> list[list[str]]:
        text, dialect, starts = self._text, self._dialect, self.starts[rows]
        if isinstance(text, str):
            return [dialect.record(text, start).cells for start in starts.tolist()]
        following = self.starts.take(rows + 1, mode="clip")
        ends = np.where(following > starts, following, self._length)
        return list(map(dialect.split, map(text.line, starts.tolist(), ends.tolist())))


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
            if not all(map(math.isnan, distinct.values())):
                distinct |= {c: -float(owed[1]) for c in distinct if (owed := _OWED.fullmatch(c))}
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
