"""How a table is written as text: its delimiter, its quotes and its decimal marks."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from engine.errors import DataError, SettingError
from engine.reading.cells import EITHER_MARK, WITH_SIGNS, excerpt, is_number, read_with
from engine.reading.options import FileOptions
from engine.wording import count

SPACES = " "
"""As a delimiter: any run of white space."""
ALIGNED = "  "
"""As a delimiter: two spaces or more, so that a name may hold one."""
ONE_COLUMN = "\x1f"
"""As a delimiter: none. The unit separator stands in, since no text holds it."""

_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "none": ONE_COLUMN}
_NAMED |= dict.fromkeys(("space", "spaces", "whitespace"), SPACES)
# In order of preference: a comma may be a decimal mark, and a space part of a name.
_CANDIDATES = ("\t", ";", ",", "|", SPACES)
_LINE = re.compile(r".*\n?")
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
# What is left in a cell when its line was split at the wrong places.
_UNSPLIT = re.compile(r'[\t;|"]|,(?! )| -\d+$|^\s*[-+.\d]+(\s+[-+.\deE]+)+\s*$')
_ALIGNED_NAME = re.compile(r"[^\W\d] \w+  +[-+.\d]|\d  +[^\W\d]+ \w")
JUDGED_CHARACTERS = 50_000
JUDGED_ROWS = 100
_JUDGED_CELLS = 12
# A delimiter must give this share of the lines the same width. Otherwise it is punctuation.
_LEAST_REGULAR = 0.25
_MARKS = {"point": ".", "comma": ","}
# A file's delimiter shows the regional settings that it was saved with.
_USUAL_MARK = {",": ".", ";": ","}


class Record(NamedTuple):
    start: int
    end: int
    """Offsets in the text: `end` is where the next record starts."""
    cells: list[str]


def line_end(text: str, offset: int) -> int:
    """The offset of the line after the one that holds `offset`."""
    return text.find("\n", offset) + 1 or len(text)


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == ALIGNED:
        return re.split(r"\s\s+|\t", line.strip())
    if '"' not in line:
        return line.split(None if delimiter == SPACES else delimiter)
    if delimiter == SPACES:
        return [bare or quoted.replace('""', '"') for quoted, bare in _SPACED_CELL.findall(line)]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=f'{delimiter} "' in line))


class Delimited(NamedTuple):
    """A file's text, what separates its cells, and the offset from which it is read."""

    name: str
    text: str
    delimiter: str
    start: int = 0

    def line_number(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def records(self, start: int) -> Iterator[Record]:
        while start < len(self.text):
            record = self.record(start)
            yield record
            start = record.end

    def record(self, start: int) -> Record:
        """The line that starts here. A line break in quotes does not end it."""
        text, mark = self.text, self.delimiter
        end = line_end(text, start)
        line = text[start:end].removesuffix("\n")
        if '"' not in line or mark in (SPACES, ALIGNED):
            return Record(start, end, split(line, mark))
        padded = f'{mark} "' in line
        lines = (found[0] for found in _LINE.finditer(text, start) if found[0])
        reader = csv.reader(lines, delimiter=mark, skipinitialspace=padded)
        try:
            cells = next(reader)
            for _ in range(1, reader.line_num):
                end = line_end(text, end)
            if reader.line_num > 1:  # Only a properly closed quote may take in further lines.
                whole = [text[start:end]]
                next(csv.reader(whole, delimiter=mark, skipinitialspace=padded, strict=True))
        except csv.Error:
            raise DataError(
                f"Line {self.line_number(start):,} opens a quote that is not closed within "
                f"{csv.field_size_limit():,} characters or at the end of a value. "
                "Close it or remove it."
            ) from None
        return Record(start, end, cells)

    def ragged(self, record: Record, width: int, advice: str) -> DataError:
        return DataError(
            f"Line {self.line_number(record.start):,} has {count(len(record.cells), 'value')} "
            f"where the table has {width}: {excerpt(self.text[record.start : record.end])}. "
            f"{advice}, or name the separator with --delimiter."
        )


def find_delimiter(text: str, start: int, options: FileOptions) -> str:
    """The one asked for, or else the one that makes the text most like a table."""
    if (typed := options.delimiter) is not None:
        if len(mark := _NAMED.get(typed.lower(), typed)) == 1 and mark not in '"\r\n':
            return mark
        problem = f"delimiter must be one character, tab, space or none, not {typed!r}."
        raise SettingError("delimiter", problem)
    head = text[start : line_end(text, start + JUDGED_CHARACTERS)]
    if declared := re.match(r'"?sep=(.)"?\n', head):
        return declared[1]
    if _is_one_column(head, options):
        return ONE_COLUMN
    marks = [mark for mark in _CANDIDATES if mark in head or (mark == SPACES and "\t" in head)]
    if _ALIGNED_NAME.search(head.partition("\n")[2]) and '"' not in head:
        marks.append(ALIGNED)
    scores = [_likeness(head, mark) for mark in marks]
    return marks[scores.index(max(scores))] if any(scores) else ONE_COLUMN


def _is_one_column(head: str, options: FileOptions) -> bool:
    """Whether lines like 1,5 are single numbers with a decimal comma."""
    first, *lines = [line for line in head.split("\n")[:JUDGED_ROWS] if line.strip()] or [""]
    paired = [line for line in lines if "," in line]
    if not paired or not all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in lines):
        return False
    if options.decimal != "auto" or "," in first or first.startswith("#"):
        return options.decimal == "comma"
    if len(paired) == len(lines) and not is_number(first):
        raise SettingError(
            "decimal",
            f"Under the one heading {first.strip()[:40]!r}, {paired[0].strip()} may be one number "
            "or two. For one, give --decimal comma; for two, --delimiter comma.",
        )
    return True


