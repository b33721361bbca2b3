"""The rows of data, read block by block into columns. The text is kept for exports."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from engine.data.arrays import Ints
from engine.data.table import Column, Words
from engine.errors import DataError
from engine.progress import Progress
from engine.reading.cells import Kind, excerpt, filled, folded
from engine.reading.tables import CellReader, check_size, count_lines
from engine.reading.text.dialect import ALIGNED, SPACES, Delimited, Record, line_end
from engine.reading.text.layout import Layout, fit, is_comment, kind_of
from engine.wording import count, listing

# Arrow takes as long to import as Python takes to read this many characters.
_LARGE_TEXT = 1 << 19
# A block takes a few milliseconds, so keys are answered between blocks.
_BLOCK_CHARACTERS = 1 << 17
# Each column costs a few calls per block, so a wide table's blocks must still have many rows.
_BLOCK_CHARACTERS_PER_COLUMN = 1 << 9
_ARROW_BLOCKS = 8
_CACHED_CELLS = 500_000


class Body:
    """Reads row by row. In a large text, blocks that hold only rows of data go to Arrow."""

    def __init__(self, source: Delimited, layout: Layout, marks: list[str], pad: bool) -> None:
        self._source, self._layout = source, layout
        text, size = source.text, _BLOCK_CHARACTERS
        parts = (text[at : at + size] for at in range(0, len(text), size))
        lines = 1 + sum(count_lines(part.encode(errors="replace")) for part in parts)
        check_size(source.name, lines=lines - 1, columns=len(marks))
        self._pad, self._width = pad, len(marks)
        self._readers = list(map(CellReader, np.empty((self._width, lines)), marks))
        self._starts = np.empty(lines, dtype=np.int64)
        self._skipped: Counter[str] = Counter()
        self._first_remark = ""
        self._headings = list(map(folded, layout.header.headings)) if layout.header else None
        self.rows, self._blank_end = 0, -1
        self._next_header: Record | None = None
        # Callers ask for the same rows of one column after another.
        self._record = lru_cache(_CACHED_CELLS // self._width)(source.record)

    def read(self, progress: Progress) -> None:
        text, start = self._source.text, self._layout.start
        size = max(_BLOCK_CHARACTERS, _BLOCK_CHARACTERS_PER_COLUMN * self._width)
        # Arrow's blocks start small and grow: the first ones show how a missing value is written.
        # They start small again after one with an odd line, so that few rows are read the slow way.
        span = least = size // 16
        while start < len(text):
            progress("reading", start / len(text))
            end = line_end(text, start + span)
            if len(text) > _LARGE_TEXT and self._read_with_arrow(start, end):
                start, span = end, min(2 * (end - start), size * _ARROW_BLOCKS)
            elif span > least:
                span = least
            else:
                start = self._read_any(start, line_end(text, start + size))

    def record(self, row: int) -> Record:
        return self._record(int(self._starts[row]))

    def columns(self) -> Iterator[Column]:
        header = self._layout.header
        for place, reader in enumerate(self._readers):
            yield Column(
                "",
                reader.numbers[: self.rows],
                partial(self._cells, place),
                label=header.labels[place] if header else "",
                heading=header.headings[place] if header else None,
                words=reader.words(self.rows),
            )

    @property
    def notes(self) -> tuple[str, ...]:
        skipped = listing(count(lines, what) for what, lines in self._skipped.items())
        example = f", such as {self._first_remark}" if self._first_remark else ""
        return (f"Skipped {skipped} among or below the rows{example}.",) if skipped else ()

    def _read_with_arrow(self, start: int, end: int) -> bool:
        """False, with nothing read, unless each line is a row of data."""
        from engine.reading.text.arrow import read_block  # Slow to import.

        block, delimiter = self._source.text[start:end], self._source.delimiter
        if delimiter == ALIGNED or start == self._blank_end or self._next_header:
            return False
        if '"' in block:
            is_open = block.rstrip("\n").rpartition("\n")[2].count('"') % 2
            if is_open or f'{delimiter} "' in block or delimiter == SPACES:
                return False
        letters = np.frombuffer(block.encode("ascii", "replace"), np.uint8)
        starts = np.append(0, np.flatnonzero(letters[:-1] == ord("\n")) + 1)
        header = filled(self._layout.header.headings) if self._layout.header else []
        # How a comment, a rule or a repeated header starts. The search is slow, so it is made only
        # if a line starts with one of these signs.
        odd = "|".join(["#|//|% |---|===", *(re.escape(h.strip()) + r"(?!\w)" for h in header[:1])])
        signs = ' ",;|\t#/%=?' + "".join(header).lstrip().lower()[:1]
        firsts, seconds = letters[starts].tobytes().decode(), letters.take(starts + 1, mode="clip")
        may_be_odd = any(map(firsts.lower().count, signs)) or ord("-") in seconds
        if may_be_odd and re.search(rf'(?i)\n[ ",;|\t]*+(?:{odd})', "\n" + block):
            return False
        if delimiter == SPACES:
            block, delimiter = "\n".join(map("\t".join, map(str.split, block.split("\n")))), "\t"
        rows = slice(self.rows, self.rows + len(starts))
        numeric = [kind is Kind.NUMBER for kind in self._layout.kinds]
        try:
            read_block(block.encode(), delimiter, self._readers, numeric, rows)
        except ValueError:
            return False
        self._starts[rows], self.rows = start + starts, rows.stop
        return True

    def _read_any(self, start: int, end: int) -> int:
        """Returns where it stopped: a row with a line break in it may reach past `end`."""
        starts, table = [], []
        for record in self._source.records(start):
            if reason := self._why_skipped(record):
                self._skipped[reason] += 1
            else:
                starts.append(record.start)
                table.append(self._full_row(record))
            if record.end >= end:
                break
        rows = slice(self.rows, self.rows + len(table))
        for reader, cells in zip(self._readers, zip(*table, strict=True), strict=False):
            reader.read(rows, Words.of(cells))
        self._starts[rows], self.rows = starts, rows.stop
        return record.end

    def _why_skipped(self, record: Record) -> str:
        """What the record is, if it is not a row of data."""
        row, kinds, headings = record.cells, self._layout.kinds, self._headings
        if len(row) == self._width > 1 and row[1].strip() and row[0][:1].isdigit():
            return ""
        if not (cells := filled(row)):
            self._blank_end = record.end
            return "empty line"
        if is_comment(row, kinds) or self._is_remark(row, cells):
            self._first_remark = self._first_remark or excerpt(*cells)
            return "remark"
        is_alike = headings and folded(row[-1]) == headings[-1]
        if is_alike and list(map(folded, row)) == headings and fit(row, kinds).words:
            return "repeated header"
        # After an empty line, words in the place of values are a signature or another header.
        values, words = fit(row, kinds) if record.start == self._blank_end else (0, 0)
        if not values and words > 1:
            self._next_header = self._next_header or record
            return "remark"
        return ""

    def _is_remark(self, row: list[str], cells: list[str]) -> bool:
        """Whether the row is a line of text, such as a source below the table."""
        kinds = self._layout.kinds
        if len(row) == self._width:
            is_alone = len(cells) == 1 < self._width
            return is_alone and kind_of(cells[0]) is Kind.WORD and fit(row, kinds).words > 0
        words = [kind_of(cell) is Kind.WORD for cell in cells]
        return words[0] and (len(cells) == 1 or (kinds[0].typed and 2 * sum(words) > len(cells)))

    def _full_row(self, record: Record) -> list[str]:
        """A row of data at the table's width; or a refusal."""
        row, width, kinds = record.cells, self._width, self._layout.kinds
        if self._next_header:
            line = self._source.line_number(self._next_header.start)
            raise DataError(
                f"Line {line:,} starts a second table: {excerpt(*self._next_header.cells)}. To "
                f"read that one, give --skip {line - 1}; for the first, save it on its own."
            )
        if len(row) == width or (len(row) > width and not filled(row[width:])):
            return row[:width]
        lacks_only_words = not any(kind.typed for kind in kinds[len(row) :])
        if len(row) < width and (self._pad or (lacks_only_words and not fit(row, kinds).words)):
            return row + [""] * (width - len(row))
        mend = (
            "If the last ones are simply missing, give --pad; otherwise mend the line"
            if len(row) < width
            else "Put quotes around a value that holds the separator"
        )
        raise self._source.ragged(record, width, mend)

    def _cells(self, place: int, rows: Ints) -> list[str]:
        """As they were typed, split again from the text."""
        records = map(self._record, self._starts[rows].tolist())
        return [cells[place] if place < len(cells) else "" for _, _, cells in records]