def _likeness(head: str, delimiter: str) -> float:
    """From 0 to 1: rows of one width, with no delimiter left in their cells."""
    rows, start = list[list[str]](), 0
    while start < len(head) and len(rows) < JUDGED_ROWS:
        try:
            _, start, cells = Delimited("", head, delimiter).record(start)
        except DataError:  # A quote that this delimiter cannot close counts against it.
            start, cells = line_end(head, start), ['"']
        rows += [cells] if any(cells) else []
    rows = [row for row in rows if not row[0].startswith("#")] or rows
    if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
        return 0
    width, regular = widths.most_common(1)[0]
    if regular < _LEAST_REGULAR * len(rows) or (regular == 1 and len(rows[-1]) == 1):
        return 0
    cells = [cell for row in rows if len(row) == width for cell in row[:_JUDGED_CELLS]]
    unsplit = (cell for cell in cells if _UNSPLIT.search(cell) and not is_number(cell))
    unquoted = sum('"{}"'.format(cell.replace('"', '""')) not in head for cell in unsplit)
    clean = (len(cells) - unquoted) / len(cells)
    # R leaves the heading of its row names out.
    regular += len(rows[0]) == width - 1
    if delimiter in (SPACES, ALIGNED) and "\t" not in head:
        clean *= 0.95  # Words split at spaces always look clean.
    return regular / len(rows) * (0.2 + clean) / 1.2


def find_marks(
    source: Delimited, sample: list[Record], width: int, chosen: str, typed: bool
) -> tuple[str, list[str], tuple[str, ...]]:
    """The file's decimal mark, each column's, and notes. A `typed` file's numbers have points."""
    if chosen != "auto":
        return _MARKS[chosen], [_MARKS[chosen]] * width, ()
    text, delimiter, sample = source.text, source.delimiter, sample.copy()
    # A sorted file may start with whole numbers, so the rows from the next comma on count too.
    if sample and delimiter != "," and (comma := text.find(",", sample[-1].end)) > 0:
        later = islice(source.records(text.rfind("\n", 0, comma) + 1), len(sample))
        with suppress(DataError):  # It may have started within quotes.
            sample += (row for row in later if len(row.cells) == width)
    # Amounts of money may have points between their thousands, and no decimals.
    amounts = (re.fullmatch(WITH_SIGNS, cell.strip()) for row in sample[:1] for cell in row.cells)
    has_money = any(found and (found[2] + found[4]).strip(" %") for found in amounts)
    if delimiter != ";" and not has_money and not any("," in "".join(r.cells) for r in sample):
        return ".", ["."] * width, ()
    votes: list[Counter[str]] = [Counter() for _ in range(width)]
    doubts: dict[int, Record] = {}
    for row in sample:
        for place, cell in enumerate(row.cells):
            if "," in cell or ("." in cell and not typed):
                readings = [mark for mark in ".," if not math.isnan(read_with(cell, mark))]
                if len(readings) == 1:
                    votes[place][readings[0]] += 1
                elif readings and read_with(cell, ".") != read_with(cell, ","):
                    doubts.setdefault(place, row)
    total = sum(votes, Counter())
    notes, mark = [], "," if total[","] > total["."] else "."
    if doubts and not total:
        place, row = next(iter(doubts.items()))
        mark = _settle(source, row, place, sample)
        notes.append(
            f"Read {row.cells[place].strip()} as {read_with(row.cells[place], mark):g}. "
            f"For the other reading, give --decimal {'comma' if mark == '.' else 'point'}."
        )
    elif mark == ",":
        notes.append("Read commas as decimal marks.")
    columns = [EITHER_MARK if len(vote) > 1 else next(iter(vote), mark) for vote in votes]
    if typed:
        columns = [EITHER_MARK if each == "," else each for each in columns]
    if not total and not doubts:  # Only whole numbers: an export's decimals go by the separator.
        mark = _USUAL_MARK.get(delimiter, mark)
    return "." if typed else mark, columns, tuple(notes)


def _settle(source: Delimited, row: Record, place: int, sample: list[Record]) -> str:
    """The decimal mark of a file in which every number with a mark is ambiguous, like 1,234."""
    cell, delimiter = row.cells[place].strip(), source.delimiter
    # 950 beside 1.200 suggests thousands; decimals would have been written 950.000.
    hundreds = any(re.fullmatch(r"[^\d.,]*\d{3}[^\d.,]*", r.cells[place]) for r in sample)
    if "," not in cell and not hundreds:
        return "."
    if "," in cell and delimiter in _USUAL_MARK and not (hundreds and delimiter == ";"):
        return _USUAL_MARK[delimiter]
    raise SettingError(
        "decimal",
        f"Line {source.line_number(row.start):,} has {cell}, which may be "
        f"{read_with(cell, '.'):g} or {read_with(cell, ','):g}. "
        "For the first, give --decimal point; for the second, --decimal comma.",
    )
